"""Running means and deviations, which travel with the weights."""

import torch
from torch import Tensor, nn

FARTHEST = 5.0  # deviations from the mean


class Moments(nn.Module):
    mean: Tensor
    scale: Tensor
    variance: Tensor
    count: Tensor

    def __init__(self, size: int) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(size))
        self.register_buffer("scale", torch.ones(size))
        self.register_buffer("variance", torch.zeros(size))
        self.register_buffer("count", torch.zeros(()))

    def forward(self, values: Tensor) -> Tensor:
        return ((values - self.mean) / self.scale).clamp(-FARTHEST, FARTHEST)

    @torch.no_grad()
    def absorb(self, rows: Tensor) -> None:
        if not rows.numel():
            return
        self.count += len(rows)
        rows = rows.float()
        share, mean = len(rows) / self.count, rows.mean(0)
        variance, shift = (rows - mean).square_().mean(0), mean - self.mean
        self.variance += share * (variance - self.variance + (1 - share) * shift.square())
        self.mean += share * shift
        # What has only varied by rounding keeps its units.
        deviation = self.variance.sqrt()
        self.scale.copy_(
            torch.where(deviation > 1e-5 * self.mean.abs(), deviation, self.mean.abs().clamp(min=1))
        )
