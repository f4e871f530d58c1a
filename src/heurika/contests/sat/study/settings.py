"""The knobs of the study."""

from dataclasses import dataclass

from heurika.errors import HeurikaError
from heurika.learning.settings import require_positive


@dataclass(frozen=True, kw_only=True)
class StudySettings:
    """
    Parameters
    ----------
    images
        After augmentation, over all formulas.
    width
        The channels of the picture's first convolution. The other layers grow with it.
    stride
        Of the picture's first convolution.
    picture_steps
        Of each training on pictures, with 32 images a step.
    steps
        Of each other training.
    """

    images: int = 12_000
    width: int = 8
    stride: int = 2
    picture_steps: int = 400
    steps: int = 300

    def __post_init__(self) -> None:
        require_positive(**vars(self))
        if self.stride > 4:
            raise HeurikaError(f"--stride {self.stride} leaves too little of the image. Give 1 to 4.")
