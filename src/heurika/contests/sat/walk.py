"""probSAT (Balint and Schöning, 2012): flip a variable of a false clause, the likelier the less it breaks."""

from typing import NamedTuple

import numpy as np
from numba import njit

from heurika.contests.sat.formula import Array, Formula

_MOST_BREAKS = 63
_BASES = {4: 2.85, 5: 3.7, 6: 5.1}  # of the exponential weights, by clause length
_LONG_BASE = 5.4


class Graph(NamedTuple):
    """Clauses and literals, each listing the other. Here a literal is `2 * variable + is_negative`.

    No clause has a variable twice, and none is a tautology.
    """

    literals: Array
    starts: Array  # [clauses + 1]
    holders: Array  # the clauses of literal `l` are holders[firsts[l] : firsts[l + 1]]
    firsts: Array


class _Walk(NamedTuple):
    values: Array  # [variable]: 1 if it is true
    breaks: Array  # [variable]: the clauses that it alone satisfies
    support: Array  # [clause, 2]: how many of its literals are true, and the xor of their variables
    false_clauses: Array  # in no order
    places: Array  # [clause]: its index in `false_clauses`


class Walked(NamedTuple):
    signs: Array | None  # a model
    trace: Array  # the number of false clauses, at even steps of the walk


def graph_of(formula: Formula) -> Graph:
    graph: Graph = _link(formula.variables, formula.literals, formula.starts)
    return graph


def walk(graph: Graph, visits: int = 1 << 62, *, samples: int = 1, seed: int = 0) -> Walked:
    """Goes on until it has a model or has made `visits` visits to clauses, which measure its time."""
    lengths = np.diff(graph.starts)
    trace = np.zeros(samples, np.int64)
    if not lengths.all():
        return Walked(None, trace + 1)
    values = _walk(graph, _weights(lengths), visits, trace, seed)
    return Walked(None if trace[-1] else values.astype(np.int8) * 2 - 1, trace)


def _weights(lengths: Array) -> Array:
    breaks: Array = np.arange(_MOST_BREAKS + 1.0)
    longest = int(lengths.max(initial=0))
    if longest <= 3 and lengths.sum() > 2.5 * len(lengths):
        return (0.9 + breaks) ** -2.06
    return _BASES.get(max(longest, 4), _LONG_BASE) ** -breaks


@njit(cache=True)
def _link(variables: int, given: Array, given_starts: Array) -> Graph:
    literals, starts = np.empty(len(given), np.int32), np.zeros(len(given_starts), np.int32)
    seen_in = np.zeros(2 * variables + 2, np.int32)
    firsts = np.zeros(2 * variables + 4, np.int32)
    clauses = 0
    for clause in range(1, len(given_starts)):
        end, is_tautology = starts[clauses], False
        for index in range(given_starts[clause - 1], given_starts[clause]):
            literal = 2 * abs(given[index]) + (given[index] < 0)
            is_tautology |= seen_in[literal ^ 1] == clause
            if seen_in[literal] != clause:
                seen_in[literal], literals[end] = clause, literal
                end += 1
        if not is_tautology:
            clauses += 1
            starts[clauses] = end
    # A counting sort: counted two places on and filled one place on, `firsts` ends up in place.
    for index in range(starts[clauses]):
        firsts[literals[index] + 2] += 1
    for literal in range(1, len(firsts)):
        firsts[literal] += firsts[literal - 1]
    holders = np.empty(starts[clauses], np.int32)
    for clause in range(clauses):
        for index in range(starts[clause], starts[clause + 1]):
            holders[firsts[literals[index] + 1]] = clause
            firsts[literals[index] + 1] += 1
    return Graph(literals[: starts[clauses]], starts[: clauses + 1], holders, firsts[:-1])


@njit(cache=True)
def _walk(graph: Graph, weights: Array, visits: int, trace: Array, seed: int) -> Array:
    np.random.seed(seed)
    literals, starts, holders, firsts = graph
    values: Array
    (values, breaks, support, false_clauses, places), false = _start(graph)
    spent = 0
    for sample in range(len(trace)):
        while false and spent < visits // len(trace) * (sample + 1):
            chosen = false_clauses[int(np.random.random() * false)]
            total = 0.0
            for index in range(starts[chosen], starts[chosen + 1]):
                total += weights[min(breaks[literals[index] >> 1], _MOST_BREAKS)]
            total *= np.random.random()
            for index in range(starts[chosen], starts[chosen + 1]):
                literal = literals[index]
                total -= weights[min(breaks[literal >> 1], _MOST_BREAKS)]
                if total <= 0:
                    break
            variable = literal >> 1
            values[variable] ^= 1
            for index in range(firsts[literal], firsts[literal + 1]):
                clause = holders[index]
                if support[clause, 0] == 0:
                    false -= 1
                    last = false_clauses[false]
                    false_clauses[places[clause]], places[last] = last, places[clause]
                    breaks[variable] += 1
                elif support[clause, 0] == 1:
                    breaks[support[clause, 1]] -= 1
                support[clause, 0] += 1
                support[clause, 1] ^= variable
            for index in range(firsts[literal ^ 1], firsts[(literal ^ 1) + 1]):
                clause = holders[index]
                support[clause, 0] -= 1
                support[clause, 1] ^= variable
                if support[clause, 0] == 0:
                    false_clauses[false], places[clause] = clause, false
                    false += 1
                    breaks[variable] -= 1
                elif support[clause, 0] == 1:
                    breaks[support[clause, 1]] += 1
            spent += firsts[2 * variable + 2] - firsts[2 * variable] + starts[chosen + 1] - starts[chosen]
        trace[sample] = false
    return values


@njit(cache=True)
def _start(graph: Graph) -> tuple[_Walk, int]:
    """A random assignment, and the number of its false clauses."""
    variables, clauses = len(graph.firsts) // 2, len(graph.starts) - 1
    values, breaks = np.zeros(variables, np.int32), np.zeros(variables, np.int32)
    false_clauses, places = np.zeros(clauses, np.int32), np.zeros(clauses, np.int32)
    support = np.zeros((clauses, 2), np.int32)
    for variable in range(variables):
        values[variable] = np.random.random() < 0.5
    false = 0
    for clause in range(clauses):
        for index in range(graph.starts[clause], graph.starts[clause + 1]):
            variable = graph.literals[index] >> 1
            if graph.literals[index] & 1 != values[variable]:
                support[clause, 0] += 1
                support[clause, 1] ^= variable
        if support[clause, 0] == 0:
            false_clauses[false], places[clause] = clause, false
            false += 1
        elif support[clause, 0] == 1:
            breaks[support[clause, 1]] += 1
    return _Walk(values, breaks, support, false_clauses, places), false
