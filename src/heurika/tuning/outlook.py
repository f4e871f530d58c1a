"""What the evidence so far suggests: the leader, the contenders, and new settings worth a try."""

import numpy as np
from numpy.typing import NDArray

from heurika.tuning.space import Floats, Space
from heurika.tuning.surface import Surface

_BOLDNESS = 3.0
"""Draws are widened by this. Only the final choice counts, and a peak is found by its slopes."""

_TOLERATED_FAILURES = 0.15  # a region's share of failed runs, over that of the safest tried setting
_CLIMBING_SWEEPS = 3
_RIVALS = 4
_IMPORTANCE_SAMPLES = 500


class Outlook:
    def __init__(
        self,
        space: Space,
        points: Floats,
        worth: Surface,
        safety: Surface | None,
        sound: NDArray[np.bool_],
        rng: np.random.Generator,
    ) -> None:
        """`safety` models the share of runs that pass; `sound` marks the points that may still win."""
        self._space, self._points, self._worth, self._safety, self._rng = space, points, worth, safety, rng
        self._known = np.where(sound, worth.known, -np.inf)
        self._least_safety = (
            np.median(safety.known[sound]) - _TOLERATED_FAILURES if safety and sound.any() else -np.inf
        )
        self.leader = int(np.argmax(self._known))

    def contenders(self, count: int) -> list[int]:
        """Tried settings, each the best not yet picked in one draw of what might be true."""
        draws = self._known + _BOLDNESS * self._worth.doubts(None, count, self._rng)
        picked = [self.leader]
        for draw in draws:
            draw[picked] = -np.inf
            if np.isfinite(draw.max()):
                picked.append(int(draw.argmax()))
        return picked[1:]

    def summit(self, start: int) -> Floats:
        """Climbs the mean from a tried setting."""
        return self._climb(self._points[start].copy(), np.arange(self._points.shape[1]))

    def rival_summits(self, start: int, count: int) -> Floats:
        """Thompson sampling among the summits that remain when one parameter is forced elsewhere.

        A choice, or a far value, may be good only once the other parameters have moved to suit it.
        """
        axes = np.arange(self._points.shape[1])
        summits = []
        for forced, elsewhere in zip(
            self._rng.permutation(axes)[:_RIVALS], self._space.random_points(_RIVALS, self._rng), strict=False
        ):
            summits.append(
                self._climb(np.where(axes == forced, elsewhere, self._points[start]), axes[axes != forced])
            )
        points = np.array(summits)
        draws = self._worth.mean(points) + _BOLDNESS * self._worth.doubts(points, count, self._rng)
        if self._safety:
            draws[:, self._safety.mean(points) < self._least_safety] = -np.inf
        return np.asarray(points[draws.argmax(axis=1)])

    def ventures(self, centre: Floats, count: int) -> Floats:
        """Thompson sampling along each axis through `centre`: a draw moves every parameter to its best."""
        stops = [self._space.stops(axis, near, self._rng) for axis, near in enumerate(centre)]
        lines = [
            np.where(np.arange(len(centre)) == axis, along[:, None], centre)
            for axis, along in enumerate(stops)
        ]
        doubts = _BOLDNESS * self._worth.doubts(np.concatenate(lines), count, self._rng)
        by_axis = np.split(doubts, np.cumsum([len(along) for along in stops])[:-1], axis=1)
        best = [
            along[np.argmax(self._safe_mean_along(centre, axis, along) + doubt, axis=1)]
            for axis, (along, doubt) in enumerate(zip(stops, by_axis, strict=True))
        ]
        return np.column_stack(best)

    def importance(self) -> Floats:
        """Each parameter's share of the change in worth when one parameter is drawn again."""
        first, second = (self._space.random_points(_IMPORTANCE_SAMPLES, self._rng) for _ in range(2))
        redrawn = [
            np.where(np.arange(first.shape[1]) == axis, second, first) for axis in range(first.shape[1])
        ]
        effects = np.zeros(len(redrawn))
        for surface in filter(None, (self._worth, self._safety)):
            changes = np.array(
                [np.mean((surface.mean(points) - surface.mean(first)) ** 2) for points in redrawn]
            )
            effects += changes / (changes.sum() or 1)
        return np.asarray(effects / (effects.sum() or 1))

    def _climb(self, point: Floats, axes: NDArray[np.intp]) -> Floats:
        """One parameter at a time."""
        for _ in range(_CLIMBING_SWEEPS):
            for axis in self._rng.permutation(axes).tolist():
                stops = self._space.stops(axis, point[axis], self._rng)
                point[axis] = stops[np.argmax(self._safe_mean_along(point, axis, stops))]
        return point

    def _safe_mean_along(self, point: Floats, axis: int, stops: Floats) -> Floats:
        mean = self._worth.mean_along(point, axis, stops)
        if self._safety is None:
            return mean
        safety = self._safety.mean_along(point, axis, stops)
        return np.where(safety >= min(self._least_safety, safety.max()), mean, -np.inf)
