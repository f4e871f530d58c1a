"""How long a training may go on."""

import math
import time
from collections.abc import Callable


class Budget:
    """Steps, seconds or both: whichever runs out first ends it. Only seconds spent at work count."""

    def __init__(
        self,
        steps: int | None,
        seconds: float | None,
        *,
        spent: float = 0.0,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self._steps, self._seconds = steps or math.inf, seconds or math.inf
        self._clock, self._start = clock, clock() - spent

    def spent(self) -> float:
        return self._clock() - self._start

    def share(self, steps_done: int) -> float:
        """From 0 at the start to 1 at the end."""
        return min(max(steps_done / self._steps, self.spent() / self._seconds), 1.0)
