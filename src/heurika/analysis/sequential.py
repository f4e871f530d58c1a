"""Paired tests that may be looked at after every case."""

import math

from heurika.analysis.intervals import ALPHA, Verdict

_STAKES = tuple(sign * stake for sign in (1, -1) for stake in (0.03, 0.1, 0.25, 0.6, 1.5))
_BOUNDED_STAKES = tuple(sign * stake for sign in (1, -1) for stake in (0.03, 0.08, 0.2, 0.45, 0.85))


class SequentialTest:
    """Bets on the sign of each gain, at several stakes and in both directions.

    If the solvers are equal, a gain of a given size is as likely positive as negative, so multiplying a
    bettor's wealth by 1 + tanh(stake * gain) is a fair game, whatever the tails. By Ville's inequality the
    bettors' mean wealth ever reaches 1 / alpha with a chance of at most alpha. A stake may depend on the
    sizes of the gains, the present one included, but not on its sign.
    """

    def __init__(self, alpha: float = ALPHA) -> None:
        self._goal = len(_STAKES) / alpha
        self._wealth = [1.0] * len(_STAKES)
        self._count = 0
        self._total = self._norm = 0.0
        self.verdict: Verdict = "undecided"

    def add(self, gain: float) -> None:
        """Gains must come in an order that was fixed without seeing them."""
        if gain == 0 or self.verdict != "undecided":
            return
        self._count += 1
        self._total += gain
        self._norm = math.hypot(self._norm, gain)
        scaled = gain / self._norm * math.sqrt(self._count)
        self._wealth = [
            wealth * (1 + math.tanh(stake * scaled))
            for wealth, stake in zip(self._wealth, _STAKES, strict=True)
        ]
        richest = _STAKES[self._wealth.index(max(self._wealth))]
        # Many small wins can enrich a bettor while a few large losses cancel them, so the sum must agree.
        if sum(self._wealth) >= self._goal and math.copysign(1, richest) * self._total > 2 * self._norm:
            self.verdict = "better" if richest > 0 else "worse"


class BoundedTest:
    """The same bets on gains from -1 to 1, such as a lead in wins.

    With a bound, 1 + stake * gain is a fair game whenever the mean gain is zero, even if the two sides win in
    different ways.
    """

    def __init__(self, alpha: float = ALPHA) -> None:
        self._goal = len(_BOUNDED_STAKES) / alpha
        self._wealth = dict.fromkeys(_BOUNDED_STAKES, 1.0)
        self.verdict: Verdict = "undecided"

    def add(self, gain: float) -> None:
        if self.verdict != "undecided":
            return
        self._wealth = {stake: wealth * (1 + stake * gain) for stake, wealth in self._wealth.items()}
        if sum(self._wealth.values()) >= self._goal:
            self.verdict = "better" if max(self._wealth, key=self._wealth.__getitem__) > 0 else "worse"
