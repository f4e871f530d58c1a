"""One step's open choices in a batch of environments, and the executor."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import numpy as np

from heurika.errors import HeurikaError
from heurika.policies.environment import Environment, Observation, nothing_legal
from heurika.policies.limits import Limit
from heurika.policies.shadow import Shadow, Stacked
from heurika.policies.spec import NONE, Bools, Ints, Spec

_SPENT = "the shadow state forbids every choice that its mask leaves"


class Turn(NamedTuple):
    """`apply` and `advance` change the shadow, so they are for a `copy`."""

    spec: Spec
    masks: Bools  # [env, slot, choice]
    active: Bools  # [env, slot]
    shadow: Shadow | None

    @classmethod
    def of(cls, env: Environment, observation: Observation, *, heed_shadow: bool = True) -> Self:
        """`observation` is the environment's latest, completed."""
        declared = env.shadow() if heed_shadow and hasattr(env, "shadow") else None
        shadow = batch_shadow(declared, env.spec, env.num_envs)
        return cls(env.spec, observation.masks, observation.active, shadow)

    def take(self, rows: Ints) -> Self:
        shadow = self.shadow and self.shadow.take(rows)
        return self._replace(masks=self.masks[rows], active=self.active[rows], shadow=shadow)

    def copy(self) -> Self:
        return self._replace(shadow=self.shadow and self.shadow.take(np.arange(len(self.masks))))

    def open(self, slot: int) -> Bools:
        """[env, choice]: what both the mask and the shadow allow, which may be nothing."""
        legal, size = self.masks[:, slot].copy(), self.spec.sizes[slot]
        if self.shadow and (given := self.shadow.allowed(slot)) is not None:
            allowed = np.asarray(given, bool)
            if allowed.shape not in ((len(legal), size), legal.shape):
                raise HeurikaError(
                    f"The shadow's allowed({slot}) has the shape {list(allowed.shape)}. "
                    f"Give [env, choice], which here is {[len(legal), size]}."
                )
            legal[:, :size] &= allowed[:, :size] | ~self.active[:, slot, None]
        return legal

    def legal(self, slot: int) -> Bools:
        if not (legal := self.open(slot)).any(1).all():
            raise nothing_legal(self.spec, slot, _SPENT)
        return legal

    def apply(self, slot: int, choices: Ints) -> None:
        if self.shadow:
            self.shadow.apply(slot, np.where(self.active[:, slot], choices, NONE))

    def execute(self, intents: Ints) -> Ints:
        """Checks intents in order. An infeasible one becomes its repair, the fallback or the first legal choice."""
        return self.copy().advance(intents)

    def advance(self, intents: Ints) -> Ints:
        """As `execute`, and leaves the shadow as the actions do."""
        intents, fallbacks = np.ascontiguousarray(intents, np.int64), self.spec.fallbacks
        actions = self.shadow.execute(intents, self.masks, self.active, fallbacks) if self.shadow else None
        if actions is not None:
            if actions.min() == NONE:
                raise nothing_legal(self.spec, int(actions.min(0).argmin()), _SPENT)
            return actions
        actions = np.where(self.active, intents, fallbacks)
        for slot in np.flatnonzero(self.active.any(0)).tolist():
            legal = self.legal(slot)
            if not (is_fine := holds(legal, actions[:, slot])).all():
                repairs = self.shadow.repair(slot, intents[:, slot].copy()) if self.shadow else None
                mended = np.where(legal[:, fallbacks[slot]], fallbacks[slot], legal.argmax(1))
                if repairs is not None:
                    mended = np.where(holds(legal, repairs), repairs, mended)
                actions[:, slot] = np.where(is_fine, actions[:, slot], mended)
            self.apply(slot, actions[:, slot])
        return actions

    def collisions(self, intents: Ints, actions: Ints) -> Ints:
        """[earlier, later]: how often the earlier slot's action was what made the later's intent infeasible."""
        counts, turn = np.zeros((len(self.spec.slots),) * 2, np.int64), self.copy()
        is_waiting = (intents != actions) & self.active
        for later in np.flatnonzero(is_waiting.any(0)).tolist():
            is_waiting[:, later] &= holds(turn.open(later), intents[:, later])
        for earlier in range(len(counts)):
            turn.apply(earlier, actions[:, earlier])
            is_waiting[:, earlier] = False
            for later in np.flatnonzero(is_waiting.any(0)).tolist():
                is_lost = is_waiting[:, later] & ~holds(turn.open(later), intents[:, later])
                counts[earlier, later] = is_lost.sum()
                is_waiting[:, later] &= ~is_lost
        return counts


def holds(legal: Bools, choices: Ints) -> Bools:
    """Whether each row's choice is legal. One out of range is not."""
    inside = choices.clip(0, legal.shape[1] - 1)
    return np.where(inside == choices, legal[np.arange(len(legal)), inside], False)


def batch_shadow(declared: Any, spec: Spec, count: int) -> Shadow | None:
    """From what a batched environment's `shadow()` returns."""
    if declared is None or isinstance(declared, Shadow):
        return declared
    from heurika.policies.ledger import Ledger  # loads Numba

    return Ledger(limits, spec, count) if (limits := _limits(declared)) else None


def joined_shadow(declared: Sequence[Any], spec: Spec) -> Shadow | None:
    """From what the `shadow()` of each single environment returns."""
    if not any(declared):
        return None
    if all(isinstance(own, Shadow) for own in declared):
        return Stacked(declared)
    from heurika.policies.ledger import Ledger

    return Ledger.of_each(list(map(_limits, declared)), spec)


def _limits(declared: Any) -> Sequence[Limit]:
    if isinstance(declared, Limit):
        return [declared]
    if isinstance(declared, list | tuple) and all(isinstance(own, Limit) for own in declared):
        return declared
    raise HeurikaError(
        f"shadow() returned a {type(declared).__name__}. Return a Shadow, or what budget, exclusive or capacity "
        "give, alone or in a list."
    )
