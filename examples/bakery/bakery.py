"""Four shops order trays of bread each morning. They share one purse, and what is not sold goes stale."""

import gymnasium as gym
import numpy as np

from heurika.policies import budget

SHOPS, TRAYS, DAYS = 4, np.arange(5), 10
SALE_PRICE = 4


class Bakery(gym.Env):
    action_space = gym.spaces.MultiDiscrete([len(TRAYS)] * SHOPS)
    observation_space = gym.spaces.Box(0, 20, (2 * SHOPS + 1,))

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.day = 0
        return self._new_day(), {}

    def shadow(self):
        """What the slots share: each shop's choices have their prices, and there is only so much money."""
        return budget(self.prices[:, None] * TRAYS, self.money)

    def step(self, action):
        cost = self.prices @ action
        profit = SALE_PRICE * np.minimum(action, self.demand).sum() - cost if cost <= self.money else 0
        self.day += 1
        return self._new_day(), float(profit), self.day == DAYS, False, {}

    def _new_day(self):
        self.demand = self.np_random.integers(len(TRAYS), size=SHOPS)
        self.prices = self.np_random.integers(1, SALE_PRICE, size=SHOPS)
        self.money = self.np_random.integers(4, 13)
        return np.array([*self.demand, *self.prices, self.money], np.float32)


def order_the_demand(observation, env):
    """A teacher that never looks in the purse."""
    return env.demand
