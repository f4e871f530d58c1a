"""A formula as a grey image of its text (Loreggia, Malitsky, Samulowitz and Saraswat, 2016), and its network."""

import math

import numpy as np
import torch
from torch import Tensor, nn

from heurika.contests.sat.formula import Array, Formula

SIDE = 128

_NEWLINE, _NINE = 10, 57
_GREYS = np.clip(np.round((np.arange(256) - _NEWLINE) * 255 / (_NINE - _NEWLINE)), 0, 255).astype(np.uint8)


def pictures(formula: Formula, count: int, random: np.random.Generator) -> Tensor:
    """[count, SIDE, SIDE] bytes: the formula as it is, then with its clauses and their literals shuffled."""
    spellings = _spellings(formula.variables)
    copies = (shuffled(formula, random) if copy else formula for copy in range(count))
    return torch.stack([_scaled(_GREYS[_codes(copy, spellings)]) for copy in copies])


def shuffled(formula: Formula, random: np.random.Generator) -> Formula:
    places = random.permutation(formula.size)
    order = np.argsort(places[formula.owners] + random.random(len(formula.literals)) / 2)
    starts = np.cumsum(np.concatenate(([0], formula.lengths[np.argsort(places)])), dtype=np.int32)
    return Formula(formula.variables, formula.literals[order], starts)


def _spellings(variables: int) -> Array:
    """Each literal's characters and a space, padded in front with zeros. A negative index finds a negation."""
    literals = (*range(variables + 1), *range(-variables, 0))
    width = len(str(variables)) + 2
    text = "".join(f"{literal} ".rjust(width, "\0") for literal in literals)
    return np.frombuffer(text.encode(), np.uint8).reshape(-1, width)


def _codes(formula: Formula, spellings: Array) -> Array:
    """A line for each clause, with spaces between its literals and no closing 0."""
    characters = spellings.take(formula.literals, axis=0)
    characters[formula.starts[1:][formula.lengths > 0] - 1, -1] = _NEWLINE
    return characters[characters > 0]


def _scaled(greys: Array) -> Tensor:
    """What does not fit the square is dropped: a band of padding would outweigh the text once standardised."""
    side = max(1, math.isqrt(len(greys)))
    square = torch.from_numpy(np.resize(greys, (1, 1, side, side)))
    return nn.functional.interpolate(square, SIDE, mode="bilinear", antialias=True)[0, 0]


class PictureNetwork(nn.Module):
    """Three convolutions with pooling and dropout, two dense layers, and a logit for each solver.

    The first convolution has `width` channels and this `stride`; a stride of 2 saves three quarters of the work.
    """

    def __init__(self, solvers: int, width: int, stride: int) -> None:
        super().__init__()
        stages = [
            *_stage(nn.Conv2d(1, width, 2 + stride, stride), dropout=0.1),
            *_stage(nn.Conv2d(width, 2 * width, 2), dropout=0.2),
            *_stage(nn.Conv2d(2 * width, 4 * width, 2), dropout=0.3),
        ]
        seen = nn.Sequential(*stages)(torch.zeros(1, 1, SIDE, SIDE)).numel()
        dense = [nn.Linear(seen, 16 * width), nn.ReLU(), nn.Dropout(0.5), nn.Linear(16 * width, 8 * width)]
        self.layers = nn.Sequential(*stages, nn.Flatten(), *dense, nn.ReLU(), nn.Linear(8 * width, solvers))
        for layer in (*stages, *dense):
            if isinstance(layer, nn.Conv2d | nn.Linear):
                nn.init.kaiming_normal_(layer.weight)
        self.layers.to(memory_format=torch.channels_last)  # type: ignore[call-overload]

    def forward(self, images: Tensor) -> Tensor:
        greys = images[:, None].float()
        logits: Tensor = self.layers(nn.functional.layer_norm(greys, greys.shape[1:]))
        return logits


class _SharedDropout(nn.Dropout):
    """One mask for the whole batch: on a CPU, drawing one for each image costs more than the convolution."""

    def forward(self, input: Tensor) -> Tensor:
        return input * super().forward(torch.ones_like(input[:1]))


def _stage(convolution: nn.Conv2d, dropout: float) -> list[nn.Module]:
    return [convolution, nn.MaxPool2d(2), nn.ReLU(), _SharedDropout(dropout)]
