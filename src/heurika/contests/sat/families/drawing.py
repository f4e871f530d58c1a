"""What the families share."""

from collections.abc import Sequence
from itertools import combinations, product
from math import prod

import numpy as np

from heurika.contests.sat.formula import Array

Random = np.random.RandomState  # NumPy promises that its streams never change
Clauses = list[list[int]]


def distinct(random: Random, rows: int, each: int, among: int) -> Array:
    """[rows, each]: numbers below `among`, none twice in a row."""
    drawn = np.zeros((rows, each), np.int64)
    again = np.ones(rows, bool)
    while again.any():
        drawn[again] = random.randint(among, size=(int(again.sum()), each))
        again = (np.diff(np.sort(drawn), axis=1) == 0).any(axis=1)
    return drawn


def at_most_one(literals: Sequence[int]) -> Clauses:
    return [[-one, -other] for one, other in combinations(literals, 2)]


def exactly_one(literals: Sequence[int]) -> Clauses:
    return [list(literals), *at_most_one(literals)]


def xor(literals: Sequence[int], *, odd: bool) -> Clauses:
    """A clause against each assignment of the wrong parity."""
    return [
        [sign * literal for sign, literal in zip(signs, literals, strict=True)]
        for signs in product((1, -1), repeat=len(literals))
        if (prod(signs) > 0) == odd
    ]
