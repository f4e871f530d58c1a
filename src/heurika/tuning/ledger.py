"""The settings of a search, numbered, and the score of each on each case."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from heurika.analysis.scale import Scale
from heurika.problem import Score
from heurika.store.rows import Case
from heurika.tuning.evidence import Runs
from heurika.tuning.records import Setting

DEFAULTS = 0


class Ledger:
    def __init__(self, defaults: Setting, cases: Iterable[Case], scale: Scale) -> None:
        self.scale = scale
        self.settings: dict[int, Setting] = {}
        self.scores: defaultdict[str, dict[int, Score | None]] = defaultdict(dict)  # by case, then trial
        self.asked: set[tuple[int, str]] = set()
        self.has_scores = False
        self._digests = {case.name: case.digest for case in cases}
        self._numbers: dict[frozenset[object], int] = {}
        self._gains: dict[str, list[float]] = {}
        self.number(defaults)

    def number(self, setting: Setting, stored: int | None = None) -> int:
        """The trial that has this setting, which is made if it is new."""
        number = self._numbers.setdefault(
            frozenset(setting.items()), stored or max(self.settings, default=-1) + 1
        )
        self.settings[number] = setting
        return number

    def enter(self, trial: int, case: str, score: Score | None) -> None:
        self.asked.add((trial, case))
        self.scores[case][trial] = score
        self.has_scores |= score is not None
        self.scale.enter(self._digests[case], score)
        self._gains.pop(case, None)

    def runs(self, cases: Iterable[str]) -> tuple[list[int], Runs]:
        """The trials that met these cases, and their runs. A failure's value is NaN.

        A case on which every setting failed says nothing about them, and is left out.
        """
        trials: list[int] = []
        values: list[float] = []
        counts = []
        for case in cases:
            if gains := self._gains_on(case):
                trials += self.scores[case]
                values += gains
                counts.append(len(gains))
        met, positions = np.unique(np.array(trials, dtype=int), return_inverse=True)
        return met.tolist(), Runs(positions, np.repeat(np.arange(len(counts)), counts), np.array(values))

    def _gains_on(self, case: str) -> list[float]:
        """Over the case's first score, so that scores beyond a float's precision still differ."""
        if case not in self._gains:
            scores, digest = self.scores[case].values(), self._digests[case]
            first = next((score for score in scores if score is not None), None)
            gains = (np.nan if score is None else self.scale.gain(digest, first, score) for score in scores)
            self._gains[case] = [] if first is None else list(gains)
        return self._gains[case]
