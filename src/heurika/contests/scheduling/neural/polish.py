"""An optional last step: the min-cost flow of `anneal`, on random sets of days."""

import numpy as np

from heurika.contests.scheduling.flow import choose_days, reassign
from heurika.contests.scheduling.rules import Instance, Schedule


def polished(instance: Instance, schedule: Schedule, rounds: int) -> Schedule:
    """Never worse than `schedule`."""
    decay, gains, best = np.array(instance.decay), np.array(instance.gains), np.array(schedule)
    rng = np.random.default_rng(0)
    for _ in range(rounds):
        best = reassign(decay, gains, best, choose_days(best, rng.permutation(len(best))))
    return list(best.tolist())
