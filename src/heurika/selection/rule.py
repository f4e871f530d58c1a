"""A rule small enough to read: at most three tests such as `N < 40`, which lead to one solver."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from heurika.selection.replay import alone, losses_after
from heurika.selection.scenario import Scenario
from heurika.selection.terms import Bools, Floats, Ints, Schedule
from heurika.selection.validation import random_folds

MOST_TESTS = 3

_BINS = 128
_INNER_FOLDS = 5
_LEAST_SHARE = 0.02  # of the cases, in each branch


class Fork(NamedTuple):
    column: int
    threshold: float
    below: "Branch"
    rest: "Branch"  # a missing value comes here too


Branch = Fork | int
"""A further test, or a solver's position."""


class Rule(NamedTuple):
    root: Branch
    features: tuple[str, ...]
    solvers: tuple[str, ...]
    options: list[Schedule]  # by solver, with the steps that the tests need

    def schedules(self, values: Floats) -> list[Schedule]:
        return [self.options[solver] for solver in _choices(self.root, values)]


def learn_rule(scenario: Scenario) -> Rule:
    """The steps to pay for and the number of tests are chosen by cross-validation within these cases."""
    every = tuple(step.name for step in scenario.steps)
    singles = [(), *(scenario.with_required([name]) for name in every)] if scenario.step_seconds.any() else []
    folds, cases = random_folds(len(scenario.cases), _INNER_FOLDS), np.arange(len(scenario.cases))
    usual = [_best(scenario.losses[folds != fold]) for fold in range(_INNER_FOLDS)]
    least = scenario.losses[cases, np.take(usual, folds)].sum()
    root: Branch = scenario.single_best
    for steps in dict.fromkeys([*singles, every]):
        splitter, totals = _Splitter(scenario, steps), np.zeros(MOST_TESTS)
        for fold in range(_INNER_FOLDS):
            tested = folds == fold
            for size, tree in enumerate(splitter.trees(~tested)):
                totals[size] += splitter.losses[tested, _choices(tree, scenario.values[tested])].sum()
        if totals.min() < least - 1e-9 * abs(least):
            least, root = totals.min(), list(splitter.trees(np.ones(len(cases), bool)))[totals.argmin()]
    steps = scenario.steps_for(columns_of(root))
    options = [alone(scenario, solver, steps) for solver in range(len(scenario.solvers))]
    return Rule(root, scenario.features, scenario.solvers, options)


def columns_of(branch: Branch) -> set[int]:
    return (
        set()
        if isinstance(branch, int)
        else {branch.column, *columns_of(branch.below), *columns_of(branch.rest)}
    )


class _Splitter:
    """Finds the test that lowers the total loss most, among the features that some steps give."""

    def __init__(self, scenario: Scenario, steps: tuple[str, ...]) -> None:
        cases, self._values, self._columns = len(scenario.cases), scenario.values, scenario.readable(steps)
        self.losses = losses_after(scenario, steps)
        self._bins = np.array([_binned(self._values[:, column]) for column in self._columns], int).reshape(
            -1, cases
        )
        rows = self._bins + (_BINS + 1) * np.arange(len(self._columns))[:, None]
        entries = np.ones(rows.size), (rows.ravel(), np.tile(np.arange(cases), len(rows)))
        self._members = csr_array(entries, shape=((_BINS + 1) * len(rows), cases))  # [feature and bin, case]

    def trees(self, cases: Bools) -> Iterator[Branch]:
        """With one test, two and so on, each made from the last by its best split, if any gains."""
        fewest = max(2, _LEAST_SHARE * cases.sum())
        forks: dict[str, tuple[int, float]] = {}  # by path from the root, as "<" and ">"
        reached, offers = {"": cases}, dict[str, tuple[float, int, float]]()
        for _ in range(MOST_TESTS):
            offers |= {
                path: self._split(own, fewest)
                for path, own in reached.items()
                if path not in {*forks, *offers}
            }
            path = max(offers, key=lambda path: offers[path][0])
            if offers[path][0] > 0:
                _, column, threshold = offers.pop(path)
                forks[path], is_below = (column, threshold), self._values[:, column] < threshold
                reached |= {f"{path}<": reached[path] & is_below, f"{path}>": reached[path] & ~is_below}
            yield self._branch("", forks, reached)

    def _branch(self, path: str, forks: dict[str, tuple[int, float]], reached: dict[str, Bools]) -> Branch:
        if path not in forks:
            return _best(self.losses[reached[path]])
        return Fork(*forks[path], *(self._branch(path + side, forks, reached) for side in "<>"))

    def _split(self, cases: Bools, fewest: float) -> tuple[float, int, float]:
        """The gain, the column and the threshold."""
        if not len(self._columns) or not cases.any():
            return 0.0, 0, 0.0
        shortfalls = self.losses - self.losses[:, [_best(self.losses[cases])]]
        by_bin = self._members @ (np.column_stack([shortfalls, np.ones(len(cases))]) * cases[:, None])
        sums = by_bin.reshape(len(self._columns), _BINS + 1, -1).cumsum(axis=1)
        below, rest = sums[:, :-1], sums[:, -1:] - sums[:, :-1]
        gains = -below[..., :-1].min(axis=2) - rest[..., :-1].min(axis=2)
        gains[np.minimum(below[..., -1], rest[..., -1]) < fewest] = 0
        feature, last_bin = np.unravel_index(gains.argmax(), gains.shape)
        if gains[feature, last_bin] <= 0:
            return 0.0, 0, 0.0
        column = int(self._columns[feature])
        values, is_below = self._values[cases, column], self._bins[feature, cases] <= last_bin
        low = values[is_below].max()
        high = np.nanmin(values[~is_below], initial=np.inf)
        return gains[feature, last_bin], column, _roundest(low, high if high < np.inf else low + abs(low) + 1)


def _best(losses: Floats) -> int:
    return int(losses.sum(axis=0).argmin())


def _binned(values: Floats) -> Ints:
    """Bins of about equal size, in which equal values stay together, and a last one for the missing."""
    known = np.sort(values[~np.isnan(values)])
    return (
        np.searchsorted(known, values) * _BINS // max(len(known), 1)
        if len(known)
        else np.full(len(values), _BINS)
    )


def _roundest(low: float, high: float) -> float:
    """The number with the fewest digits that is above `low` and at most `high`."""
    rounded = (float(f"{near:.{digits}g}") for digits in range(1, 18) for near in (low / 2 + high / 2, high))
    return next(number for number in rounded if low < number <= high)


def _choices(branch: Branch, values: Floats) -> Ints:
    if isinstance(branch, int):
        return np.full(len(values), branch)
    is_below = values[:, branch.column] < branch.threshold
    return np.where(is_below, _choices(branch.below, values), _choices(branch.rest, values))
