from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from cyclopts import App, Parameter

from heurika import progress
from heurika.cli.options import Flag, Json
from heurika.cli.printing import print_json
from heurika.errors import HeurikaError

if TYPE_CHECKING:
    from heurika.selection.evaluation import Evaluation
    from heurika.selection.sources import Source

select = App(name="select")

SELECTOR = Path("selector.npz")


@Parameter(name="*")
@dataclass(kw_only=True)
class SourceOptions:
    """
    Parameters
    ----------
    objective
        What is wanted. Runs follow their problem, unless this is time.
    cutoff
        Seconds after which a case is unsolved. It implies --objective time.
    features
        The features to use, as N,M; or a second CSV file that holds them.
    solvers
        The solvers of a CSV file to use, as A,B.
    column
        ROLE=HEADING, for a CSV column with an unusual name. The roles are case, solver, time, score,
        status, fold, cutoff and feature_time.
    folds
        Cross-validate on so many random folds. By default on the source's own, or else on ten.
    """

    objective: Literal["time", "max", "min"] | None = None
    cutoff: float | None = None
    features: list[str] | None = None
    solvers: list[str] | None = None
    column: list[str] | None = None
    folds: int | None = None

    def read(self, names: tuple[str, ...]) -> "Source":
        from heurika.selection.sources import read_source

        return read_source(
            names,
            goal=self.objective,
            cutoff=self.cutoff,
            solvers=_listed(self.solvers),
            features=_listed(self.features),
            columns=_assigned("--column", self.column),
        )


@select.command(sort_key=0)
def evaluate(
    *source: str,
    options: SourceOptions | None = None,
    method: Literal["selector", "rule", "regression", "pairwise", "neighbours"] = "selector",
    baselines: Flag = False,
    json: Json = False,
) -> None:
    """Cross-validate a selector against the best single solver.

    Parameters
    ----------
    source
        An ASlib folder, a CSV file, or two or more runs. By default the newest run of each solver.
    method
        What to evaluate: the selector that `train` writes, its readable rule, or one baseline.
    baselines
        Also evaluate the rule and all three baselines.
    """
    from heurika.cli.select_view import print_evaluation
    from heurika.selection import evaluation

    options = options or SourceOptions()
    read = options.read(source)
    methods = [method, *(evaluation.METHODS if baselines else ())]
    evaluated = evaluation.evaluate(read.scenario, methods, folds=options.folds)
    summary = _kept(evaluated, read)
    if json:
        print_json(summary | {"schedules": evaluated.schedules})
    else:
        print_evaluation(evaluated, read.scoring)


@select.command(sort_key=1)
def train(
    *source: str,
    options: SourceOptions | None = None,
    output: Annotated[Path, Parameter(alias="-o")] = SELECTOR,
    language: Literal["cpp", "python"] = "cpp",
    json: Json = False,
) -> None:
    """Write a selector, and print a small rule to paste into a solver.

    Parameters
    ----------
    source
        An ASlib folder, a CSV file, or two or more runs. By default the newest run of each solver.
    output
        The selector's file.
    language
        Of the rule.
    """
    from heurika.cli.select_view import print_evaluation, print_rule, print_written
    from heurika.selection import evaluation, training
    from heurika.selection.files import check_replaceable, save_selector
    from heurika.selection.rule import learn_rule
    from heurika.selection.rule_source import rule_source

    check_replaceable(output)
    options = options or SourceOptions()
    read = options.read(source)
    evaluated = evaluation.evaluate(read.scenario, ["selector", "rule"], folds=options.folds)
    save_selector(training.train(read.scenario), output, read.attachments())
    rule = rule_source(learn_rule(read.scenario), language)
    summary = _kept(evaluated, read, rule=rule)
    if json:
        print_json(summary | {"path": str(output.resolve())})
        return
    print_evaluation(evaluated, read.scoring)
    print_rule(rule, evaluated, read.scoring)
    print_written(output, read)


@select.command(sort_key=2)
def pick(
    *source: str,
    selector: Path = SELECTOR,
    feature: list[str] | None = None,
    column: list[str] | None = None,
    json: Json = False,
) -> None:
    """Say what a selector would run on each case.

    Parameters
    ----------
    source
        A CSV file of features, an ASlib folder, an input file or a folder of them, or a run.
    selector
        The file that `train` wrote. It may also stand before the source.
    feature
        NAME=VALUE, for each feature of one case, in place of a source.
    column
        case=HEADING, for a CSV file whose cases are named in an unusual column.
    """
    from heurika.cli.select_view import print_picks
    from heurika.selection import picking
    from heurika.selection.files import is_selector

    if source and (Path(source[0]).suffix == SELECTOR.suffix or is_selector(Path(source[0]))):
        selector, source = Path(source[0]), source[1:]
    if feature and source:
        raise HeurikaError("--feature describes one case. Leave it out, or the source.")
    if feature:
        picks = {"case": picking.pick_for(selector, _assigned("--feature", feature))}
    else:
        picks = picking.pick(selector, source or ["runs"], _assigned("--column", column))
    print_picks(picks, json=json)


def _kept(evaluated: "Evaluation", source: "Source", **more: str) -> dict[str, Any]:
    """The summary, which is also stored for the report. Work in a read-only folder is not lost for that."""
    from heurika.selection.records import save_evaluation

    summary = evaluated.summary() | {"scoring": source.scoring, **more}
    try:
        save_evaluation(summary | {"curves": evaluated.curves()})
    except OSError as error:
        progress.say(f"Not kept for `heurika report`: {error.filename}: {error.strerror}.")
    return summary


def _listed(items: list[str] | None) -> list[str]:
    return [name.strip() for item in items or () for name in item.split(",") if name.strip()]


def _assigned(option: str, assignments: list[str] | None) -> dict[str, str]:
    parts = [assignment.partition("=") for assignment in assignments or ()]
    for name, equals, _ in parts:
        if not equals:
            raise HeurikaError(f"{option} {name} has no value. Write {option} {name}=VALUE.")
    return {name.strip(): value.strip() for name, _, value in parts}
