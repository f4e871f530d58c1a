"""What the backbone makes of the training pictures at one size."""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import avg_pool2d, l1_loss

from heurika.contests.buzzer.pixels import CLASSES, SIDE
from heurika.contests.buzzer.sharpening import ENLARGED, Sharpener
from heurika.contests.buzzer.workshop import CHUNK, Workshop
from heurika.learning.settings import FitSettings

STUDIED = {8: 12_000, 16: 11_000, 32: 7_000}  # pictures, by size; the backbone is most of a training's cost
SHARPENING = FitSettings(steps=2500, rate=5e-3, decay=0.0, checks=2)
SHARPENING_BATCH = 16


class Features(NamedTuple):
    learning: Tensor  # of the first pictures to learn from
    held: Tensor

    def moments(self) -> tuple[Tensor, Tensor]:
        """Each feature's mean and spread."""
        return self.learning.mean(dim=0), self.learning.std(dim=0) + 1e-3

    def standardised(self) -> "Features":
        centre, spread = self.moments()
        return Features((self.learning - centre) / spread, (self.held - centre) / spread)


def study(shop: Workshop, size: int, sharpener: Sharpener | None) -> Features:
    """Trains the sharpener first, if the size has one."""
    if sharpener:
        _train_sharpener(shop, size, sharpener)
    count, features = max(shop.scaled(STUDIED[size]), 2 * len(CLASSES)), []
    for name, images in (("training", shop.learning.images[:count]), ("held-out", shop.held.images)):
        seen = shop.tensor(images, size)
        if sharpener:
            with torch.no_grad():
                seen = torch.cat([sharpener(chunk) for chunk in torch.split(seen, CHUNK)])
        features.append(shop.features(f"backbone, {name} pictures at {size}", seen, ENLARGED[size]))
    return Features(*features)


def _train_sharpener(shop: Workshop, size: int, sharpener: Sharpener) -> None:
    def error(images: Tensor) -> Tensor:
        return l1_loss(sharpener(avg_pool2d(images, SIDE // size)).float(), images)

    def loss() -> Tensor:
        rows = torch.randint(len(shop.learning.images), (SHARPENING_BATCH,))
        return error(shop.tensor(shop.learning.images[rows.numpy()], SIDE))

    held = shop.tensor(shop.held.images[:CHUNK], SIDE)
    shop.train(f"sharpener-{size}", sharpener, loss, lambda: error(held), SHARPENING)
    sharpener.half().float()  # as it is stored, so that the features are those of the stored weights
