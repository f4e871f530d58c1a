"""Families whose constraints are drawn at random."""

import numpy as np

from heurika.contests.sat.families.drawing import Clauses, Random, distinct, xor
from heurika.contests.sat.formula import Array

# By clause length: the clauses per variable at which half the formulas have a model, and sizes that are hard there.
_THRESHOLDS = {3: (4.267, 170), 4: (9.93, 68), 5: (21.12, 44)}


def uniform(random: Random) -> Clauses:
    """k-SAT: small, and at or past the threshold, or larger and somewhat under it."""
    length = random.randint(3, 6)
    ratio, size = _THRESHOLDS[length]
    if random.rand() < 0.5:
        variables, ratio = int(size * random.uniform(0.9, 1.25)), ratio * random.uniform(1.0, 1.15)
    else:
        variables, ratio = int(size * random.uniform(1.4, 2.6)), ratio * random.uniform(0.86, 0.95)
    return _signed(random, distinct(random, int(ratio * variables), length, variables))


def modular(random: Random) -> Clauses:
    """3-SAT in which most clauses stay within a community, after Giráldez-Cru and Levy."""
    communities, size = random.randint(8, 40), random.randint(30, 70)
    count = int(communities * size * random.uniform(3.8, 4.15))
    homes = distinct(random, count, 3, communities)
    is_local = random.rand(count) < random.uniform(0.85, 0.97)
    homes[is_local] = homes[is_local, :1]
    return _signed(random, homes * size + distinct(random, count, 3, size))


def parity(random: Random) -> Clauses:
    """Equations modulo 2: Tseitin's on a graph of degree 4, or random ones that a hidden assignment meets."""
    if random.rand() < 0.4:
        vertices = random.randint(18, 36)
        edges = np.arange(1, 2 * vertices + 1).reshape(2, vertices)
        ends = np.zeros((vertices, 4), np.int64)
        for cycle in range(2):
            order = random.permutation(vertices)
            ends[order, 2 * cycle], ends[np.roll(order, 1), 2 * cycle + 1] = edges[cycle], edges[cycle]
        return [clause for at, own in enumerate(ends.tolist()) for clause in xor(own, odd=at == 0)]
    variables = random.randint(200, 380)
    equations = distinct(random, int(variables * random.uniform(0.9, 1.15)), 3, variables)
    sums = random.randint(2, size=variables)[equations].sum(axis=1) % 2
    pairs = zip((equations + 1).tolist(), sums.tolist(), strict=True)
    return [clause for own, odd in pairs for clause in xor(own, odd=bool(odd))]


def _signed(random: Random, variables: Array) -> Clauses:
    clauses: Clauses = ((variables + 1) * random.choice((-1, 1), variables.shape)).tolist()
    return clauses
