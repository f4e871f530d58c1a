"""Ranks runs on the same cases, never on their own: alone on a case, a run is the best on it."""

from collections.abc import Sequence
from copy import copy
from statistics import fmean
from typing import Any

from heurika.analysis.scale import Scale
from heurika.report.sheets import Sheet

MOST_RANKINGS = 5


def rankings(sheets: Sequence[Sheet], b: Sheet, scale: Scale) -> list[dict[str, Any]]:
    """One for each of the sets of cases that compare the most results, those that rank B first."""
    own = [frozenset(sheet.rows) for sheet in sheets]
    candidates = dict.fromkeys(
        [*reversed(own), frozenset.intersection(*own), own[-1].intersection(*own[-2:])]
    )

    def merit(cases: frozenset[int]) -> tuple[bool, int, int]:
        rivals = sum(cases <= others for others in own) - 1
        return rivals > 0 and cases <= b.rows.keys(), rivals * len(cases), len(cases)

    chosen = sorted(filter(None, candidates), key=merit, reverse=True)[:MOST_RANKINGS]
    return [_ranking(sheets, cases, copy(scale)) for cases in chosen]


def _ranking(sheets: Sequence[Sheet], cases: frozenset[int], scale: Scale) -> dict[str, Any]:
    """A run that lacks some of the cases has no standing."""
    rows = [[sheet.rows[number] for number in cases if number in sheet.rows] for sheet in sheets]
    entrants = {index: own for index, own in enumerate(rows) if len(own) == len(cases)}
    for index, own in entrants.items():
        scale.cover(sheets[index].score[row] for row in own)
    standings = {index: _standing(sheets[index], own, scale) for index, own in entrants.items()}
    for standing in standings.values():
        standing["place"] = 1 + sum(other["relative"] > standing["relative"] for other in standings.values())
    return {
        "cases": len(cases),
        "standings": [standings.get(i, {"lacks": len(cases) - len(own)}) for i, own in enumerate(rows)],
    }


def _standing(sheet: Sheet, rows: list[int], scale: Scale) -> dict[str, float]:
    relative = [sheet.relative[row] for row in rows]
    standing = {
        "relative": fmean(relative),
        "bests": relative.count(1.0),
        "score": fmean([scale.raw(sheet.score[row]) for row in rows]),
    }
    if scale.scoring in ("log", "rank"):
        points = fmean([scale.points(sheet.digest[row], sheet.score[row]) for row in rows])
        standing[scale.scoring] = points if scale.scoring == "rank" else scale.sign * points
    return standing
