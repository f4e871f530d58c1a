"""A formula as a small graph that no reordering or renaming changes, and a network that passes messages on it.

Literals of one colour merge into one node, and so do clauses. A colour comes from counts alone, so the merged
graph is the same for every spelling of a formula, and has the same few nodes for every formula.
"""

import numpy as np
import torch
from torch import Tensor, nn

from heurika.contests.sat.features import Shape
from heurika.contests.sat.formula import Array, Formula

_DEGREE_EDGES = (2, 5, 12, 40)
_LENGTH_EDGES = (2, 3, 4, 6, 10)
_GRADES = len(_DEGREE_EDGES) + 1
_LITERAL_COLOURS = _GRADES**2  # its own degree, and its negation's
_CLAUSE_COLOURS = 3 * (len(_LENGTH_EDGES) + 1)  # its length, and whether it is negative, mixed or positive
_BELIEF_ROUNDS = (1, 4, 12)  # after which the beliefs are noted
_NOTES = 2 + 2 * (2 + len(_BELIEF_ROUNDS))  # of a node: its size, then each trait's mean and deviation

Graphs = tuple[Tensor, Tensor, Tensor]
"""Literal nodes [..., literal colours, notes], clause nodes [..., clause colours, notes], and edge counts."""


def merged_graph(formula: Formula) -> Graphs:
    shape = Shape(formula)
    codes, degrees, lengths = shape.codes, shape.degrees, shape.lengths
    opposed = degrees[np.arange(len(degrees)) ^ 1]
    literal_colours = np.digitize(degrees, _DEGREE_EDGES) * _GRADES + np.digitize(opposed, _DEGREE_EDGES)
    signs = (shape.positives > 0).astype(int) + (shape.positives == lengths)
    clause_colours = np.digitize(lengths, _LENGTH_EDGES) * 3 + signs
    pairs = literal_colours[codes] * _CLAUSE_COLOURS + clause_colours[shape.owners]
    edges = np.bincount(pairs, minlength=_LITERAL_COLOURS * _CLAUSE_COLOURS).reshape(_LITERAL_COLOURS, -1)

    leanings, risks = _beliefs(shape)
    company = np.bincount(codes, lengths[shape.owners], len(degrees)) / np.maximum(degrees, 1)
    literal_traits = np.array([np.log1p(degrees), np.log1p(company), *np.abs(leanings)])
    clause_traits = np.array([np.log1p(lengths), np.log(shape.twins), *risks])
    is_used = degrees + opposed > 0
    literals = _nodes(literal_colours[is_used], literal_traits[:, is_used], _LITERAL_COLOURS)
    clauses = _nodes(clause_colours, clause_traits, _CLAUSE_COLOURS)
    return literals, clauses, torch.tensor(edges, dtype=torch.float32)


def _beliefs(shape: Shape) -> tuple[list[Array], list[Array]]:
    """Damped belief propagation on the whole graph: each literal's leaning, and each clause's risk of being false."""
    codes, warnings = shape.codes, np.zeros(len(shape.codes))
    leanings, risks = [], []
    for done in range(_BELIEF_ROUNDS[-1] + 1):
        wanted = np.bincount(codes, warnings, len(shape.degrees))
        odds = wanted - wanted[np.arange(len(wanted)) ^ 1]
        log_false = -np.log1p(np.exp(np.clip(odds[codes] - warnings, -8, 8)))
        all_false = shape.by_clause(log_false)
        warnings = (warnings - np.log(1.01 - np.exp(all_false[shape.owners] - log_false))) / 2
        if done in _BELIEF_ROUNDS:
            leanings.append(np.tanh(odds / 2))
            risks.append(np.exp(all_false / 2))
    return leanings, risks


def _nodes(colours: Array, traits: Array, count: int) -> Tensor:
    sizes = np.bincount(colours, minlength=count)

    def means(rows: Array) -> Array:
        return np.array([np.bincount(colours, row, count) / np.maximum(sizes, 1) for row in rows])

    centres = means(traits)
    deviations = np.sqrt(means((traits - centres[:, colours]) ** 2))
    notes = [sizes / max(len(colours), 1), np.log1p(sizes) / 3, *centres, *deviations]
    return torch.tensor(np.array(notes).T, dtype=torch.float32)


class GraphNetwork(nn.Module):
    """Clauses hear their literals; literals hear their clauses and their negations. Then both are pooled."""

    def __init__(self, solvers: int, width: int = 32, rounds: int = 2) -> None:
        super().__init__()
        self.literal_start, self.clause_start = nn.Linear(_NOTES, width), nn.Linear(_NOTES, width)
        self.to_clauses = nn.ModuleList(nn.Linear(2 * width, width) for _ in range(rounds))
        self.to_literals = nn.ModuleList(nn.Linear(3 * width, width) for _ in range(rounds))
        self.norm = nn.BatchNorm1d(2 * width + 2)
        self.head = nn.Sequential(
            nn.Linear(2 * width + 2, 2 * width), nn.ReLU(), nn.Linear(2 * width, solvers)
        )

    def forward(self, literal_notes: Tensor, clause_notes: Tensor, edges: Tensor) -> Tensor:
        literals, clauses = self.literal_start(literal_notes).relu(), self.clause_start(clause_notes).relu()
        from_literals, from_clauses = (nn.functional.normalize(way, 1, -1) for way in (edges.mT, edges))
        for to_clauses, to_literals in zip(self.to_clauses, self.to_literals, strict=True):
            clauses = clauses + to_clauses(torch.cat((clauses, from_literals @ literals), -1)).relu()
            negations = literals.unflatten(1, (_GRADES, _GRADES)).transpose(1, 2).flatten(1, 2)
            literals = (
                literals + to_literals(torch.cat((literals, from_clauses @ clauses, negations), -1)).relu()
            )
        pooled = [_pooled(literals, literal_notes), _pooled(clauses, clause_notes)]
        logits: Tensor = self.head(self.norm(torch.cat(pooled, -1)))
        return logits


def _pooled(states: Tensor, notes: Tensor) -> Tensor:
    """The mean over the nodes before they were merged, and the logarithm of their number."""
    shares, sizes = notes[..., :1], notes[..., 1]
    return torch.cat(((shares * states).sum(1), (3 * sizes).expm1().sum(1, keepdim=True).log1p()), -1)
