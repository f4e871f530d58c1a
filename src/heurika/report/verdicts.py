"""The comparisons that the page can show. It computes no statistics, so each is made here."""

import math
from collections.abc import Sequence
from copy import copy
from typing import Any

from heurika.analysis.comparison import Comparison, compare_pairs, compare_runs
from heurika.analysis.intervals import Estimate, Verdict
from heurika.analysis.scale import Scale
from heurika.report.sheets import Sheet, common_cases
from heurika.store.database import Store

BUDGET = 600_000
"""Cases to compare over all pairs. Pairs grow with the square of the runs, so the least wanted go without."""

_LEAST_COST = 200  # a test of few cases costs about as much as this many

_OPPOSITE: dict[Verdict, Verdict] = {"better": "worse", "worse": "better", "undecided": "undecided"}


def verdicts(store: Store, sheets: Sequence[Sheet], a: int | None, b: int, scale: Scale) -> dict[str, Any]:
    """Keyed by the positions of A and B, as "3 4". Only the opening pair is split by feature."""
    found: dict[str, Any] = {}
    left = BUDGET
    for old, new in _pairs_by_interest(len(sheets), a, b):
        if f"{old} {new}" in found or (left <= 0 and new != old + 1):
            continue
        pairs = common_cases(sheets[old], sheets[new])
        left -= max(len(pairs), _LEAST_COST)
        if not pairs:
            continue
        if (old, new) == (a, b):
            comparison = compare_runs(store, sheets[old].run, sheets[new].run)
        else:
            # What a failure costs depends on the scores that a scale has covered, so each pair starts afresh.
            comparison = compare_pairs("", "", pairs, copy(scale))
        found[f"{old} {new}"], found[f"{new} {old}"] = _shown(comparison), _shown(_swapped(comparison))
    return found


def estimate_shown(estimate: Estimate | None) -> dict[str, float | None] | None:
    """JSON has no infinity."""
    if estimate is None:
        return None
    return {key: value if math.isfinite(value) else None for key, value in estimate._asdict().items()}


def _pairs_by_interest(count: int, a: int | None, b: int) -> list[tuple[int, int]]:
    newest_first = range(count - 1, -1, -1)
    pairs = [
        (b if a is None else a, b),
        *((new - 1, new) for new in newest_first if new),
        *((old, b) for old in newest_first),
        *((old, new) for old in newest_first for new in range(old + 1, count)),
    ]
    return [(old, new) for old, new in pairs if old != new]


def _swapped(comparison: Comparison) -> Comparison:
    difference, gain = (
        Estimate(-mean, -high, -low, cases)
        for mean, low, high, cases in (comparison.difference, comparison.gain)
    )
    return comparison._replace(
        difference=difference,
        gain=gain,
        verdict=_OPPOSITE[comparison.verdict],
        wins=comparison.losses,
        losses=comparison.wins,
        failures=comparison.failures[::-1],
        segments=tuple(part._replace(comparison=_swapped(part.comparison)) for part in comparison.segments),
    )


def _shown(comparison: Comparison) -> dict[str, Any]:
    return {
        "verdict": comparison.verdict,
        "difference": estimate_shown(comparison.difference),
        "gain": estimate_shown(comparison.gain),
        "wins": comparison.wins,
        "losses": comparison.losses,
        "failures": comparison.failures,
        "moreCases": comparison.more_cases,
        "segments": [
            {"feature": part.feature, "range": part.label, **_shown(part.comparison)}
            for part in comparison.segments
        ],
    }
