"""Who meets whom on one seed. A series yields the matches that can be played now, and is sent their results."""

import random
from collections import Counter
from collections.abc import Generator, Iterable, Sequence
from itertools import combinations, cycle, islice
from typing import Literal

from heurika.arena.played import Played
from heurika.running.job import Fixture
from heurika.running.seatings import seatings

Format = Literal["round-robin", "knockout", "duel"]
Placings = dict[int, int]
"""By bot, from 1. Those who go out in the same round share a place."""
Series = Generator[list[Fixture], list[Played], Placings]

_SEED_BITS = 31


def round_robin(bots: int, seats: int, seed: int) -> Series:
    """Every group plays every seating. Where there are more seats than bots, the bots take them in turn."""
    groups = combinations(range(bots), min(seats, bots))
    tables = (order for group in groups for table in tables_of(group, seats) for order in seatings(table))
    yield [Fixture(order, seed) for order in dict.fromkeys(tables)]
    return {}


def tables_of(group: Sequence[int], seats: int) -> list[tuple[int, ...]]:
    """If the bots cannot share the seats evenly, each has its turn at the extra ones."""
    firsts = range(len(group) if seats % len(group) else 1)
    return [tuple(islice(cycle(group), first, first + seats)) for first in firsts]


class Knockout:
    """A qualifier seeds a bracket. Matches go one at a time, since each may carry something to the next."""

    def __init__(self, bots: int, most_seats: int, seed: int) -> None:
        self._lots = random.Random(f"knockout {seed}")
        self._bots, self._most_seats = self._lots.sample(range(bots), bots), most_seats
        self._carry = ""

    def series(self) -> Series:
        seeding = yield from self._qualify()
        alive: list[int | None] = [
            seeding[rank] if rank < len(seeding) else None for rank in bracket(len(seeding))
        ]
        placings = {}
        while len(alive) > 1:
            winners: list[int | None] = []
            for pair in zip(alive[::2], alive[1::2], strict=True):
                ranked = sorted((bot for bot in pair if bot is not None), key=seeding.index)
                if len(ranked) == 2:
                    ranked = _by_points(ranked, (yield from self._tie(ranked, "knockout")))
                    placings[ranked[1]] = len(alive) // 2 + 1
                winners.append(ranked[0])
            alive = winners
        return {bot: placings.get(bot, 1) for bot in seeding}

    def _qualify(self) -> Generator[list[Fixture], list[Played], list[int]]:
        """One match of all if the game seats them, else every pair. Lots decide between equals."""
        fits = len(self._bots) <= self._most_seats
        played = []
        for group in [self._bots] if fits else combinations(self._bots, 2):
            played += yield from self._tie(group, "qualifier")
        return _by_points(self._bots, played)

    def _tie(self, bots: Sequence[int], stage: str) -> Generator[list[Fixture], list[Played], list[Played]]:
        """Every seating on one seed. A game that carries something on cannot be dealt alike twice, and has one."""
        orders, seed = seatings(self._lots.sample(bots, len(bots))), self._lots.getrandbits(_SEED_BITS)
        played: list[Played] = []
        for order in orders:
            played += yield [Fixture(order, seed, stage, self._carry)]
            self._carry = played[-1].carry or self._carry
            if self._carry:
                break
        return played


def bracket(bots: int) -> list[int]:
    """Ranks in playing order, up to a power of two: the best meets the worst, and the best two meet last."""
    order = [0]
    while len(order) < bots:
        order = [rank for own in order for rank in (own, 2 * len(order) - 1 - own)]
    return order


def _by_points(bots: Sequence[int], played: Iterable[Played]) -> list[int]:
    """Equals keep their order."""
    won: Counter[int] = Counter()
    for match in played:
        for bot, _, points in match.pairs():
            won[bot] += round(2 * points)
    return sorted(bots, key=lambda bot: -won[bot])
