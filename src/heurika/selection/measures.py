"""How good a selection was, beside the single best solver (SBS) and the virtual best (VBS)."""

import math
from typing import NamedTuple

import numpy as np

from heurika.analysis.intervals import Estimate, Verdict, estimate, verdict_of
from heurika.selection.replay import Outcomes, replay_choices
from heurika.selection.scenario import Scenario
from heurika.selection.terms import Floats


class Measures(NamedTuple):
    """Each is a mean over cases, with its 95% interval."""

    mean: Estimate  # PAR10, or the score
    ps: Estimate  # the share solved
    saal: Estimate  # the rank of the choice, on the cases that some solver solves
    gain: Estimate  # over the SBS, in seconds or points a case; more is better
    gap_closed: Estimate | None  # None where the SBS is as good as the VBS
    verdict: Verdict  # against the SBS


def single_best(scenario: Scenario) -> Outcomes:
    return replay_choices(scenario, scenario.single_best)


def virtual_best(scenario: Scenario) -> Outcomes:
    return replay_choices(scenario, scenario.losses.argmin(axis=1))


def measure(scenario: Scenario, outcomes: Outcomes) -> Measures:
    usual = single_best(scenario).results
    gains = scenario.sign * (usual - outcomes.results)
    gaps = scenario.sign * (usual - virtual_best(scenario).results)
    gap_closed = None
    if gaps.any():
        # The delta method: these terms have the ratio as their mean, and its sampling error as their own.
        ratio = gains.mean() / gaps.mean()
        most = math.inf if scenario.presolved.any() else 1  # only a feature step can beat the VBS
        gap_closed = _within(-math.inf, most, ratio + (gains - ratio * gaps) / gaps.mean())
    return Measures(
        _within(0 if scenario.goal == "time" else -math.inf, math.inf, outcomes.results),
        _within(0, 1, outcomes.solved.astype(float)),
        _within(0, math.inf, outcomes.ranks[np.any(scenario.solved, axis=1)].astype(float)),
        estimate(gains.tolist()),
        gap_closed,
        verdict_of(gains.tolist()),
    )


def _within(least: float, most: float, values: Floats) -> Estimate:
    """The interval ends where the measure's range does."""
    found = estimate(values.tolist())
    return found._replace(low=max(found.low, float(least)), high=min(found.high, float(most)))
