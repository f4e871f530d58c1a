"""One pass of `beam` as a function, so that Numba starts once for thousands of cases."""

import math

import numpy as np

from heurika.contests.scheduling import beam
from heurika.contests.scheduling.beliefs import Beliefs
from heurika.contests.scheduling.rules import read_input, write_schedule

TEMPERATURES = (600.0, 850.0)
SWEEPS = 30
MIN_CHANCE = 3e-4


def solve(input: str, seed: int = 0, width: int = 1000) -> str:
    """The seed draws the temperature, and an odd one searches backwards. The clock plays no part."""
    decay, gains = map(np.array, read_input(input))
    beliefs = Beliefs(decay, gains, np.random.default_rng(seed).uniform(*TEMPERATURES))
    for _ in range(SWEEPS):
        beliefs.sweep()
    found = beam.search(beliefs, beliefs.plausible(MIN_CHANCE), width, math.inf, backwards=seed % 2 == 1)
    return write_schedule(found.schedule)
