"""Splits cases into ranges of a feature."""

from bisect import bisect_right
from collections.abc import Sequence
from typing import NamedTuple

from heurika.problem import Value


class Range(NamedTuple):
    low: Value
    high: Value  # included
    members: list[int]  # positions among the values that were split

    def __str__(self) -> str:
        low, high = (f"{end:.5g}" if isinstance(end, float) else str(end) for end in (self.low, self.high))
        return low if self.low == self.high else f"{low} to {high}"


def split_into_ranges(values: Sequence[Value | None], most: int = 4) -> list[Range]:
    """Ranges of about equal size, or one a value where there are few. Equal values stay together."""
    known = [(value, position) for position, value in enumerate(values) if value is not None]
    if any(isinstance(value, str) for value, _ in known):
        known = [(str(value), position) for value, position in known]
    known.sort()
    ordered = [value for value, _ in known]
    last_values = set(ordered)
    if len(last_values) > most:
        last_values = {ordered[(len(ordered) * part - 1) // most] for part in range(1, most + 1)}
    ends = sorted(bisect_right(ordered, value) for value in last_values)
    return [
        Range(ordered[start], ordered[end - 1], [position for _, position in known[start:end]])
        for start, end in zip([0, *ends], ends, strict=False)
    ]
