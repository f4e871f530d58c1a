"""Cheap features of a formula, in steps. A probe does a fixed amount of work, and may decide the formula."""

import math
from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

import numpy as np

from heurika.contests.sat.answer import UNKNOWN, UNSATISFIABLE, Answer
from heurika.contests.sat.dimacs import parse_formula
from heurika.contests.sat.formula import Array, Formula
from heurika.contests.sat.portfolio import answer_of, loaded
from heurika.contests.sat.walk import graph_of, walk

WALK_VISITS = 1_000_000
SEARCH_CONFLICTS = 1000
SEARCH_PROPAGATIONS = 100_000

_SAMPLES = 200
_LENGTH_CLASSES = {
    "unit": (1, 1),
    "binary": (2, 2),
    "ternary": (3, 3),
    "middling": (4, 7),
    "long": (8, 2**31),
}


class Finding(NamedTuple):
    features: dict[str, float]
    answer: Answer = UNKNOWN


class Shape:
    """Counts that depend on neither the order of the clauses nor the names of the variables."""

    def __init__(self, formula: Formula) -> None:
        self.formula, self.lengths, self.owners = formula, formula.lengths, formula.owners
        self.codes = 2 * np.abs(formula.literals) + (formula.literals < 0)  # a negation is code ^ 1
        self.degrees = np.bincount(self.codes, minlength=2 * formula.variables + 2)
        self.positives = self.by_clause(formula.literals > 0)

    def by_clause(self, values: Array) -> Array:
        """Sums a value of each literal over its clause."""
        return np.bincount(self.owners, values, self.formula.size)

    @cached_property
    def twins(self) -> Array:
        """For each clause, how many have the same variables. Parity constraints and gates show in it."""
        keys = np.random.default_rng(0).integers(1 << 63, size=self.formula.variables + 1, dtype=np.uint64)
        sums = np.concatenate((keys[:1] * 0, np.cumsum(keys[self.codes >> 1])))
        _, kinds, counts = np.unique(np.diff(sums[self.formula.starts]), False, True, True)
        return counts[kinds]


def structure(formula: Formula) -> Finding:
    shape = Shape(formula)
    lengths, positives = shape.lengths, shape.positives
    signed = shape.degrees.reshape(-1, 2)
    signed = signed[signed.any(axis=1)]
    degrees, variables = signed.sum(axis=1), max(len(signed), 1)
    features = {
        "variables": len(signed),
        "clauses": formula.size,
        "ratio": formula.size / variables,
        # The bits that the clauses would forbid, were they independent, for each bit of an assignment.
        "tightness": -np.log2(1 - 0.5 ** np.clip(lengths, 1, 60)).sum() / variables,
        **{
            name: _mean((low <= lengths) & (lengths <= high)) for name, (low, high) in _LENGTH_CLASSES.items()
        },
        **_spread("length", lengths),
        **_spread("degree", degrees),
        **_spread("bias", np.abs(signed[:, 0] - signed[:, 1]) / degrees),
        "positive_literals": _mean(formula.literals > 0),
        "horn": _mean(positives <= 1),
        "positive_clauses": _mean(positives == lengths),
        "negative_clauses": _mean(positives == 0),
        "twins": _mean(shape.twins > 1),
        "parities": _mean((lengths > 2) & (shape.twins >= 2.0 ** np.minimum(lengths - 1, 60))),
    }
    return Finding(_plain(features), UNKNOWN if lengths.all() else UNSATISFIABLE)


def walk_probe(formula: Formula) -> Finding:
    """How few false clauses a short local search gets down to."""
    signs, trace = walk(graph_of(formula), WALK_VISITS, samples=_SAMPLES, seed=1)
    late = trace[_SAMPLES // 2 :]
    features = {
        "walk_least": trace.min(),
        "walk_mean": late.mean(),
        "walk_share": late.mean() / max(formula.size, 1),
        "walk_deviations": late.mean() / (late.std() + 0.1),  # how far it is from a model, in its own swings
        "walk_progress": late.mean() / (trace[: _SAMPLES // 10].mean() + 1),
    }
    return Finding(_plain(features), UNKNOWN if signs is None else Answer("SATISFIABLE", signs))


def search_probe(formula: Formula) -> Finding:
    """How a short conflict-driven search spends its steps."""
    with loaded("minisat", formula) as solver:
        solver.conf_budget(SEARCH_CONFLICTS)
        solver.prop_budget(SEARCH_PROPAGATIONS)
        answer = answer_of(solver, solver.solve_limited(), formula)
        counts = solver.accum_stats()
    conflicts = counts["conflicts"] + 1
    features = {
        "search_decisions": counts["decisions"] / conflicts,
        "search_propagations": counts["propagations"] / conflicts,
        "search_reach": counts["propagations"] / conflicts / max(formula.variables, 1),
    }
    return Finding(_plain(features), answer)


STEPS: dict[str, Callable[[Formula], Finding]] = {
    "structure": structure,
    "walk": walk_probe,
    "search": search_probe,
}


def features_of(formula: Formula) -> dict[str, float]:
    return {name: value for step in STEPS.values() for name, value in step(formula).features.items()}


def measure(input: str, seed: int | None) -> dict[str, float]:
    return features_of(parse_formula(input))


def _mean(values: Array) -> float:
    return float(values.mean()) if len(values) else 0.0


def _spread(name: str, values: Array) -> dict[str, float]:
    mean = _mean(values)
    return {
        f"{name}_mean": mean,
        f"{name}_variation": math.sqrt(_mean((values - mean) ** 2)) / (mean or 1),
        f"{name}_most": values.max(initial=0),
    }


def _plain(features: dict[str, float]) -> dict[str, float]:
    return {name: float(f"{value:.7g}") for name, value in features.items()}
