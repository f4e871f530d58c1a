"""A guess at the full picture from a smaller one. The backbone knows a sharp animal better than a blur."""

from torch import Tensor, nn
from torch.nn import functional

from heurika.contests.buzzer.pixels import SIDE

ENLARGED = {8: 128, 16: 176, 32: 192}
"""By size: the side of what the backbone is shown. More is better and slower."""


class Sharpener(nn.Module):
    """Bicubic enlargement, corrected by a sub-pixel convolution (Shi et al. 2016)."""

    def __init__(self, size: int) -> None:
        super().__init__()
        factor, width = SIDE // size, 32
        self.detail = nn.Sequential(
            nn.Conv2d(3, width, 3, padding=1, padding_mode="replicate"),
            *(layer for _ in range(3) for layer in (nn.ReLU(), nn.Conv2d(width, width, 3, padding=1))),
            nn.ReLU(),
            nn.Conv2d(width, 3 * factor**2, 3, padding=1),
            nn.PixelShuffle(factor),
        )

    def forward(self, images: Tensor) -> Tensor:
        smooth: Tensor = functional.interpolate(images, size=SIDE, mode="bicubic")
        return smooth.add(self.detail(4 * images - 2), alpha=0.1)
