"""Parameters as points: a range becomes 0..1, and a choice becomes its position in the list."""

import math
from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray
from optuna import distributions

from heurika.problem import Param, Value
from heurika.tuning.records import Setting

Floats = NDArray[np.float64]

_FIGURES = 4  # of a range's width: finer than any search resolves, and short enough to paste


class Space:
    def __init__(self, params: Mapping[str, Param]) -> None:
        self.params = dict(params)
        self.is_choice = np.array([bool(param.choices) for param in params.values()])
        self.distributions = {name: _distribution(param) for name, param in params.items()}

    def point(self, setting: Mapping[str, Value]) -> Floats:
        return np.array([_coordinate(param, setting[name]) for name, param in self.params.items()])

    def setting(self, point: Floats) -> Setting:
        return {
            name: _value(param, x)
            for (name, param), x in zip(self.params.items(), point.tolist(), strict=True)
        }

    def random_points(self, count: int, rng: np.random.Generator) -> Floats:
        sizes = np.array([len(param.choices) for param in self.params.values()])
        shares = rng.random((count, len(sizes)))
        return np.where(self.is_choice, np.floor(shares * sizes), shares)

    def stops(self, axis: int, near: float, rng: np.random.Generator) -> Floats:
        """Legal places along one axis: spread over all of it, and closer together around `near`."""
        param = list(self.params.values())[axis]
        if param.choices:
            return np.arange(len(param.choices), dtype=float)
        spread = (np.arange(-1, 11) + rng.random()) / 10
        close = near + np.outer((-1, 1), np.geomspace(0.006, 0.1, 5) * rng.uniform(0.7, 1.4)).ravel()
        places = np.clip([near, *spread, *close], 0, 1)
        return np.unique(
            [_coordinate(param, _value(param, x)) for x in places] if param.is_integer else places
        )


def _distribution(param: Param) -> distributions.BaseDistribution:
    if param.low is None or param.high is None:
        return distributions.CategoricalDistribution(param.choices)
    if param.is_integer:
        return distributions.IntDistribution(int(param.low), int(param.high), log=param.log)
    return distributions.FloatDistribution(param.low, param.high, log=param.log)


def _coordinate(param: Param, value: Value) -> float:
    if param.low is None or param.high is None:
        return param.choices.index(value)
    if param.log:
        return math.log(float(value) / param.low) / math.log(param.high / param.low)
    return (float(value) - param.low) / (param.high - param.low)


def _value(param: Param, x: float) -> Value:
    if param.low is None or param.high is None:
        return param.choices[int(x)]
    value: float = (
        param.low * (param.high / param.low) ** x if param.log else param.low + x * (param.high - param.low)
    )
    if param.is_integer:
        return round(value)
    width = min(value, param.high - param.low) if param.log else param.high - param.low
    return float(min(max(round(value, _FIGURES - 1 - math.floor(math.log10(width))), param.low), param.high))
