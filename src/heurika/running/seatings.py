"""What makes a set of matches fair, and what each is worth."""

from collections.abc import Sequence

from heurika.problem import Score
from heurika.store.rows import Case


def seatings(bots: Sequence[int]) -> list[tuple[int, ...]]:
    """Every turn of the table, in both directions: each bot has each seat, and each neighbour, equally often."""
    orders = (tuple(bots), tuple(reversed(bots)))
    return list(dict.fromkeys(order[turn:] + order[:turn] for order in orders for turn in range(len(bots))))


def match_seed(case: Case) -> int:
    return int(case.digest[:7], 16) if case.seed is None else case.seed


def has_result(score: Score | None, other: Score | None, is_cut_short: bool) -> bool:
    """Two seats have none if both forfeited, or if a third's forfeit ended their match."""
    forfeits = (score is None) + (other is None)
    return forfeits == 1 or not (forfeits or is_cut_short)


def points(score: Score | None, other: Score | None) -> float:
    """None is a forfeit, which loses to any score."""
    if score is None or other is None:
        return float(score is not None)
    return 0.5 if score == other else float(score > other)
