"""What case runs say about settings, once each case's own level is taken out.

A result is modelled as its case's level plus its setting's worth plus noise. Only differences within a
case are used, so a setting is neither flattered nor wronged by the cases that it happened to meet.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from heurika.tuning.space import Floats

_RIDGE = 1e-9
_KNEE_IN_NOISES = 15.0
_KNEE_QUANTILE = 0.8


class Runs(NamedTuple):
    """One entry for each case run."""

    setting: NDArray[np.intp]
    case: NDArray[np.intp]
    value: Floats  # more is better


class Evidence(NamedTuple):
    """The misfit of worths `w` is `w @ precision @ w - 2 * w @ pull + squares`."""

    precision: Floats  # [settings, settings]
    pull: Floats  # [settings]
    squares: float
    freedom: int  # runs less cases


def evidence_of(runs: Runs, settings: int, weight: Floats | None = None) -> Evidence:
    weight = np.ones(len(runs.value)) if weight is None else weight
    case_weight = np.bincount(runs.case, weight)[runs.case]
    centred = runs.value - _case_means(runs, runs.value, weight)
    shares = sparse.csr_array(
        (weight / np.sqrt(case_weight), (runs.setting, runs.case)),
        shape=(settings, runs.case.max(initial=0) + 1),
    )
    precision = np.diag(np.bincount(runs.setting, weight, settings)) - (shares @ shares.T).toarray()
    pull = np.bincount(runs.setting, weight * centred, settings).astype(float)
    return Evidence(precision, pull, float(weight @ centred**2), len(centred) - len(np.unique(runs.case)))


def worths(runs: Runs, settings: int, weight: Floats | None = None) -> Floats:
    """Each setting's worth by least squares, up to a constant."""
    evidence = evidence_of(runs, settings, weight)
    return np.asarray(np.linalg.solve(evidence.precision + _RIDGE * np.eye(settings), evidence.pull))


def softened(runs: Runs, settings: int) -> Runs:
    """Squeezes large losses, so that how bad the worst settings are does not drown how good the best are.

    Losses below a knee, which follows the noise and the typical loss, stay nearly as they were.
    """
    weight = np.ones(len(runs.value))
    counts = np.bincount(runs.setting, minlength=settings)[runs.setting]
    for _ in range(2):
        worth = worths(runs, settings, weight)[runs.setting]
        level = _case_means(runs, runs.value - worth, weight)
        noise = 1.5 * np.median(abs(runs.value - worth - level))
        top = np.max(worth - 2 * noise / np.sqrt(counts))
        knee = (
            max(_KNEE_IN_NOISES * noise, np.quantile(top - worth, _KNEE_QUANTILE), 1e-6 * np.ptp(worth))
            or 1.0
        )
        weight = np.maximum(1e-4, 1 / (1 + (np.maximum(top - worth, 0) / knee) ** 2))
    return runs._replace(value=np.arcsinh((runs.value - level - top) / knee))


def _case_means(runs: Runs, values: Floats, weight: Floats) -> Floats:
    return np.bincount(runs.case, weight * values)[runs.case] / np.bincount(runs.case, weight)[runs.case]
