"""Making a confidence mean what it says. Each stage is calibrated on its own, and no answer changes."""

from abc import ABC, abstractmethod
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax, softmax
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.isotonic import IsotonicRegression
from sklearn.utils.validation import check_is_fitted

from heurika.stopping.checking import read_labels, read_probabilities
from heurika.stopping.induction import Floats, Ints

_LOG_TEMPERATURES = (-5.0, 7.0)


class Calibration(TransformerMixin, BaseEstimator, ABC):  # type: ignore[misc]
    """X is examples x stages x classes, or examples x classes. Fit on examples new to the classifier."""

    def fit(self, X: ArrayLike, y: ArrayLike, *, classes: ArrayLike | None = None) -> Self:
        probabilities = read_probabilities(X)
        self.classes_, columns = read_labels(y, probabilities, classes)
        self.n_stages_ = probabilities.shape[1]
        self._fit(probabilities, columns)
        return self

    def transform(self, X: ArrayLike) -> Floats:
        check_is_fitted(self)
        probabilities = read_probabilities(X, (self.n_stages_, len(self.classes_)))
        return self._transform(probabilities).reshape(np.shape(X))

    @abstractmethod
    def _fit(self, probabilities: Floats, columns: Ints) -> None: ...

    @abstractmethod
    def _transform(self, probabilities: Floats) -> Floats: ...


class TemperatureScaling(Calibration):
    """Divides log-probabilities by the temperature that gives the least log loss (Guo et al. 2017).

    It has one number a stage, `temperatures_`, so a few hundred examples are enough.
    """

    def _fit(self, probabilities: Floats, columns: Ints) -> None:
        stages = _logarithms(probabilities).swapaxes(0, 1)
        self.temperatures_ = np.array([_best_temperature(logits, columns) for logits in stages])

    def _transform(self, probabilities: Floats) -> Floats:
        scaled: Floats = softmax(_logarithms(probabilities) / self.temperatures_[:, None], axis=2)
        return scaled


class IsotonicCalibration(Calibration):
    """Maps the top probability to the accuracy seen there, by any rising curve (Zadrozny and Elkan 2002).

    It mends what one temperature cannot, and wants a thousand examples or more.
    """

    def _fit(self, probabilities: Floats, columns: Ints) -> None:
        count, _, width = probabilities.shape
        margin = (1 - 1 / width) / (count + 2)  # so many examples prove neither certainty nor ignorance
        self.curves_ = [
            IsotonicRegression(y_min=1 / width + margin, y_max=1 - margin, out_of_bounds="clip").fit(
                stage.max(axis=1), stage.argmax(axis=1) == columns
            )
            for stage in probabilities.swapaxes(0, 1)
        ]

    def _transform(self, probabilities: Floats) -> Floats:
        width, top = probabilities.shape[2], probabilities.max(axis=2, keepdims=True)
        wanted = np.stack([curve.predict(top[:, stage]) for stage, curve in enumerate(self.curves_)], axis=1)
        wanted = wanted[:, :, None]
        # Blending with certainty or with ignorance moves the top to its place and keeps the classes' order.
        is_top = np.arange(width) == probabilities.argmax(axis=2, keepdims=True)
        pole, pole_top = np.where(wanted > top, is_top, 1 / width), np.where(wanted > top, 1, 1 / width)
        blended: Floats = probabilities + (wanted - top) / (pole_top - top) * (pole - probabilities)
        return blended


def _logarithms(probabilities: Floats) -> Floats:
    return np.log(np.maximum(probabilities, np.finfo(np.float32).tiny))


def _best_temperature(logits: Floats, columns: Ints) -> float:
    def loss(log_temperature: float) -> float:
        return -float(log_softmax(logits / np.exp(log_temperature), axis=1)[rows, columns].mean())

    rows = np.arange(len(columns))
    return float(np.exp(minimize_scalar(loss, bounds=_LOG_TEMPERATURES, method="bounded").x))
