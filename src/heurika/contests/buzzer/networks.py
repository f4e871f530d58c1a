"""Our networks. Each gives logits."""

import torch
from torch import Tensor, nn
from torch.nn.functional import avg_pool2d

from heurika.contests.buzzer.backbone import WIDTH
from heurika.contests.buzzer.pixels import CLASSES

HINT_WEIGHT = 0.5

# Brightness and two differences of colour, each scaled to a spread near 1. In RGB, brightness drowns the rest.
_OPPONENT_COLOURS = ((1.6, 1.6, 1.6), (12.0, -12.0, 0.0), (4.5, 4.5, -9.0))
_DENSE = {2: (160, 0.1), 4: (384, 0.25)}  # by size: width and dropout


class SmallNetwork(nn.Module):
    """Takes (N, 3, size, size) from 0 to 1. Out of training, it also looks at the mirror image."""

    colours: Tensor

    def __init__(self, size: int) -> None:
        super().__init__()
        self.register_buffer("colours", torch.tensor(_OPPONENT_COLOURS), persistent=False)
        self.layers = _convolutional() if size == 8 else _dense(size, *_DENSE[size])

    def forward(self, images: Tensor) -> Tensor:
        with torch.autocast(images.device.type, enabled=False):
            colours = ((images.permute(0, 2, 3, 1) - 0.45) @ self.colours.T).permute(0, 3, 1, 2)
            channels = torch.cat([colours, 2 * (colours - colours.mean((2, 3), keepdim=True))], dim=1)
        logits: Tensor = self.layers(channels)
        return logits if self.training else (logits + self.layers(channels.flip(3))) / 2


class Hint(nn.Module):
    """What the network of the size below makes of a picture. It errs in other ways than the backbone does."""

    def __init__(self, network: nn.Module) -> None:
        super().__init__()
        self._ask = network.__call__  # not a child, or its weights would be stored twice

    def forward(self, images: Tensor) -> Tensor:
        logits: Tensor = self._ask(avg_pool2d(images, 2))
        return HINT_WEIGHT * logits


class Head(nn.Module):
    """Takes the backbone's features. `layers` learns from standardised ones, which may be of any size."""

    centre: Tensor
    spread: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("centre", torch.zeros(WIDTH))
        self.register_buffer("spread", torch.ones(WIDTH))
        self.layers = nn.Sequential(
            nn.Dropout(0.3),
            nn.Linear(WIDTH, WIDTH),
            nn.GELU(),
            nn.Dropout(0.4),
            nn.Linear(WIDTH, len(CLASSES)),
        )

    def forward(self, features: Tensor) -> Tensor:
        logits: Tensor = self.layers((features - self.centre) / self.spread)
        return logits


def _dense(size: int, width: int, dropout: float) -> nn.Sequential:
    def layer(before: int) -> tuple[nn.Module, ...]:
        return nn.Linear(before, width), nn.GELU(), nn.Dropout(dropout)

    return nn.Sequential(
        nn.Flatten(), *layer(6 * size**2), *layer(width), *layer(width), nn.Linear(width, len(CLASSES))
    )


def _convolutional() -> nn.Sequential:
    def layer(before: int, after: int) -> tuple[nn.Module, ...]:
        return nn.Conv2d(before, after, 3, padding=1, bias=False), nn.BatchNorm2d(after), nn.ReLU()

    return nn.Sequential(
        *layer(6, 64),
        *layer(64, 64),
        nn.MaxPool2d(2),
        *layer(64, 128),
        *layer(128, 128),
        nn.AvgPool2d(2),
        nn.Flatten(),
        nn.Dropout(0.2),
        nn.Linear(128 * 2 * 2, len(CLASSES)),
    )
