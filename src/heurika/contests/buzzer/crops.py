"""New small pictures from the training set: block means of a shifted, stretched or mirrored frame."""

import torch
from torch import Tensor

from heurika.contests.buzzer.pixels import SIDE, Pixels

REACH = {2: 5, 4: 4, 8: 3}  # by size: the pixels that an edge of the frame may move; no block may end empty
LIGHT, TINT = 0.12, 0.02  # the spread of a picture's gain, and of each channel's


class Crops:
    """Holds a summed-area table, so a block's mean costs four look-ups wherever its edges are."""

    def __init__(self, images: Pixels) -> None:
        self._sums = torch.zeros(len(images), SIDE + 1, SIDE + 1, 3)
        self._sums[:, 1:, 1:] = torch.tensor(images)
        self._sums.cumsum_(1).cumsum_(2)

    def draw(self, rows: Tensor, size: int) -> Tensor:
        """(len(rows), 3, size, size), from about 0 to 1."""
        down, across = _edges(len(rows), size), _edges(len(rows), size)
        across = torch.where(torch.rand(len(rows), 1) < 0.5, across, across.flip(1))
        gains = 1 + LIGHT * torch.randn(len(rows), 1, 1, 1) + TINT * torch.randn(len(rows), 3, 1, 1)
        return self.means(rows, down, across) * gains

    def means(self, rows: Tensor, down: Tensor, across: Tensor) -> Tensor:
        """Of the blocks between these edges. Falling edges turn the sign of both a sum and its area."""
        corners = self._sums[rows[:, None, None], down[:, :, None], across[:, None, :]]
        areas = down.diff()[:, :, None] * across.diff()[:, None, :]
        return (corners.diff(dim=1).diff(dim=2) / (255 * areas[..., None])).permute(0, 3, 1, 2)


def _edges(count: int, size: int) -> Tensor:
    first, last = REACH[size] * (2 * torch.rand(2, count, 1) - 1)
    return torch.lerp(first, SIDE + last, torch.linspace(0, 1, size + 1)).round().clamp(0, SIDE).long()
