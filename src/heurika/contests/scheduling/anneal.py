"""The `anneal` solver: simulated annealing from the greedy schedule, with a min-cost flow now and then."""

import time
from collections.abc import Iterator

import numpy as np

from heurika.contests.scheduling import flow, greedy, moves
from heurika.contests.scheduling.rules import Instance, Schedule

POLISH_SHARE = 0.02  # of the run, at its end, in which no move may lose points
MAX_BATCH = 100_000  # small moves between two looks at the clock


def solve(
    instance: Instance,
    deadline: float,
    *,
    hot: float,
    cold: float,
    reach: int,
    flow_every: int,
    iterations: int,
    seed: int,
) -> Schedule:
    """Cool from `hot` to `cold` by `deadline` or, whatever the time, in `iterations` small moves if not 0."""
    decay, gains = np.array(instance.decay), np.array(instance.gains)
    days = len(gains)
    rng = np.random.default_rng(seed)
    calendar = moves.calendar(decay, gains, np.array(greedy.solve(instance)))
    batch = min(flow_every, MAX_BATCH)
    batches = _by_count(iterations, batch) if iterations else _by_clock(deadline, batch)
    since_flow = 0
    for progress, steps in batches:
        temperature = hot * (cold / hot) ** progress if progress < 1 - POLISH_SHARE else 0.0
        moves.wander(calendar, steps, temperature, min(reach, days), int(rng.integers(2**63)))
        since_flow += steps
        if since_flow >= flow_every:
            since_flow = 0
            schedule = calendar.schedule
            freed = flow.choose_days(schedule, rng.permutation(days))
            moves.adopt(calendar, flow.reassign(decay, gains, schedule, freed))
    return [int(kind) for kind in calendar.schedule]


def _by_count(iterations: int, batch: int) -> Iterator[tuple[float, int]]:
    for done in range(0, iterations, batch):
        yield done / iterations, min(batch, iterations - done)


def _by_clock(deadline: float, batch: int) -> Iterator[tuple[float, int]]:
    start = time.monotonic()
    while (now := time.monotonic()) < deadline:
        yield (now - start) / (deadline - start), batch
