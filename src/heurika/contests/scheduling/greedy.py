"""One pass through the days, with no search. Pure Python."""

from heurika.contests.scheduling import CONTEST
from heurika.contests.scheduling.rules import TYPES, Instance, Schedule

FORESIGHT = float(CONTEST.solvers["greedy"].params["greedy_foresight"].default)


def solve(instance: Instance, *, foresight: float = FORESIGHT) -> Schedule:
    """Hold the type that earns most, were its next holding `foresight` times its present age away."""
    last = [0] * TYPES
    schedule = []
    for day, gains in enumerate(instance.gains, 1):
        days_left = len(instance.gains) + 1 - day
        worths = [
            gain + decay * (day - held) * min(foresight * (day - held), days_left)
            for gain, decay, held in zip(gains, instance.decay, last, strict=True)
        ]
        schedule.append(worths.index(max(worths)))
        last[schedule[-1]] = day
    return schedule
