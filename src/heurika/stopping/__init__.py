"""Answer now or wait: for any classifier whose evidence comes in stages.

Names load on first use, so that a bot which needs only `induction` does not pay for scikit-learn.
"""

from importlib import import_module
from typing import Any

_HOMES = {
    "TemperatureScaling": "calibration",
    "IsotonicCalibration": "calibration",
    "measure_reliability": "reliability",
    "plot_reliability": "reliability",
    "FixedThreshold": "rules",
    "CumulativeAccuracy": "rules",
    "Equilibrium": "rules",
    "OptimalStopping": "rules",
    "Opponent": "induction",
    "EarlyClassifier": "early",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module '{__name__}' has no attribute '{name}'")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
