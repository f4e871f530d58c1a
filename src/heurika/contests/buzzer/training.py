"""Trains every bot's classifiers. Held-out training pictures choose weights, calibrate, and teach the planner."""

from itertools import count

import numpy as np
import torch
from sklearn.linear_model import LogisticRegression
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from heurika.contests.buzzer.crops import Crops
from heurika.contests.buzzer.models import Classifier, Experience, Models
from heurika.contests.buzzer.networks import Head, SmallNetwork
from heurika.contests.buzzer.pixels import CLASSES, OWNERS, PUBLISHED, SIZES
from heurika.contests.buzzer.published_models import ColourSvm, Gaussians, set_linear
from heurika.contests.buzzer.sharpening import ENLARGED
from heurika.contests.buzzer.studying import Features, study
from heurika.contests.buzzer.workshop import CHUNK, Workshop
from heurika.learning.settings import FitSettings
from heurika.stopping.calibration import TemperatureScaling
from heurika.stopping.induction import Floats
from heurika.stopping.rules import CumulativeAccuracy

OURS = {  # by size: the batch, and the fit
    2: (256, FitSettings(steps=3000, rate=4e-3, decay=0.1, checks=2)),
    4: (256, FitSettings(steps=5000, rate=4e-3, decay=0.2, checks=2)),
    8: (128, FitSettings(steps=5000, rate=6e-3, decay=0.2, checks=2)),
}
KOMBUNET = 64, FitSettings(steps=2200, rate=4e-3, decay=0.1, checks=3)
HEAD = 192, FitSettings(steps=1200, rate=3e-3, decay=0.3, checks=2)
HEAD_LEARNS_FROM = {
    8: (8,),
    16: (16, 32),
    32: (16, 32),
}  # the two largest sizes look much alike to the backbone
HEAD_LOOSENESS = 0.005  # scikit-learn's C, on features of unit spread


def train_models(shop: Workshop) -> Models:
    models, crops = Models(), Crops(shop.learning.images)
    features = {size: study(shop, size, models.sharpeners.get(size)) for size in ENLARGED}
    for (owner, size), classifier in models.classifiers.items():
        if isinstance(classifier.model, Gaussians | ColourSvm):
            classifier.model.fit(
                shop.tensor(shop.learning.images, size).cpu(), torch.tensor(shop.learning.labels)
            )
        elif isinstance(classifier.model, SmallNetwork | nn.Sequential):
            _train_network(shop, owner, size, classifier.model, crops)
        if isinstance(classifier.head, Head):
            _train_head(shop, size, classifier.head, features)
        elif isinstance(classifier.head, nn.Linear):
            _fit_head(shop, classifier.head, features[size], PUBLISHED[owner][SIZES.index(size)] or 100)
    models.cpu().half().float().eval()  # what follows must hold for the weights as they are stored
    staged = [
        _calibrate(shop, [models.classifiers[owner, size] for size in SIZES], features) for owner in OWNERS
    ]
    models.experience = Experience(
        np.max(staged, axis=3), np.argmax(staged, axis=3) == shop.held.labels[:, None]
    )
    rule = CumulativeAccuracy(0.5).fit(staged[OWNERS.index("kombunet")], shop.held.labels)
    models.kombunet_thresholds = rule.thresholds_.clip(max=1).tolist()
    return models


def _train_network(shop: Workshop, owner: str, size: int, network: nn.Module, crops: Crops) -> None:
    """Only ours see changed copies of the pictures."""
    is_ours = isinstance(network, SmallNetwork)
    batch, settings = OURS[size] if is_ours else KOMBUNET
    labels, held_labels = (torch.tensor(own.labels, device=shop.device) for own in (shop.learning, shop.held))
    plain, held = (shop.tensor(own.images, size) for own in (shop.learning, shop.held))

    def loss() -> Tensor:
        rows = torch.randint(len(labels), (batch,))
        return cross_entropy(
            network(crops.draw(rows, size).to(shop.device) if is_ours else plain[rows]), labels[rows]
        )

    def held_loss() -> Tensor:
        return cross_entropy(torch.cat([*map(network, torch.split(held, CHUNK))]), held_labels)

    shop.train(f"{owner}-{size}", network, loss, held_loss, settings)


def _train_head(shop: Workshop, size: int, head: Head, features: dict[int, Features]) -> None:
    sources = [features[own].standardised().learning for own in HEAD_LEARNS_FROM[size]]
    labels = torch.cat([torch.tensor(shop.learning.labels[: len(own)]) for own in sources]).to(shop.device)
    learning, held = torch.cat(sources).to(shop.device), features[size].standardised().held.to(shop.device)
    held_labels, (batch, settings) = torch.tensor(shop.held.labels, device=shop.device), HEAD

    def loss() -> Tensor:
        rows = torch.randint(len(labels), (batch,))
        return cross_entropy(head.layers(learning[rows]), labels[rows])

    shop.train(
        f"head-{size}", head.layers, loss, lambda: cross_entropy(head.layers(held), held_labels), settings
    )
    head.centre, head.spread = features[size].moments()


def _fit_head(shop: Workshop, head: nn.Linear, features: Features, published: float) -> None:
    """Logistic regression on ever more pictures, until it is as accurate as published.

    Given them all, a published bot would have our accuracy and not its own.
    """
    learning, held = (own.numpy() for own in features.standardised())
    for attempt in count():
        rows = min(len(learning), len(CLASSES) * round(2 * 1.2**attempt))
        fitted = LogisticRegression(C=HEAD_LOOSENESS).fit(learning[:rows], shop.learning.labels[:rows])
        if rows == len(learning) or 100 * fitted.score(held, shop.held.labels) >= published:
            break
    centre, spread = (own.numpy() for own in features.moments())
    weight = fitted.coef_ / spread
    set_linear(head, weight, fitted.intercept_ - weight @ centre)


@torch.no_grad()
def _calibrate(shop: Workshop, classifiers: list[Classifier], features: dict[int, Features]) -> Floats:
    """Sets each size's temperature, and gives the held-out probabilities as (pictures, sizes, classes)."""
    raw = [
        classifier(
            shop.tensor(shop.held.images, size).cpu(), features[size].held if size in features else None
        )
        for size, classifier in zip(SIZES, classifiers, strict=True)
    ]
    scaling = TemperatureScaling(focus="top")
    calibrated: Floats = scaling.fit_transform(np.stack(raw, axis=1), shop.held.labels)
    for classifier, temperature in zip(classifiers, scaling.temperatures_, strict=True):
        classifier.temperature.fill_(temperature)
    return calibrated
