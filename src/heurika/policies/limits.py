"""Ready-made feasibility. `shadow()` returns one of these limits, or a list of them.

A table over choices is [choice] if all slots are alike, or [slot, choice], or in a batch [env, slot, choice].
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike


class Limit(NamedTuple):
    """A choice takes its cost from the stock of its pool, and is infeasible if too little is left."""

    pools: Any  # a table; -1 where a choice takes nothing
    costs: Any  # a table; a negative cost adds to the stock
    stocks: Any  # a number, [pool] or [env, pool]


def budget(prices: ArrayLike, money: ArrayLike) -> Limit:
    """The slots share `money`: a number, or one for each environment."""
    return Limit(0, prices, np.asarray(money)[..., None])


def exclusive(targets: ArrayLike) -> Limit:
    """No two slots may take the same target. `targets` numbers what each choice takes, with -1 for nothing."""
    return Limit(targets, 1, 1)


def capacity(targets: ArrayLike, room: ArrayLike, loads: ArrayLike = 1) -> Limit:
    """The loads that go to a target may not pass its `room`: a number, [target] or [env, target]."""
    return Limit(targets, loads, room)
