"""Answer now or wait: for any classifier whose evidence comes in stages.

Names load on first use, so that a bot which needs only `induction` does not pay for scikit-learn.
"""

from heurika.lazy import loader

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
__getattr__ = loader(__name__, _HOMES)
