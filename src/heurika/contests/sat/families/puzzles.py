"""Families of variables with many values, one Boolean for each."""

import math
from collections import defaultdict

import numpy as np

from heurika.contests.sat.families.drawing import Clauses, Random, distinct, exactly_one


def latin(random: Random) -> Clauses:
    """Fill the holes of a Latin square, with about as many as make that hardest."""
    order = random.randint(26, 36)
    rows, columns, symbols = (random.permutation(order) for _ in range(3))
    square = symbols[(rows[:, None] + columns) % order]
    is_hole = random.rand(order, order) < random.uniform(1.45, 1.9) * order**-0.45
    options: dict[tuple[str, int, int], list[int]] = defaultdict(list)
    variable = 0
    for row, column in np.argwhere(is_hole).tolist():
        for symbol in np.intersect1d(square[row, is_hole[row]], square[is_hole[:, column], column]).tolist():
            variable += 1
            for need in (("cell", row, column), ("row", row, symbol), ("column", column, symbol)):
                options[need].append(variable)
    return [clause for literals in options.values() for clause in exactly_one(literals)]


def constraints(random: Random) -> Clauses:
    """Xu and Li's Model RB: random pairs of variables, each forbidden a quarter of its pairs of values."""
    size = random.randint(23, 36)
    values = round(size**0.8)
    threshold = 0.8 / -math.log(0.75) * size * math.log(size)
    takes = np.arange(1, size * values + 1).reshape(size, values)
    hidden = random.randint(values, size=size) if size > 27 else None  # large ones are too hard to refute
    clauses = [clause for own in takes.tolist() for clause in exactly_one(own)]
    for one, other in distinct(random, int(threshold * random.uniform(0.85, 1.1)), 2, size):
        pairs = random.permutation(values**2)
        if hidden is not None:
            pairs = pairs[pairs != hidden[one] * values + hidden[other]]
        firsts, seconds = np.divmod(pairs[: values**2 // 4], values)
        clauses += np.column_stack((-takes[one, firsts], -takes[other, seconds])).tolist()
    return clauses
