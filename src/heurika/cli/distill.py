import sys
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from cyclopts import App, Parameter

from heurika.cli.comparison_view import comparison_json, with_interval
from heurika.cli.options import Json, RunOptions, read_params
from heurika.cli.printing import figure, plural, print_json, print_line, print_table
from heurika.distill import stages
from heurika.distill.collecting import Collection
from heurika.distill.evaluating import Evaluation
from heurika.errors import HeurikaError
from heurika.running.scores import read_value

if TYPE_CHECKING:
    from heurika.distill.training import Training

_MOST_FAULTS = 20

Out = Annotated[Path | None, Parameter(alias="-o", help="Write the student to this safetensors file.")]
Widths = Annotated[str | None, Parameter(help="The beam widths to evaluate. By default 1,4,16,64.")]

distill = App(
    name="distill",
    help="Teach a small network from a slow solver. With no command: collect, train and evaluate.",
)


@Parameter(name="*")
@dataclass(kw_only=True)
class TeacherOptions(RunOptions):
    """
    Parameters
    ----------
    teachers
        Teacher seeds for each input. By default 1.
    seed_param
        The teacher's parameter that takes its seed. A command can have {repeat} instead.
    """

    teachers: int | None = None
    seed_param: str | None = None


@Parameter(name="*", group="Training")
@dataclass(kw_only=True)
class TrainOptions:
    """
    Parameters
    ----------
    state
        The problem's state, as MODULE:NAME.
    network
        A network, as MODULE:NAME, in place of heurika's or the contest's.
    config
        KEY=VALUE, for each argument of the network to set.
    time
        Seconds to train. By default 300, unless there are --epochs.
    epochs
        Passes over the data. With these alone, a training repeats exactly.
    batch
        Inputs a step.
    rate
        AdamW's greatest learning rate.
    decay
        AdamW's weight decay.
    warm_up
        The share of the budget over which the rate rises.
    clip
        The greatest norm of a gradient.
    score_scale
        The lead in score that gives a teacher e times the weight.
    held_out
        Inputs that choose the checkpoint; as many again are kept for evaluation.
    checks
        How often those are scored.
    seed
        For the first weights, the order of the data and the augmentation.
    device
        Such as cpu or cuda:1. By default a GPU where there is one.
    threads
        For PyTorch on the CPU.
    """

    state: str | None = None
    network: str | None = None
    config: list[str] | None = None
    time: float | None = None
    epochs: float | None = None
    batch: int | None = None
    rate: float | None = None
    decay: float | None = None
    warm_up: float | None = None
    clip: float | None = None
    score_scale: float | None = None
    held_out: int | None = None
    checks: int | None = None
    seed: int | None = None
    device: str | None = None
    threads: int | None = None

    def given(self) -> dict[str, Any]:
        config = {key: read_value(value.encode()) for key, value in read_params(self.config).items()}
        return _given(**vars(self) | {"config": config or None})


@distill.default
def chain(
    teacher: TeacherOptions | None = None,
    training: TrainOptions | None = None,
    *,
    sizes: str | None = None,
    widths: Widths = None,
    out: Out = None,
    json: Json = False,
) -> int:
    """
    Parameters
    ----------
    sizes
        Also train students on just so many inputs, such as 64,256.
    """
    collection, trainings, evaluation = stages.distill(
        **(teacher or TeacherOptions()).given(),
        **(training or TrainOptions()).given(),
        **_given(sizes=_integers("sizes", sizes), widths=_integers("widths", widths), out=out),
    )
    if json:
        print_json(
            {
                "collection": collection._asdict(),
                "trainings": list(map(_training_json, trainings)),
                "evaluation": evaluation and _evaluation_json(evaluation),
            }
        )
    else:
        _print_collection(collection)
        for own in trainings:
            _print_training(own)
        if evaluation:
            _print_evaluation(evaluation)
    return int(collection.failed > 0 or (evaluation is not None and evaluation.has_failures))


@distill.command(sort_key=0)
def collect(teacher: TeacherOptions | None = None, *, json: Json = False) -> int:
    """Run a teacher and keep its answers as a data set. --resume finishes or grows one."""
    collection = stages.collect(**(teacher or TeacherOptions()).given())
    if json:
        print_json(collection._asdict())
    else:
        _print_collection(collection)
    return int(collection.failed > 0)


@distill.command(sort_key=1)
def audit(data: str, /, *, state: str | None = None, rerun: int = 8, json: Json = False) -> int:
    """Check every answer's provenance and score.

    Parameters
    ----------
    data
        A data set.
    state
        A state, as MODULE:NAME, that must agree with every answer.
    rerun
        Answers to ask the teacher for again.
    """
    found = stages.audit(data, state=state, rerun=rerun)
    if json:
        print_json(found._asdict() | {"faults": [fault._asdict() for fault in found.faults]})
    else:
        counts = f"{plural(found.answers, 'answer')} checked, {found.rerun:,} asked for again"
        print_line((found.name, "bold"), f": {counts}, {plural(len(found.faults), 'fault')}")
        for case, seed, fault in found.faults[:_MOST_FAULTS]:
            print_line("  " if case is None else f"  case {case}, seed {seed}: ", fault)
        if len(found.faults) > _MOST_FAULTS:
            print_line("  --json lists the rest.")
    return int(bool(found.faults))


@distill.command(sort_key=2)
def train(
    data: str | None = None,
    /,
    training: TrainOptions | None = None,
    *,
    size: int | None = None,
    name: str | None = None,
    resume: str | None = None,
    out: Out = None,
    json: Json = False,
) -> None:
    """Train a student on a data set.

    Parameters
    ----------
    data
        A data set.
    size
        Train on just so many inputs.
    name
        A name for the student.
    resume
        Go on with this student, or with -o write a finished one.
    """
    options = (training or TrainOptions()).given() | _given(size=size)
    found = stages.train(data, name=name, resume=resume, out=out, **options)
    if json:
        print_json(_training_json(found))
    else:
        _print_training(found)


@distill.command(sort_key=3)
def search(weights: Path, /, *, width: int = 16, device: str = "cpu") -> None:
    """Be a solver: standard input to standard output.

    Parameters
    ----------
    weights
        A student's file.
    width
        States that the beam keeps.
    device
        Such as cuda.
    """
    text = sys.stdin.buffer.read().decode(errors="replace")
    sys.stdout.write(stages.search(weights, text, width=width, device=device))


@distill.command(sort_key=4)
def evaluate(
    *students: str,
    widths: Widths = None,
    seeds: str | None = None,
    inputs: Path | None = None,
    jobs: int | None = None,
    cluster: str | None = None,
    json: Json = False,
) -> int:
    """Compare students with their teacher, by beam width and amount of data.

    Parameters
    ----------
    students
        Students of one data set.
    seeds
        Unseen cases. By default those that the training set aside.
    inputs
        A folder of unseen inputs.
    jobs
        Cases at a time. By default the physical cores.
    cluster
        The address of a Dask scheduler whose workers run the cases.
    """
    options = _given(
        widths=_integers("widths", widths), seeds=seeds, inputs=inputs, jobs=jobs, cluster=cluster
    )
    evaluation = stages.evaluate(students, **options)
    if json:
        print_json(_evaluation_json(evaluation))
    else:
        _print_evaluation(evaluation)
    return int(evaluation.has_failures)


def _given(**options: Any) -> dict[str, Any]:
    return {key: value for key, value in options.items() if value is not None}


def _integers(option: str, text: str | None) -> list[int] | None:
    if text is None:
        return None
    if not all(word.strip().isdecimal() and int(word) for word in text.split(",")):
        raise HeurikaError(f"--{option} {text} will not do. Give integers above zero, such as 4,16,64.")
    return [int(word) for word in text.split(",")]


def _print_collection(collection: Collection) -> None:
    name, inputs, _, answers, failed, repeats = collection
    print_line((name, "bold"), f": {plural(answers, 'answer')} to {plural(inputs, 'input')}")
    if failed:
        print_line(f"  The teacher failed on {failed:,} more, which `heurika distill audit {name}` names.")
    if repeats is False:
        print_line("  The teacher does not repeat itself, so a change in what it calls would go unnoticed.")


def _print_training(training: "Training") -> None:
    counts = f"{plural(training.parameters, 'parameter')}, trained on {plural(training.inputs, 'input')}"
    print_line("\n", (training.name, "bold"), f": {counts}")
    rows = (
        [
            figure(step),
            f"{seconds:,.0f}",
            figure(loss),
            figure(score),
            "kept" if step == training.kept.step else "",
        ]
        for step, seconds, loss, score in training.curve
    )
    print_table(["step", "seconds", "loss", "greedy score", " "], rows)
    print_line(f"The teacher scores {figure(training.teacher_score)} on those inputs.")
    if training.skipped:
        print_line(f"Skipped {plural(len(training.skipped), 'bad sample')}; --json names them.")


def _print_evaluation(evaluation: Evaluation) -> None:
    print_line(f"\nOn {plural(evaluation.cases, 'unseen case')}, with 95% intervals")
    rows = [[evaluation.teacher, "", "", figure(evaluation.score), "", f"{evaluation.wall_s:.3f}", ""]]
    for _, inputs, width, score, wall_s, comparison in evaluation.rows:
        difference, failed = with_interval(comparison.difference, figure), comparison.failures[1] or None
        rows.append(
            [comparison.b, *map(figure, (inputs, width, score)), difference, f"{wall_s:.3f}", figure(failed)]
        )
    print_table(["run", "inputs", "width", "score", "minus the teacher's", "wall s", "failed"], rows)


def _training_json(training: "Training") -> dict[str, Any]:
    curve = [point._asdict() for point in training.curve]
    return training._asdict() | {"kept": training.kept._asdict(), "curve": curve}


def _evaluation_json(evaluation: Evaluation) -> dict[str, Any]:
    rows = [row._asdict() | {"comparison": comparison_json(row.comparison)} for row in evaluation.rows]
    return evaluation._asdict() | {"rows": rows}
