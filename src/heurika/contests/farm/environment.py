"""The game as a batched environment for `heurika train`."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from heurika.contests.farm.batch import Script, Seat
from heurika.contests.farm.learnt.features import FEATURES, TILE_FEATURES, observe_all
from heurika.contests.farm.orders import MARKET_CHOICES, SLOTS, UNIT_CHOICES, UNIT_SLOTS, fill_all_masks
from heurika.contests.farm.rules import BASE, COST, ITEMS, PASS, PRODUCTS, STEPS, TILES
from heurika.contests.farm.shadow import SHADOW, execute_all, narrow_all
from heurika.contests.farm.simulator.games import new_games, no_actions, step
from heurika.contests.farm.state import Array
from heurika.policies.environment import Observation, Step
from heurika.policies.shadow import Shadow
from heurika.policies.spec import Slot, Spec

SPEC = Spec(
    [
        *(
            Slot(UNIT_CHOICES, name=f"hand {unit}" if unit else "farmer", kind="unit")
            for unit in range(UNIT_SLOTS)
        ),
        *(
            Slot(MARKET_CHOICES, name=name.lower(), kind="market", group="market")
            for name in (*ITEMS[:PRODUCTS], "LAND")
        ),
    ],
    features=FEATURES,
    entities=TILES,
    entity_features=TILE_FEATURES,
)

# The shares of its price, up to the base price, that a unit of stock and one yet to grow count for in the reward.
STOCK_WORTH, CROP_WORTH = 0.9, 0.5


class _Rows(NamedTuple):
    shadows: Array  # as plain numbers, which NumPy copies much faster than records
    games: Array  # the game of each


class FarmShadow(Shadow):
    def __init__(self, view: "View") -> None:
        super().__init__(_Rows(view.shadows()[:, None].view(np.int64), view.rows))
        self._view = view

    def _arguments(self) -> tuple[Array, Array, Array, int]:
        return self.state.shadows.view(SHADOW)[:, 0], self._view.games, self.state.games, self._view.seat

    def allowed(self, slot: int) -> Array:
        allowed = self._view.masks[self.state.games, slot]
        narrow_all(*self._arguments(), slot, allowed)
        return allowed

    def apply(self, slot: int, choices: Array) -> None:
        alone = np.zeros((len(choices), SLOTS), np.int64)
        alone[:, slot] = choices.clip(PASS)
        execute_all(*self._arguments(), alone)

    def execute(self, intents: Array, masks: Array, active: Array, fallbacks: Array) -> Array:
        choices = _legal(intents, masks) * active
        execute_all(*self._arguments(), choices)
        return choices


def _legal(intents: Array, masks: Array) -> Array:
    """What the masks forbid becomes a pass."""
    inside = intents.clip(0, UNIT_CHOICES - 1)
    is_legal = np.take_along_axis(masks, inside[..., None], 2)[..., 0] & (inside == intents)
    return np.where(is_legal, intents, PASS).astype(np.int64)


class View(Seat):
    """A seat as a policy meets it."""

    spec = SPEC

    def __init__(self, games: Array, seat: int) -> None:
        super().__init__(games, seat)
        self.num_envs = len(games)
        self.masks = np.empty((len(games), *SPEC.shape), bool)
        self._features = np.empty((len(games), FEATURES), np.int16)
        self._tiles = np.empty((len(games), TILES, TILE_FEATURES), np.uint8)

    def observe(self) -> Observation:
        self.survey()
        observe_all(self.games, self.seat, self.outlooks, self._features, self._tiles)
        fill_all_masks(self.games, self.seat, self.masks)
        units, slots = self.games["farms"]["stock"]["units"][:, self.seat, None], np.arange(SLOTS)
        active = (slots < units) | (slots >= UNIT_SLOTS)
        return Observation(self._features, self._tiles, None, self.masks, active)

    def shadow(self) -> FarmShadow:
        return FarmShadow(self)

    def worth(self) -> Array:
        """The money, and until the end a rough value of goods and crops. For a seat that has been surveyed."""
        outlooks, stock = self.outlooks, self.games["farms"]["stock"][:, self.seat]
        held = (stock["shed"] + outlooks["carried"])[:, :PRODUCTS]
        goods = STOCK_WORTH * held + CROP_WORTH * outlooks["coming"][:, self.seat]
        unsold = (goods * np.minimum(outlooks["prices"], BASE)).sum(axis=1) + outlooks["waiting"] @ COST
        return stock["money"] + unsold * (self.games["step"] < STEPS)


Opponent = Callable[[Observation, View], Array]
"""A `Policy` is one."""


class Farms:
    """The learner has the first seat. In the first half of the games its rival plays, and in the rest it passes.

    The rival is the scripted player until `set_opponent` names another. A reward is the change in the farm's
    worth, in which goods and crops count until the end. So a game's rewards add up to its final money.
    """

    spec = SPEC

    def __init__(self, num_envs: int) -> None:
        self.num_envs, self.games, self._actions = num_envs, new_games(range(num_envs)), no_actions(num_envs)
        self._own, self._rival = View(self.games, 0), View(self.games[: num_envs // 2], 1)
        self._script = Script()
        self._opponent: Opponent | None = None

    def reset(self, seed: int) -> Observation:
        self.games[:] = new_games(range(seed, seed + self.num_envs))
        self._worth = np.zeros(self.num_envs)
        return self._own.observe()

    def step(self, actions: Array) -> Step:
        self._own.order(_legal(actions, self._own.masks), self._actions)
        if self._opponent is None or not self._rival.num_envs:
            self._script.play(self._rival, self._actions)
        else:
            self._rival.order(self._opponent(self._rival.observe(), self._rival), self._actions)
        step(self.games, self._actions)
        observation, before = self._own.observe(), self._worth
        self._worth, is_over = self._own.worth(), self.games["step"] == STEPS
        rewards = self._worth - before
        if is_over.all():
            observation = self.reset(int(self.games["seed"][-1]) + 1)
        return Step(observation, rewards, is_over)

    def shadow(self) -> FarmShadow:
        return self._own.shadow()

    def teacher(self) -> Array:
        return self._script.intents(self._own)

    def set_opponent(self, opponent: Opponent) -> None:
        self._opponent = opponent
