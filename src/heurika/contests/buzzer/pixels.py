"""The classes, what can be seen of a picture at each size, and how well the published bots saw it."""

import numpy as np
from numpy.typing import NDArray

Pixels = NDArray[np.uint8]
"""Any leading axes, then rows, columns and RGB."""

SIZES = (2, 4, 8, 16, 32)
SIDE = SIZES[-1]

PUBLISHED: dict[str, tuple[float | None, ...]] = {  # accuracy in percent, by size
    "fukuhei": (15, 20, None, None, 75),
    "kombunet": (14.3, 21.5, 27.9, 31.6, 36.3),
    "hayaoshi": (None, 9.2, 11.2, 61.3, 80.6),
}
OWNERS = ("ours", *PUBLISHED)  # of the sets of classifiers

CLASSES = (
    *("aquarium_fish", "bear", "beaver", "camel", "cattle", "chimpanzee", "crab", "crocodile"),
    *("dinosaur", "dolphin", "elephant", "flatfish", "fox", "hamster", "kangaroo", "leopard"),
    *("lion", "lizard", "lobster", "mouse", "otter", "porcupine", "possum", "rabbit"),
    *("raccoon", "ray", "seal", "shark", "shrew", "skunk", "snail", "snake"),
    *("spider", "squirrel", "tiger", "trout", "turtle", "whale", "wolf", "worm"),
)
NUMBER_OF = {name: number for number, name in enumerate(CLASSES)}


def block_means(images: Pixels, size: int) -> Pixels:
    """The images at `size` pixels a side. Each mean is rounded to the nearest byte, and halves go up."""
    block = images.shape[-2] // size
    if block == 1:
        return images
    blocks = images.reshape(*images.shape[:-3], size, block, size, block, 3)
    sums = blocks.sum(axis=-4, dtype=np.uint32).sum(axis=-2)
    means: Pixels = ((sums + block**2 // 2) // block**2).astype(np.uint8)
    return means


def from_hexadecimal(text: str, size: int) -> Pixels:
    """A picture as the referee sends it."""
    return np.frombuffer(bytes.fromhex(text), np.uint8).reshape(size, size, 3)


def class_named(text: str) -> int | None:
    """Letter case does not matter, and a space or a hyphen may stand for an underscore."""
    return NUMBER_OF.get("_".join(text.lower().replace("-", " ").split()))
