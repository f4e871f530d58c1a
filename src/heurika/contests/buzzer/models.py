"""Every bot's classifiers, and the one file that holds their weights."""

from pathlib import Path
from typing import NamedTuple, Self, cast

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from heurika.contests.buzzer import backbone
from heurika.contests.buzzer.networks import Head, Hint, SmallNetwork
from heurika.contests.buzzer.pixels import CLASSES, OWNERS, SIDE, SIZES, Pixels
from heurika.contests.buzzer.published_models import ColourSvm, Gaussians, kombu_network
from heurika.contests.buzzer.sharpening import ENLARGED, Sharpener
from heurika.learning.files import Unreadable, pack, unpack
from heurika.stopping.induction import Flags, Floats

KIND, VERSION = "set of buzzer models", 1
SHIPPED = Path(__file__).parent / "models.safetensors"


class Experience(NamedTuple):
    """How each owner's classifiers did on the held-out training pictures, as (owners, pictures, sizes)."""

    confidence: Floats
    is_right: Flags


class Classifier(nn.Module):
    """Sums the logits of a model of the pixels and of a head on the backbone. With neither it knows nothing."""

    temperature: Tensor

    def __init__(self, model: nn.Module | None = None, head: nn.Module | None = None) -> None:
        super().__init__()
        self.model, self.head = model, head
        self.register_buffer("temperature", torch.ones(()))

    def forward(self, images: Tensor, features: Tensor | None) -> Tensor:
        logits = images.new_zeros(len(images), len(CLASSES))
        for member, seen in ((self.model, images), (self.head, features)):
            if member is not None:
                logits += member(seen)
        return (logits / self.temperature).softmax(dim=1)


class Models(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.sharpeners = {size: Sharpener(size) for size in ENLARGED if size < SIDE}
        self.classifiers = {(owner, size): _classifier(owner, size) for owner in OWNERS for size in SIZES}
        self.classifiers["ours", 16].model = Hint(cast(nn.Module, self.classifiers["ours", 8].model))
        for size, sharpener in self.sharpeners.items():
            self.add_module(f"sharpener_{size}", sharpener)
        for (owner, size), classifier in self.classifiers.items():
            self.add_module(f"{owner}_{size}", classifier)
        nothing = np.zeros((len(OWNERS), 0, len(SIZES)))
        self.experience = Experience(nothing, nothing.astype(bool))
        self.kombunet_thresholds = [1.0] * len(SIZES)

    @torch.no_grad()
    def predict(self, pixels: Pixels) -> NDArray[np.float32]:
        """Pictures of one size give probabilities, as (pictures, owners, classes)."""
        images, size, features = as_tensor(pixels), pixels.shape[1], None
        if size in ENLARGED:
            sharp = self.sharpeners[size](images) if size in self.sharpeners else images
            features = backbone.load_backbone().features(sharp, ENLARGED[size])
        return torch.stack(
            [self.classifiers[owner, size](images, features) for owner in OWNERS], dim=1
        ).numpy()

    def to_bytes(self) -> bytes:
        tensors = {
            name: own.half() if own.is_floating_point() else own for name, own in self.state_dict().items()
        }
        tensors["confidence"] = torch.tensor(self.experience.confidence).half()
        tensors["is_right"] = torch.tensor(self.experience.is_right)
        return pack(tensors, {"kombunet_thresholds": self.kombunet_thresholds}, kind=KIND, version=VERSION)

    @classmethod
    def load(cls, path: Path) -> Self:
        tensors, about = unpack(path, kind=KIND, version=VERSION)
        models = cls()
        try:
            models.experience = Experience(
                tensors.pop("confidence").double().numpy(), tensors.pop("is_right").numpy()
            )
            models.kombunet_thresholds = about["kombunet_thresholds"]
            models.load_state_dict(tensors)
        except (KeyError, RuntimeError):
            raise Unreadable(
                f"{path} holds other models. Make it again with `heurika buzzer train`."
            ) from None
        return models.eval()


def as_tensor(pixels: Pixels) -> Tensor:
    """(N, 3, rows, columns), from 0 to 1."""
    return torch.tensor(pixels).permute(0, 3, 1, 2) / 255


def _classifier(owner: str, size: int) -> Classifier:
    match owner, size:
        case "ours", _:
            return Classifier(SmallNetwork(size) if size <= 8 else None, Head() if size in ENLARGED else None)
        case "kombunet", _:
            return Classifier(kombu_network(size))
        case "fukuhei", 2 | 4:
            return Classifier(Gaussians(size))
        case "hayaoshi", 4 | 8:
            return Classifier(ColourSvm(size))
        case ("fukuhei", 32) | ("hayaoshi", 16 | 32):
            return Classifier(head=nn.Linear(backbone.WIDTH, len(CLASSES)))
    return Classifier()
