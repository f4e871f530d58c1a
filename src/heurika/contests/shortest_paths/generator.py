"""The official generator, seed for seed. Pure Python."""

from heapq import heappop, heappush
from typing import NamedTuple

from heurika.contests.shortest_paths.chacha import ChaCha
from heurika.contests.shortest_paths.grid import (
    LONGEST,
    MAX_SPREAD,
    MIN_SPREAD,
    QUERIES,
    SHORTEST,
    SIDE,
    SPAN,
    STEPS,
    manhattan,
)
from heurika.contests.shortest_paths.instance import Instance, Query, write_input

_MIN_DISTANCE = 10
_LANDMARKS = [SIDE * i + j for i in (0, SIDE // 2, SPAN) for j in (0, SIDE // 2, SPAN)]
_UNREACHED = 2**62


class Terrain(NamedTuple):
    spread: int  # the statement's D
    parts: int  # the statement's M: how many bases a line has
    lengths: list[int]  # [edge]


def generate(seed: int) -> str:
    rng = ChaCha(seed)
    lengths = draw_terrain(rng).lengths
    roads = Roads(lengths)
    return write_input(Instance(lengths, [_draw_query(rng, roads) for _ in range(QUERIES)]))


def draw_terrain(rng: ChaCha) -> Terrain:
    spread, parts = rng.integer(MIN_SPREAD, MAX_SPREAD), rng.integer(1, 2)
    lengths = []
    for _ in "rows", "columns":
        bases = [
            [rng.integer(SHORTEST + spread, LONGEST - spread) for _ in range(parts)] for _ in range(SIDE)
        ]
        splits = [rng.integer(1, SPAN - 1) if parts == 2 else SPAN for _ in range(SIDE)]
        for base, split in zip(bases, splits, strict=True):
            lengths += [base[place >= split] + rng.integer(-spread, spread) for place in range(SPAN)]
    return Terrain(spread, parts, lengths)


class Roads:
    """Exact distances by A*. The triangle inequality with a few landmarks gives its lower bounds."""

    def __init__(self, lengths: list[int]) -> None:
        self._exits = [[(vertex, lengths[edge]) for vertex, edge in steps.values()] for steps in STEPS]
        self._landmarks = [self._search(landmark, None, [0] * len(STEPS)) for landmark in _LANDMARKS]

    def distance(self, source: int, target: int) -> int:
        ends = (source, target), (target, source)
        _, start, goal, heights = max(
            (far[s] - far[t], s, t, far) for far in self._landmarks for s, t in ends
        )
        return self._search(start, goal, heights)[goal]

    def _search(self, source: int, target: int | None, heights: list[int]) -> list[int]:
        """No edge is shorter than the difference of its ends' `heights`, so the search may favour descent."""
        distances = [_UNREACHED] * len(STEPS)
        distances[source] = 0
        queue = [(heights[source], source)]
        while queue:
            rank, vertex = heappop(queue)
            if vertex == target:
                break
            if rank == (distance := distances[vertex]) + heights[vertex]:
                for neighbour, length in self._exits[vertex]:
                    if (further := distance + length) < distances[neighbour]:
                        distances[neighbour] = further
                        heappush(queue, (further + heights[neighbour], neighbour))
        return distances


def _draw_query(rng: ChaCha, roads: Roads) -> Query:
    while True:
        source, target = (SIDE * rng.integer(0, SPAN) + rng.integer(0, SPAN) for _ in range(2))
        if manhattan(source, target) >= _MIN_DISTANCE:
            return Query(source, target, roads.distance(source, target), rng.real(0.9, 1.1))
