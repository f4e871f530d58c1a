"""Three small tasks, one for each way in which slots depend on each other. Each knows its optimum."""

import numpy as np

from heurika.policies.environment import Observation, Step
from heurika.policies.limits import Limit, exclusive
from heurika.policies.spec import Ints, Slot, Spec


class Signal:
    """Shared information. All operators see one of 60 signals, and each must give its remainder by their own size.

    Some are off duty. The reward is the share of the others who are right.
    """

    spec = Spec([Slot(size, name=f"modulo {size}") for size in (3, 4, 5, 6)], features=60)
    optimum = 1.0

    def __init__(self, num_envs: int) -> None:
        self.num_envs = num_envs

    def reset(self, seed: int) -> Observation:
        self.random = np.random.default_rng(seed)
        return self._deal()

    def step(self, actions: Ints) -> Step:
        rewards = ((actions == self.teacher()) & self.on_duty).sum(1) / self.on_duty.sum(1)
        return Step(self._deal(), rewards, np.ones(self.num_envs, bool))

    def teacher(self) -> Ints:
        return self.signals[:, None] % self.spec.sizes

    def _deal(self) -> Observation:
        self.signals = self.random.integers(self.spec.features, size=self.num_envs)
        self.on_duty = self.random.random((self.num_envs, len(self.spec.slots))) < [1, 0.75, 0.75, 0.75]
        return Observation(np.eye(self.spec.features)[self.signals], active=self.on_duty)


class Docks:
    """Feasibility. Each of 8 ships has cargo for one of 4 docks, and sails to a dock or waits.

    The reward is the share of the wanted docks that get their cargo, or nothing if two ships meet at a dock.
    """

    SHIPS, DOCKS = 8, 4
    spec = Spec([Slot(5, name=f"ship {ship}") for ship in range(SHIPS)], features=SHIPS * DOCKS)
    optimum = 1.0

    def __init__(self, num_envs: int) -> None:
        self.num_envs = num_envs

    def reset(self, seed: int) -> Observation:
        self.random = np.random.default_rng(seed)
        return self._deal()

    def shadow(self) -> Limit:
        return exclusive(np.arange(-1, self.DOCKS))  # choice 0 is to wait

    def step(self, actions: Ints) -> Step:
        arrivals = actions[..., None] == 1 + np.arange(self.DOCKS)
        is_calm = arrivals.sum(1).max(1) <= 1
        rewards = is_calm * (arrivals & self.cargo).sum((1, 2)) / self.cargo.any(1).sum(1)
        return Step(self._deal(), rewards, np.ones(self.num_envs, bool))

    def teacher(self) -> Ints:
        """Every ship asks for its own dock, and leaves the rest to the executor."""
        return 1 + self.cargo.argmax(2)  # type: ignore[no-any-return]

    def _deal(self) -> Observation:
        wanted = self.random.integers(self.DOCKS, size=(self.num_envs, self.SHIPS, 1))
        self.cargo = wanted == np.arange(self.DOCKS)
        return Observation(self.cargo.reshape(self.num_envs, -1))


class Raid:
    """Strategy. Each night, 3 thieves each go to one of 4 vaults. It opens only if all are there.

    A guard waits wherever they all met the night before, and they do not remember where that was. So they must
    agree and yet be unpredictable, which slots that are sampled independently cannot do. If they meet at vault v
    with chance m[v], a night after the first yields the sum of m[v] (1 - m[v]), which is greatest at m[v] = 1/4.
    """

    NIGHTS, VAULTS = 21, 4
    spec = Spec([Slot(4, name=f"thief {thief}") for thief in range(3)], features=1)
    optimum = 1 + (NIGHTS - 1) * (1 - 1 / VAULTS)

    def __init__(self, num_envs: int) -> None:
        self.num_envs = num_envs
        self.dark = Observation(np.zeros((num_envs, 1)))

    def reset(self, seed: int) -> Observation:
        self.night, self.guarded = 0, np.full(self.num_envs, -1)
        return self.dark

    def step(self, actions: Ints) -> Step:
        met = np.where((actions == actions[:, :1]).all(1), actions[:, 0], -1)
        rewards = (met >= 0) & (met != self.guarded)
        self.night, self.guarded = self.night + 1, met
        is_over = np.full(self.num_envs, self.night == self.NIGHTS)
        return Step(self.reset(0) if is_over.all() else self.dark, rewards.astype(float), is_over)


TASKS = {"signal": Signal, "docks": Docks, "raid": Raid}
