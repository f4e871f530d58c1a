"""How many case runs a search may make: a given number, or what fits in a given time."""

import math
from time import monotonic


class Budget:
    def __init__(self, case_runs: int | None, seconds: float | None) -> None:
        self._case_runs, self._seconds = case_runs, seconds
        self._started = monotonic()
        self._stored = 0
        self.spent = self.running = 0

    def begin(self) -> None:
        """What was spent until now was stored by an earlier process, and says nothing of the pace."""
        self._started, self._stored = monotonic(), self.spent

    @property
    def elapsed(self) -> float:
        return monotonic() - self._started

    @property
    def committed(self) -> int:
        return self.spent + self.running

    def total(self) -> int:
        if self._case_runs is not None:
            return self._case_runs
        assert self._seconds is not None
        done = self.spent - self._stored
        if not done:
            return self.committed + 100 if self._seconds > 0 else self.spent
        return self._stored + math.floor(done * self._seconds / self.elapsed)

    def allows_one_more(self) -> bool:
        """A case that times out beside others is run again alone, so each running one may yet cost two."""
        if self._seconds is not None:
            return self.elapsed < self._seconds
        return self.spent + (2 * self.running + 2 if self.running else 1) <= self.total()
