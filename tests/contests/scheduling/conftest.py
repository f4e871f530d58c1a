import itertools
import random

import pytest

from heurika.contests.scheduling.rules import TYPES, Instance, satisfaction


@pytest.fixture(scope="session")
def make():
    """A random input, or one whose decay rates all equal `decay`."""

    def instance(days, seed=0, decay=None):
        rng = random.Random(seed)
        rates = [rng.randrange(101) if decay is None else decay for _ in range(TYPES)]
        return Instance(rates, [[rng.randrange(20001) for _ in range(TYPES)] for _ in range(days)])

    return instance


@pytest.fixture(scope="session")
def total():
    return lambda instance, schedule: satisfaction(instance, [int(kind) for kind in schedule])[-1]


@pytest.fixture(scope="session")
def optimum(total):
    """The best total by enumeration, of all schedules or of those made of each day's `options`."""

    def best(instance, options=None):
        options = options or [range(TYPES)] * len(instance.gains)
        return max(total(instance, schedule) for schedule in itertools.product(*options))

    return best
