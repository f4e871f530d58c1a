"""Generated formulas. A seed gives a family, in rotation, and draws its sizes.

The sizes are such that most formulas take some solver a moment, and many take another seconds.
"""

from collections.abc import Callable

import numpy as np

from heurika.contests.sat.families import circuits, graphs, puzzles, uniform
from heurika.contests.sat.families.drawing import Clauses, Random
from heurika.contests.sat.formula import Formula

FAMILIES: dict[str, Callable[[Random], Clauses]] = {
    "uniform": uniform.uniform,
    "colouring": graphs.colouring,
    "pigeons": graphs.pigeons,
    "parity": uniform.parity,
    "factoring": circuits.factoring,
    "miter": circuits.miter,
    "latin": puzzles.latin,
    "modular": uniform.modular,
    "constraints": puzzles.constraints,
    "automaton": circuits.automaton,
}


def family_of(seed: int) -> str:
    return list(FAMILIES)[seed % len(FAMILIES)]


def formula_of(seed: int) -> Formula:
    return Formula.of(FAMILIES[family_of(seed)](Random(np.random.MT19937(seed))))


def generate(seed: int) -> str:
    return formula_of(seed).text(family_of(seed))
