"""The `beam` solver: several different beams, and a last one that splices their best stretches.

A beam errs in a few places, each some weeks long. Beams at other temperatures, or in the other direction of
time, err elsewhere. Allowed only the (day, type) pairs that they used, the last beam has so few states that
it is close to exact.
"""

import math
import time

import numpy as np

from heurika.contests.scheduling import beam
from heurika.contests.scheduling.beliefs import Beliefs
from heurika.contests.scheduling.rules import Instance, Schedule

SPLICE_SHARE = 0.04  # of the passes' time
MIN_PASS_SECONDS = 0.06  # in less, beliefs would take most of a pass, so there are fewer passes


def solve(
    instance: Instance,
    deadline: float,
    *,
    passes: int,
    cold: float,
    hot: float,
    sweeps: int,
    min_chance: float,
    width: int,
) -> Schedule:
    """Run `passes` beams at temperatures from `cold` to `hot`, each as wide as `deadline` allows or,
    whatever the time, of `width` if that is not 0."""
    decay, gains = np.array(instance.decay), np.array(instance.gains)
    if width:
        deadline = math.inf
    seconds = deadline - time.monotonic()
    passes = int(np.clip(seconds / MIN_PASS_SECONDS, 1, passes))

    found: list[beam.Result] = []
    for index in range(passes):
        now = time.monotonic()
        if found and now > deadline:
            break
        pass_deadline = now + (deadline - now) / (passes - index + SPLICE_SHARE * passes)
        beliefs = Beliefs(decay, gains, temperature=cold * (hot / cold) ** ((index + 0.5) / passes))
        for _ in range(sweeps):
            beliefs.sweep()
            if time.monotonic() > (now + pass_deadline) / 2:
                break
        allowed = beliefs.plausible(min_chance)
        found.append(beam.search(beliefs, allowed, width, pass_deadline, backwards=index % 2 == 1))

    if len(found) > 1 and time.monotonic() < deadline:
        used = np.zeros(gains.shape, bool)
        for result in found:
            used[np.arange(len(gains)), result.schedule] = True
        found.append(beam.search(beliefs, used, width, deadline))
    return max(found, key=lambda result: result.total).schedule
