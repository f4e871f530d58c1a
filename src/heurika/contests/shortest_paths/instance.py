"""A case and its file: 30 rows of horizontal lengths, 29 rows of vertical ones, and the queries."""

import math
from typing import NamedTuple

from heurika.contests.shortest_paths.grid import EDGES, QUERIES, SIDE, SPAN
from heurika.errors import InputError


class Query(NamedTuple):
    source: int
    target: int
    shortest: int  # the statement's a
    error: float  # the statement's e, the factor on the reported length

    @property
    def ends(self) -> str:
        """All that the solver is told: `si sj ti tj`."""
        return f"{self.source // SIDE} {self.source % SIDE} {self.target // SIDE} {self.target % SIDE}"


class Instance(NamedTuple):
    lengths: list[int]  # [edge]
    queries: list[Query]


_TABLE = [slice(SPAN * i, SPAN * (i + 1)) for i in range(SIDE)] + [
    slice(SPAN * SIDE + i, EDGES, SPAN) for i in range(SPAN)
]
"""The edges on each of a file's first lines."""

_MAX_INTEGER = 2**31 - 1


def write_input(instance: Instance) -> str:
    lines = [" ".join(map(str, instance.lengths[row])) for row in _TABLE]
    lines += [f"{query.ends} {query.shortest} {query.error}" for query in instance.queries]
    return "\n".join(lines) + "\n"


def read_input(text: str) -> Instance:
    numbered = enumerate(text.removeprefix("\ufeff").splitlines(), 1)
    lines = [(number, words) for number, line in numbered if (words := line.split())]
    lengths = [0] * EDGES
    for row, (number, words) in zip(_TABLE, lines, strict=False):
        _check_count(number, words, len(lengths[row]), "edge lengths")
        lengths[row] = [_integer(number, word, "an edge's length", 1, _MAX_INTEGER) for word in words]
    queries = [_query(*line) for line in lines[len(_TABLE) :]]
    if len(queries) > QUERIES:
        extra = lines[len(_TABLE) + QUERIES][0]
        raise InputError(f"Input line {extra}: the input goes on after query {QUERIES}. Remove the rest.")
    if len(queries) < QUERIES:
        raise InputError(
            f"The input {f'ends at line {lines[-1][0]}' if lines else 'is empty'}. "
            f"It needs {len(_TABLE)} lines of edge lengths and {QUERIES} of queries: generate it again."
        )
    return Instance(lengths, queries)


def _query(number: int, words: list[str]) -> Query:
    _check_count(number, words, 6, "values of a query, 'si sj ti tj a e'")
    si, sj, ti, tj = (_integer(number, word, "a coordinate", 0, SPAN) for word in words[:4])
    if (si, sj) == (ti, tj):
        raise InputError(f"Input line {number}: the query starts at its target. Give two different vertices.")
    shortest = _integer(number, words[4], "the shortest length", 1, _MAX_INTEGER)
    try:
        error = float(words[5])
    except ValueError:
        error = math.nan
    if not 0 < error < 2:
        raise InputError(
            f"Input line {number}: {words[5][:24]!r} cannot be the factor e. Write a number near 1, like 0.95."
        )
    return Query(SIDE * si + sj, SIDE * ti + tj, shortest, error)


def _check_count(number: int, words: list[str], count: int, what: str) -> None:
    if len(words) != count:
        raise InputError(
            f"Input line {number}: the number of values is {len(words)}. "
            f"Write the {count} {what}, with spaces between."
        )


def _integer(number: int, word: str, what: str, low: int, high: int) -> int:
    if word.isascii() and word.isdigit() and len(word) < 20 and low <= (value := int(word)) <= high:
        return value
    raise InputError(
        f"Input line {number}: {word[:24]!r} cannot be {what}. Write an integer from {low} to {high}."
    )
