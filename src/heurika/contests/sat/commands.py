"""What the contest adds to the command line. Its imports are late, so that --help needs no Numba or PyTorch."""

from json import dumps
from pathlib import Path
from shlex import quote
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from heurika import progress
from heurika.contests.sat.study.settings import StudySettings
from heurika.learning import require_torch
from heurika.learning.settings import require_positive

if TYPE_CHECKING:
    from heurika.contests.sat.study.tables import Findings

Json = Annotated[bool, Parameter(help="Print one JSON document.", show_default=False)]

_SETTINGS = StudySettings()


def features(input: Path, /, *, json: Json = False) -> None:
    """Print a formula's features.

    Parameters
    ----------
    input
        A DIMACS file, plain or packed.
    """
    from heurika.contests.sat.dimacs import read_formula
    from heurika.contests.sat.features import features_of

    found = features_of(read_formula(input))
    print(dumps(found) if json else "\n".join(f"{name} = {value:.7g}" for name, value in found.items()))


def crosscheck(*runs: str, json: Json = False) -> int:
    """Find the formulas on which runs disagree.

    Parameters
    ----------
    runs
        By default, every run of this contest.
    """
    from heurika.contests.sat.disputes import find_disputes
    from heurika.store.database import Store

    with Store.open() as store:
        compared, disputes = find_disputes(store, runs)
    if json:
        print(dumps({"compared": compared, "disputes": [dispute._asdict() for dispute in disputes]}))
    else:
        for case, right, wrong in disputes:
            print(f"{case}: UNSATISFIABLE from {', '.join(wrong)}, but a model from {', '.join(right)}")
        print(f"Runs disagree on {len(disputes):,} of the {compared:,} formulas that two or more answered.")
    return int(bool(disputes))


def measure(corpus: Path, /, *, cutoff: float = 2.0, jobs: int | None = None) -> None:
    """Measure the solvers' run times on a corpus. Call it again to go on, or after adding formulas.

    Parameters
    ----------
    corpus
        A folder with DIMACS files in formulas/.
    cutoff
        CPU seconds for each solver on each formula.
    jobs
        Formulas at a time. By default the physical cores.
    """
    from heurika.contests.sat.measuring import measure_corpus

    require_positive(cutoff=cutoff)
    progress.say(f"Wrote {measure_corpus(corpus, cutoff, jobs)}")


def train(corpus: Path, /) -> None:
    """Train a selector for `heurika solve sat` on a measured corpus, and write it there.

    Parameters
    ----------
    corpus
        A folder that `heurika sat measure` has measured.
    """
    from heurika.contests.sat.corpus import read_corpus, with_features
    from heurika.selection import files, training

    path = corpus.resolve() / "selector.npz"
    files.save_selector(training.train(with_features(read_corpus(corpus))), path)
    progress.say(f"To use it: heurika solve sat --param {quote(f'sat_selector={path}')}")


def study(
    corpus: Path,
    /,
    *,
    settings: Annotated[StudySettings, Parameter(name="*")] = _SETTINGS,
    repeats: int = 3,
    device: str | None = None,
    json: Json = False,
) -> None:
    """Compare selecting from a picture, from a graph and from features. Call it again to go on.

    Parameters
    ----------
    corpus
        A folder that `heurika sat measure` has measured.
    repeats
        Of the five folds.
    device
        Such as cpu or cuda. By default a GPU where there is one.
    """
    require_positive(repeats=repeats)
    require_torch()
    from heurika.contests.sat.study.studies import study_corpus
    from heurika.learning.device import choose_device

    _print(study_corpus(corpus, settings, repeats, choose_device(device)), json)


def labels(
    scenario: Path,
    /,
    *,
    steps: int = _SETTINGS.steps,
    repeats: int = 3,
    device: str | None = None,
    json: Json = False,
) -> None:
    """Compare the study's four labels on an ASlib scenario, with a network on its features.

    Parameters
    ----------
    scenario
        An ASlib folder of run times.
    steps
        Of each training.
    repeats
        Of the five folds.
    device
        Such as cpu or cuda. By default a GPU where there is one.
    """
    require_positive(repeats=repeats)
    require_torch()
    from heurika.contests.sat.study.studies import study_labels
    from heurika.learning.device import choose_device

    _print(study_labels(scenario, StudySettings(steps=steps), repeats, choose_device(device)), json)


def _print(findings: "Findings", json: bool) -> None:
    print(dumps({"rows": list(findings.rows())}) if json else findings.markdown())
