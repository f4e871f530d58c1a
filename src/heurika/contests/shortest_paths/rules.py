"""The tester: it asks the queries, checks each path and keeps the score. Pure Python."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from heurika.contests.shortest_paths.grid import DECAY, SIDE, STEPS
from heurika.contests.shortest_paths.instance import Instance, Query, read_input
from heurika.errors import InputError, WrongAnswer
from heurika.problem import Channel

_SCALE = 2_312_311  # makes a perfect score just under 10**9


class Turn(NamedTuple):
    edges: list[int]
    reported: int  # the noisy length that the solver was told
    quality: float  # the shortest length over the path's


def play(input: str, solver: Channel) -> int:
    return score(turns(read_input(input), solver))


def score(played: Iterable[Turn]) -> int:
    total = 0.0
    for turn in played:
        total = total * DECAY + turn.quality
    return _round(_SCALE * total)


def turns(instance: Instance, solver: Channel) -> Iterator[Turn]:
    """Plays the queries one by one, until the last or the first bad answer."""
    for number, query in enumerate(instance.queries, 1):
        solver.send(query.ends)
        edges = follow(solver.receive(f"query {number}"), query, number)
        length = sum(instance.lengths[edge] for edge in edges)
        if length < query.shortest:
            raise InputError(
                f"Query {number} gives {query.shortest} as the shortest length, but a path of {length} exists. "
                "Generate the input again."
            )
        reported = _round(length * query.error)
        solver.send(str(reported))
        yield Turn(edges, reported, query.shortest / length)


def follow(path: str, query: Query, number: int) -> list[int]:
    """The edges of a path that answers the query."""
    vertex, seen, edges = query.source, {query.source}, []

    def wrong(cause: str, remedy: str) -> WrongAnswer:
        return WrongAnswer(
            f"Query {number}, from {_name(query.source)} to {_name(query.target)}: {cause}. {remedy}."
        )

    for count, move in enumerate(path.removeprefix("\ufeff"), 1):
        if move not in "UDLR":
            raise wrong(
                f"move {count} of {path[:40]!r} is {move!r}",
                "Print only U, D, L and R, and send anything else to standard error",
            )
        if move not in STEPS[vertex]:
            raise wrong(
                f"move {count} ({move}) leaves the grid at {_name(vertex)}",
                f"Keep rows and columns within 0 to {SIDE - 1}",
            )
        vertex, edge = STEPS[vertex][move]
        if vertex in seen:
            raise wrong(f"move {count} ({move}) returns to {_name(vertex)}", "Visit no vertex twice")
        seen.add(vertex)
        edges.append(edge)
    if vertex != query.target:
        raise wrong(
            f"the path ends at {_name(vertex)}",
            "End at the target: U and D change the row, L and R the column",
        )
    return edges


def _name(vertex: int) -> str:
    return str(divmod(vertex, SIDE))


def _round(value: float) -> int:
    """Halves go up, as in the official tester. Python's own `round` takes them to the even side."""
    return int(value + 0.5)
