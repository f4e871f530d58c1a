"""Families that ask about a graph."""

import numpy as np

from heurika.contests.sat.families.drawing import Clauses, Random, at_most_one, distinct

# By the number of colours: the mean degree at which half the graphs can be coloured, and a hard size.
_THRESHOLDS = {3: (4.69, 330), 4: (8.4, 110), 5: (13.4, 66)}


def colouring(random: Random) -> Clauses:
    """A random graph: small and near the threshold, or larger and sparser."""
    colours = random.randint(3, 6)
    degree, size = _THRESHOLDS[colours]
    if random.rand() < 0.55:
        vertices, degree = int(size * random.uniform(0.8, 1.2)), degree * random.uniform(1.0, 1.15)
    else:
        vertices, degree = int(size * random.uniform(1.5, 3.0)), degree * random.uniform(0.89, 0.95)
    has = np.arange(1, vertices * colours + 1).reshape(vertices, colours)
    edges = distinct(random, int(degree * vertices / 2), 2, vertices)
    clauses: Clauses = has.tolist() + (-has[edges].transpose(0, 2, 1).reshape(-1, 2)).tolist()
    return clauses


def pigeons(random: Random) -> Clauses:
    """Each pigeon needs a hole to itself among those that it likes. Mostly there is one hole too few."""
    holes = random.randint(8, 15)
    count = holes + (random.rand() < 0.85)
    liked = min(holes, random.randint(4, 8))
    sits = np.arange(1, count * liked + 1).reshape(count, liked)
    choices = np.array([random.permutation(holes)[:liked] for _ in range(count)])
    shared = (at_most_one(sits[choices == hole].tolist()) for hole in range(holes))
    return [*sits.tolist(), *(clause for clauses in shared for clause in clauses)]
