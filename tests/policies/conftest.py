import numpy as np
import pytest
import torch

from heurika.policies import Architecture, Observation, Policy, Shadow, Slot, Spec, Step, budget
from heurika.policies.environment import checked_reset
from heurika.policies.turn import Turn
from heurika.store.database import Store


class Shop:
    """Three buyers of unequal choice share 3 coins. Choice c costs c, and one is masked. Every state is the same."""

    SLOTS = (
        Slot(3, kind="buyer", entity=0, points_at=(-1, 1, 2)),
        Slot(2, kind="buyer", entity=1, group="pair"),
        Slot(4, group="pair"),
    )
    spec = Spec(SLOTS, features=2, entities=3, entity_features=2)

    def __init__(self, num_envs, *, active=(True, True, True)):
        self.num_envs, self.active = num_envs, active

    def reset(self, seed):
        masks = self.spec.exists.copy()
        masks[2, 1] = False
        parts = ([0.5, -1], [[1, 0], [0, 1], [2, 2]], [True, True, False], masks, self.active)
        return Observation(*(np.repeat([part], self.num_envs, 0) for part in parts))

    def shadow(self):
        return budget([0, 1, 2, 3], 3)

    def step(self, actions):
        return Step(self.reset(0), self.rewards(actions), np.ones(self.num_envs, bool))

    @staticmethod
    def rewards(actions):
        return actions @ [1.0, -2.0, 1.5] + 3.0 * (actions[:, 0] == actions[:, 1])


class Purse(Shadow):
    """The naive twin of `budget([0, 1, 2, 3], money)`."""

    def allowed(self, slot):
        return np.arange(4) <= self.state[:, None]

    def apply(self, slot, choices):
        self.state -= np.maximum(choices, 0)


class Scene:
    """A policy with random weights, in front of copies of the shop."""

    def __init__(self, design, count=1, *, encoder="mlp", active=(True, True, True), **architecture):
        torch.manual_seed(0)
        self.policy = Policy(
            Shop.spec, design, Architecture(encoder=encoder, width=8, heads=2, **architecture)
        )
        self.design, self.active = self.policy.design, active
        for weights in self.policy.parameters():
            torch.nn.init.normal_(weights, std=0.35)
        self.widen(count)

    def widen(self, count):
        self.env = Shop(count, active=self.active)
        self.observation = checked_reset(self.env, 0)
        self.turn, self.seen = Turn.of(self.env, self.observation), self.policy.tensors(self.observation)
        return self

    def encoded(self):
        return self.policy.encode(self.seen)

    def sample(self, **options):
        with torch.no_grad():
            return self.design.sample(self.encoded(), self.turn, **options)


@pytest.fixture
def shop():
    return Shop


@pytest.fixture
def purse():
    return Purse


@pytest.fixture
def scene():
    return Scene


@pytest.fixture
def place(tmp_path):
    """The store and a run, as `improve` and `imitate` take them."""
    with Store(tmp_path / ".heurika") as store:
        yield {"store": store, "run": store.add_run("test", setup={}, params={})}


@pytest.fixture(autouse=True)
def one_thread():
    torch.set_num_threads(1)
