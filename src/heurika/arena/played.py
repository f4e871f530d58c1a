"""A finished match, and what it says of each pair of bots."""

from collections.abc import Iterator, Sequence
from itertools import permutations
from typing import NamedTuple

from heurika.problem import Score
from heurika.running.job import Fixture
from heurika.running.matches import CARRY, CUT_SHORT
from heurika.running.seatings import has_result, points
from heurika.store.rows import Result, Status


class Played(NamedTuple):
    case: str
    number: int  # among the matches of its case
    fixture: Fixture
    scores: tuple[Score | None, ...]  # by seat; None is a forfeit
    faults: tuple[tuple[int, Status, str], ...]  # seat, status and cause
    is_cut_short: bool  # by a forfeit, which leaves the other seats without a result among themselves
    carry: str

    @classmethod
    def of(cls, fixture: Fixture, seats: Sequence[Result]) -> "Played":
        first = seats[0]
        return cls(
            first.case,
            first.repeat,
            fixture,
            tuple(seat.score for seat in seats),
            tuple((seat.seat, seat.status, seat.message) for seat in seats if seat.status != "ok"),
            CUT_SHORT in first.columns,
            str(first.columns.get(CARRY, "")),
        )

    @property
    def name(self) -> str:
        return f"{self.case}/{self.number}"

    @property
    def is_void(self) -> bool:
        """The referee failed, and nobody is to blame."""
        return any(status == "judge-error" for _, status, _ in self.faults)

    @property
    def earned(self) -> tuple[Score | None, ...]:
        """The scores that the referee gave. A match that was cut short has none."""
        return tuple(None if self.is_cut_short or self.is_void else score for score in self.scores)

    def pairs(self) -> Iterator[tuple[int, int, float]]:
        """Bot, opponent and the bot's points, both ways round. A forfeit is never a draw."""
        for (bot, score), (other, theirs) in permutations(
            zip(self.fixture.bots, self.scores, strict=True), 2
        ):
            if bot != other and has_result(score, theirs, self.is_cut_short):
                yield bot, other, points(score, theirs)
