"""Cross-validation. A method sees only the training cases, and then only the test cases' feature values."""

from collections.abc import Callable

import numpy as np

from heurika.errors import HeurikaError
from heurika.progress import Progress
from heurika.selection.scenario import Scenario
from heurika.selection.terms import Ints, Policy, Schedule

Method = Callable[[Scenario], Policy]

FOLDS = 10
MOST_FOLDS = 250


def random_folds(cases: int, count: int = FOLDS, seed: int = 0) -> Ints:
    return np.random.default_rng(seed).permutation(cases) % count


def folds_of(scenario: Scenario, count: int | None = None) -> Ints:
    """Each case's fold: one of `count` at random or, without it, the scenario's own."""
    if count is not None and not 2 <= count <= MOST_FOLDS:
        raise HeurikaError(f"--folds must be from 2 to {MOST_FOLDS}.")
    if count is None and scenario.folds is not None:
        return scenario.folds
    return random_folds(len(scenario.cases), count or FOLDS)


def cross_validate(
    scenario: Scenario, method: Method, folds: Ints | None = None, *, label: str = "Folds"
) -> list[Schedule]:
    """Each case's schedule from when it was in the test fold. By default the folds are the scenario's own."""
    folds = folds_of(scenario) if folds is None else folds
    names = np.unique(folds)
    if not 2 <= len(names) <= MOST_FOLDS:
        raise HeurikaError(
            f"{scenario.name}: cross-validation takes 2 to {MOST_FOLDS} folds, and the cases fall into "
            f"{len(names):,}. Give --folds 10, and at least two cases."
        )
    schedules: list[Schedule] = [()] * len(scenario.cases)
    with Progress(label, len(names)) as bar:
        for name in names:
            tested = np.flatnonzero(folds == name)
            policy = method(scenario.subset(folds != name))
            for row, schedule in zip(tested, policy.schedules(scenario.values[tested]), strict=True):
                schedules[row] = schedule
            bar.advance()
    return schedules
