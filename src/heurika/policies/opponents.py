"""Self-play against a pool of earlier versions, so that a policy does not learn to beat only its latest self."""

from collections import deque
from copy import deepcopy
from typing import Any

import numpy as np

from heurika.policies.policy import Policy


class Pool:
    """Give it to `improve` as `after_update`. The environment needs a method `set_opponent(policy)`.

    After each update the opponent is drawn anew, from the starting policy and the latest `size` of the copies
    that are frozen `every` updates. A resumed training starts a new pool.
    """

    def __init__(self, policy: Policy, env: Any, *, every: int = 2, size: int = 8, seed: int = 0) -> None:
        self._policy, self._env, self._every, self._seed = policy, env, every, seed
        self._first, self._later = self._frozen(), deque[Policy](maxlen=size)
        env.set_opponent(self._first)

    def __call__(self, updates: int) -> None:
        if updates % self._every == 0:
            self._later.append(self._frozen())
        versions = [self._first, *self._later]
        self._env.set_opponent(versions[np.random.default_rng([self._seed, updates]).integers(len(versions))])

    def _frozen(self) -> Policy:
        return deepcopy(self._policy).requires_grad_(False)
