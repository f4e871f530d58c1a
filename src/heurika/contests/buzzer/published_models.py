"""The published bots' own kinds of model. Each takes (N, 3, size, size) from 0 to 1, and gives logits."""

from typing import Self

import torch
from torch import Tensor, nn

from heurika.contests.buzzer.pixels import CLASSES, SIDE

SHRINKAGE = 0.4  # of a class's covariance, towards that of all classes
COMPONENTS = 10

_XYZ = ((0.4124, 0.3576, 0.1805), (0.2126, 0.7152, 0.0722), (0.0193, 0.1192, 0.9505))
_YUV = ((0.299, 0.587, 0.114), (-0.147, -0.289, 0.436), (0.615, -0.515, -0.100))
_WHITE_UV = (0.1978, 0.4683)


class Gaussians(nn.Module):
    """Fukuhei's: a normal distribution of the pixels for each class."""

    means: Tensor
    whiteners: Tensor

    def __init__(self, size: int) -> None:
        super().__init__()
        inputs = 3 * size**2
        self.register_buffer("means", torch.zeros(len(CLASSES), inputs))
        self.register_buffer("whiteners", torch.eye(inputs).repeat(len(CLASSES), 1, 1))

    def fit(self, images: Tensor, labels: Tensor) -> Self:
        groups = [images.flatten(1)[labels == label].double() for label in range(len(CLASSES))]
        own, unit = torch.stack([group.T.cov() for group in groups]), torch.eye(groups[0].shape[1])
        covariances = own.lerp(own.mean(0), SHRINKAGE) + unit.to(own) / 255**2
        self.means = torch.stack([group.mean(0) for group in groups]).float()
        self.whiteners = torch.linalg.cholesky(covariances).inverse().float()
        return self

    def forward(self, images: Tensor) -> Tensor:
        white = torch.einsum("cij,ncj->nci", self.whiteners, images.flatten(1)[:, None] - self.means)
        return self.whiteners.diagonal(dim1=1, dim2=2).log().sum(1) - white.square().sum(2) / 2


class ColourSvm(nn.Module):
    """Hayaoshi's: four colour spaces, their first principal components, and a linear SVM."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.project, self.decide = nn.Linear(12 * size**2, COMPONENTS), nn.Linear(COMPONENTS, len(CLASSES))

    def fit(self, images: Tensor, labels: Tensor) -> Self:
        from sklearn.decomposition import PCA
        from sklearn.svm import LinearSVC

        colours = colour_spaces(images).cpu().numpy()
        pca = PCA(COMPONENTS, random_state=0).fit(colours)
        svm = LinearSVC().fit(pca.transform(colours), labels.cpu())
        set_linear(self.project, pca.components_, -pca.components_ @ pca.mean_)
        set_linear(self.decide, svm.coef_, svm.intercept_)
        return self

    def forward(self, images: Tensor) -> Tensor:
        logits: Tensor = self.decide(self.project(colour_spaces(images)))
        return logits


def kombu_network(size: int) -> nn.Sequential:
    """KombuNet's: convolutions of 32, 64 and 64 channels and a dense 64.

    At 32 it is as published. The others were not described; they are padded, and pool only down to 4 pixels.
    """
    layers: list[nn.Module] = [nn.BatchNorm2d(3, affine=False)]  # only centres and scales the colours
    side, padding = size, int(size < SIDE)
    for number, (before, after) in enumerate(((3, 32), (32, 64), (64, 64))):
        layers += [nn.Conv2d(before, after, 3, padding=padding), nn.ReLU()]
        side += 2 * padding - 2
        if number < 2 and side > 4:
            layers.append(nn.MaxPool2d(2))
            side //= 2
    dense = (nn.Flatten(), nn.Linear(64 * side**2, 64), nn.ReLU(), nn.Linear(64, len(CLASSES)))
    return nn.Sequential(*layers, *dense)


def colour_spaces(images: Tensor) -> Tensor:
    """RGB, Luv, HSV and YUV, each with a range near 1, as one row for each picture."""
    rgb = images.permute(0, 2, 3, 1)
    return torch.cat([rgb, _luv(rgb), _hsv(rgb), rgb @ rgb.new_tensor(_YUV).T], dim=3).flatten(1)


def set_linear(layer: nn.Linear, weight: object, bias: object) -> None:
    layer.load_state_dict({"weight": torch.as_tensor(weight), "bias": torch.as_tensor(bias)})


def _luv(rgb: Tensor) -> Tensor:
    linear = torch.where(rgb > 0.04045, ((rgb + 0.055) / 1.055) ** 2.4, rgb / 12.92)
    x, y, z = (linear @ rgb.new_tensor(_XYZ).T).chunk(3, dim=-1)
    lightness = torch.where(y > (6 / 29) ** 3, 1.16 * y ** (1 / 3) - 0.16, 9.033 * y)
    chromaticity = torch.cat([4 * x, 9 * y], dim=-1) / (x + 15 * y + 3 * z).clamp(min=1e-9)
    return torch.cat([lightness, 13 * lightness * (chromaticity - rgb.new_tensor(_WHITE_UV))], dim=-1)


def _hsv(rgb: Tensor) -> Tensor:
    value, strongest = rgb.max(dim=-1, keepdim=True)
    spread = value - rgb.amin(dim=-1, keepdim=True)
    leaning = (rgb.roll(-1, -1) - rgb.roll(1, -1)).gather(-1, strongest) / spread.clamp(min=1e-9)
    return torch.cat([(2 * strongest + leaning) / 6 % 1, spread / value.clamp(min=1e-9), value], dim=-1)
