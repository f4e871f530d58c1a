"""The shadow state: feasibility, declared once for the executor, the masks, the solvers and imitation."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from copy import copy
from typing import Any, Self

import numpy as np

from heurika.policies.spec import Bools, Floats, Ints


class Shadow(ABC):
    """What the choices so far in this step have left, in each of a batch of environments.

    `state` holds all that differs between them: an array, or a NamedTuple of arrays, with a row for each.
    Only copies of it are changed, so it may be the simulator's own.
    """

    def __init__(self, state: Any) -> None:
        self.state = state

    @abstractmethod
    def allowed(self, slot: int) -> Bools | None:
        """[env, choice]: what the slot could take now. None allows everything."""

    @abstractmethod
    def apply(self, slot: int, choices: Ints) -> None:
        """Takes an allowed choice in each environment. Where it is -1, the slot is inactive."""

    def repair(self, slot: int, intents: Ints) -> Ints | None:
        """For each environment, what to try before the fallback if its intent is infeasible."""
        return None

    def execute(self, intents: Ints, masks: Bools, active: Bools, fallbacks: Ints) -> Ints | None:
        """The whole executor in one call, where that is faster. Gives -1 for a slot with nothing legal."""
        return None

    def worth(self) -> Floats | None:
        """[env]: a short simulation's opinion of the choices applied. `rerank` prefers it to its value head."""
        return None

    def take(self, rows: Ints) -> Self:
        """A copy with these rows, which may repeat."""
        twin, state = copy(self), self.state
        is_named = isinstance(state, tuple)
        twin.state = type(state)(*(part[rows] for part in state)) if is_named else state[rows]
        return twin


class Stacked(Shadow):
    """Shadows of one environment each, as a batch."""

    state: Sequence[Shadow]

    def allowed(self, slot: int) -> Bools | None:
        rows = [shadow.allowed(slot) for shadow in self.state]
        if (some := next((row for row in rows if row is not None), None)) is None:
            return None
        return np.vstack([np.ones_like(some) if row is None else row for row in rows])

    def apply(self, slot: int, choices: Ints) -> None:
        for shadow, choice in zip(self.state, choices[:, None], strict=True):
            shadow.apply(slot, choice)

    def repair(self, slot: int, intents: Ints) -> Ints:
        pairs = zip(self.state, intents[:, None], strict=True)
        return np.hstack([own if (new := shadow.repair(slot, own)) is None else new for shadow, own in pairs])

    def worth(self) -> Floats | None:
        known = [worth for shadow in self.state if (worth := shadow.worth()) is not None]
        return np.hstack(known) if known else None

    def take(self, rows: Ints) -> Self:
        only = np.zeros(1, np.int64)
        return type(self)([self.state[row].take(only) for row in rows])
