"""The three textbook selectors. Each pays for the scenario's default steps, and picks one solver."""

from collections.abc import Callable
from itertools import combinations
from typing import NamedTuple

import numpy as np
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.impute import SimpleImputer
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import QuantileTransformer

from heurika.errors import HeurikaError
from heurika.selection.replay import alone
from heurika.selection.scenario import Scenario
from heurika.selection.terms import Floats, Schedule

Predictor = Callable[[Floats], Floats]
"""From [case, feature] to [case, solver], where the least is the choice."""

_TREES_IN_ALL = 1500  # shared among a method's forests, so that many solvers do not take hours
_FEWEST_TREES, _MOST_TREES = 5, 100
_MOST_PAIRED = 100


class Baseline(NamedTuple):
    options: list[Schedule]  # by solver
    predict: Predictor

    def schedules(self, values: Floats) -> list[Schedule]:
        return [self.options[solver] for solver in self.predict(values).argmin(axis=1)]


def regression(scenario: Scenario) -> Baseline:
    """A random forest for each solver predicts its result."""

    def fit(values: Floats, losses: Floats) -> Predictor:
        forests = [
            RandomForestRegressor(_trees(losses.shape[1]), max_features=1 / 3, random_state=0).fit(
                values, own
            )
            for own in losses.T
        ]
        return lambda new: np.transpose([forest.predict(new) for forest in forests])

    return _baseline(scenario, fit)


def pairwise(scenario: Scenario) -> Baseline:
    """A random forest for each pair of solvers votes for one, having learnt most where they differ most."""
    if len(scenario.solvers) > _MOST_PAIRED:
        raise HeurikaError(
            f"The pairwise baseline takes at most {_MOST_PAIRED} solvers. Choose another --method."
        )

    def fit(values: Floats, losses: Floats) -> Predictor:
        pairs, forests = list(combinations(range(losses.shape[1]), 2)), {}
        for first, second in pairs:
            lead = losses[:, second] - losses[:, first]
            if (differs := lead != 0).any():
                forest = RandomForestClassifier(_trees(len(pairs)), random_state=0)
                forests[first, second] = forest.fit(values[differs], lead[differs] > 0, abs(lead[differs]))

        def defeats(new: Floats) -> Floats:
            # Less than one vote, to settle ties by the solvers' order on average.
            counts = np.tile(losses.mean(axis=0).argsort().argsort() / losses.shape[1], (len(new), 1))
            for (first, second), forest in forests.items():
                counts[np.arange(len(new)), np.where(forest.predict(new), second, first)] += 1
            return counts

        return defeats

    return _baseline(scenario, fit)


def neighbours(scenario: Scenario) -> Baseline:
    """The solver that did best on the nearest cases, as many as the root of their number."""

    def fit(values: Floats, losses: Floats) -> Predictor:
        predict: Predictor = KNeighborsRegressor(round(len(values) ** 0.5)).fit(values, losses).predict
        return predict

    return _baseline(scenario, fit)


def _baseline(scenario: Scenario, fit: Callable[[Floats, Floats], Predictor]) -> Baseline:
    """Features become quantiles, with the median in place of a missing one."""
    steps = scenario.with_required(scenario.default_steps)
    columns = scenario.readable(steps)
    if not len(columns):
        return Baseline([alone(scenario, scenario.single_best)], lambda values: np.zeros((len(values), 1)))
    scaler = make_pipeline(
        SimpleImputer(strategy="median", keep_empty_features=True),
        QuantileTransformer(n_quantiles=min(100, len(scenario.cases)), random_state=0),
    )
    predict = fit(scaler.fit_transform(scenario.values[:, columns]), scenario.losses)
    options = [alone(scenario, solver, steps) for solver in range(len(scenario.solvers))]
    return Baseline(options, lambda values: predict(scaler.transform(values[:, columns])))


def _trees(forests: int) -> int:
    return min(max(_TREES_IN_ALL // forests, _FEWEST_TREES), _MOST_TREES)
