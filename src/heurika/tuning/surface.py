"""A Gaussian process over settings: neighbours share their evidence, so each needs only a few cases.

The kernel is a product over parameters of `1 - share + share * closeness`. With small shares it is
nearly a sum of one curve a parameter, which is quick to learn; larger ones let parameters interact.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import linalg, optimize, special

from heurika.tuning.evidence import Evidence
from heurika.tuning.space import Floats

_FIT_STEPS = 20


class Shape(NamedTuple):
    """The kernel's parameters, or their priors: a vector of logs and logits, in units of the noise."""

    vector: Floats  # [signal, roughness, shares..., lengths...]

    @classmethod
    def expected(cls, axes: int) -> "Shape":
        return cls(np.array([4.0, -7.0, *[special.logit(1 / (axes + 1))] * axes, *[np.log(1.2)] * axes]))

    @property
    def signal(self) -> float:
        return float(np.exp(self.vector[0]))

    @property
    def roughness(self) -> float:
        """The variance of what a setting shares with no neighbour."""
        return float(np.exp(self.vector[1]))

    @property
    def shares(self) -> Floats:
        return np.asarray(special.expit(np.split(self.vector[2:], 2)[0]))

    @property
    def lengths(self) -> Floats:
        return np.exp(np.split(self.vector[2:], 2)[1])


class Surface:
    """The posterior, given the evidence on `points`. Worths are known only up to a constant."""

    def __init__(
        self, points: Floats, is_choice: NDArray[np.bool_], evidence: Evidence, shape: Shape
    ) -> None:
        self._points, self._is_choice, self._evidence, self.shape = points, is_choice, evidence, shape
        self._shares, self._lengths = shape.shares, shape.lengths
        self._smooth = self._kernel(points, points)
        identity = np.eye(len(points))
        self._prior = self._smooth + shape.roughness * identity
        self._factors = linalg.lu_factor(identity + evidence.precision @ self._prior, check_finite=False)
        self._weights = linalg.lu_solve(self._factors, evidence.pull, check_finite=False)
        self._shrinkage = linalg.lu_solve(self._factors, evidence.precision, check_finite=False)
        self.known: Floats = self._prior @ self._weights  # the mean at each of `points`
        self._noise = max(evidence.squares - evidence.pull @ self.known, 1e-12) / max(evidence.freedom, 1)

    def mean(self, points: Floats) -> Floats:
        return np.asarray(self._kernel(points, self._points) @ self._weights)

    def mean_along(self, point: Floats, axis: int, stops: Floats) -> Floats:
        """`mean` where `point` is moved along one axis, at the cost of that axis alone."""
        others = (
            self._kernel(point[None], self._points)[0]
            / self._factor(axis, point[[axis]], self._points[:, axis])[0]
        )
        return np.asarray(self._factor(axis, stops, self._points[:, axis]) @ (others * self._weights))

    def doubts(self, points: Floats | None, count: int, rng: np.random.Generator) -> Floats:
        """Draws of the truth less the mean, [count, points]. `None` stands for the known points."""
        cross = self._prior if points is None else self._kernel(points, self._points)
        prior = self._prior if points is None else self._kernel(points, points)
        covariance = prior - cross @ self._shrinkage @ cross.T
        # Pivoting copes with a covariance that rounding has left a little short of positive.
        root, order, rank, _ = linalg.lapack.dpstrf(covariance)
        draws = np.empty((count, len(order)))
        draws[:, order - 1] = rng.standard_normal((count, rank)) @ np.triu(root)[:rank]
        return np.asarray(draws * np.sqrt(self._noise))

    def refitted(self) -> "Surface":
        """With the shape that explains the evidence best."""
        axes = len(self._is_choice)
        expected, leeway = Shape.expected(axes).vector, np.array([3.0, 3.0, *[2.0] * axes, *[0.8] * axes])

        def cost(vector: Floats) -> tuple[float, Floats]:
            surprise, slope = self._with(vector)._surprise()
            strain = (vector - expected) / leeway
            return surprise + strain @ strain / 2, slope + strain / leeway

        bounds = [(-6, 16), (-10, 12), *[(-12, 4)] * axes, *[(-3, 1.5)] * axes]
        options = {"maxfun": _FIT_STEPS, "ftol": 1e-5}
        return self._with(
            optimize.minimize(cost, self.shape.vector, jac=True, bounds=bounds, options=options).x
        )

    def _with(self, vector: Floats) -> "Surface":
        return Surface(self._points, self._is_choice, self._evidence, Shape(vector))

    def _surprise(self) -> tuple[float, Floats]:
        """Minus the log marginal likelihood, at the best noise, and its gradient."""
        surprise = self._evidence.freedom * np.log(self._noise) + np.log(abs(np.diag(self._factors[0]))).sum()
        by_entry = (self._shrinkage - np.outer(self._weights, self._weights) / self._noise) / 2
        by_log_entry = by_entry * self._smooth
        by_share, by_length = zip(*self._axis_slopes(by_log_entry), strict=True)
        by_roughness = np.trace(by_entry) * self.shape.roughness
        return surprise / 2, np.array([by_log_entry.sum(), by_roughness, *by_share, *by_length])

    def _axis_slopes(self, by_log_entry: Floats) -> Iterator[tuple[float, float]]:
        for axis, (share, x) in enumerate(zip(self._shares, self._points.T, strict=True)):
            factor = self._factor(axis, x, x)
            by_factor = by_log_entry / factor
            by_length = 0.0
            if not self._is_choice[axis]:
                gap = self._gaps(axis, x, x)
                by_length = share * np.vdot(by_factor, gap * gap * (1 + gap) * np.exp(-gap)) / 3
            yield (1 - share) * np.vdot(by_factor, factor - 1), by_length

    def _kernel(self, left: Floats, right: Floats) -> Floats:
        product = np.full((len(left), len(right)), self.shape.signal)
        for axis in range(len(self._is_choice)):
            product *= self._factor(axis, left[:, axis], right[:, axis])
        return product

    def _factor(self, axis: int, left: Floats, right: Floats) -> Floats:
        """Closeness is equality for a choice, and Matérn 5/2 for a range."""
        values, places = np.unique(left, return_inverse=True)  # candidates share most of their coordinates
        if self._is_choice[axis]:
            closeness = np.equal.outer(values, right).astype(float)
        else:
            gap = self._gaps(axis, values, right)
            closeness = (1 + gap * (1 + gap / 3)) * np.exp(-gap)
        return np.asarray((1 + self._shares[axis] * (closeness - 1))[places])

    def _gaps(self, axis: int, left: Floats, right: Floats) -> Floats:
        scale = np.sqrt(5) / self._lengths[axis]
        return np.asarray(abs(np.subtract.outer(left * scale, right * scale)))


class Learner:
    """Keeps a surface's shape from one look to the next, and fits it anew as the evidence grows."""

    def __init__(self, is_choice: NDArray[np.bool_]) -> None:
        self._is_choice = is_choice
        self._shape = Shape.expected(len(is_choice))
        self._fitted_at = 0

    def surface(self, points: Floats, evidence: Evidence) -> Surface:
        surface = Surface(points, self._is_choice, evidence, self._shape)
        if evidence.freedom > 1.35 * self._fitted_at:
            surface = surface.refitted()
            self._shape, self._fitted_at = surface.shape, evidence.freedom
        return surface
