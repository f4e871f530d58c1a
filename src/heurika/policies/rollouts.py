"""Plays a policy for a stretch, and works out each step's advantage."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from heurika.policies.designs.base import Draw
from heurika.policies.environment import Environment, Observation, checked_reset, checked_step
from heurika.policies.policy import Policy
from heurika.policies.settings import PPOSettings
from heurika.policies.spec import Bools, Floats
from heurika.policies.tables import joined, rows_of


class Experience(NamedTuple):
    """A row for each step."""

    seen: Observation
    draw: Draw
    log_probs: Tensor  # [step, term]
    actions: Tensor  # [step, slot]
    corrected: Tensor  # [step, slot]
    advantages: Tensor
    returns: Tensor


class Collector:
    def __init__(self, env: Environment, seed: int) -> None:
        self.env, self.observation = env, checked_reset(env, seed)
        self.finished: list[float] = []  # the rewards of whole episodes, until a reader clears it
        self._earned = np.zeros(env.num_envs)

    def collect(self, policy: Policy, settings: PPOSettings, horizon: int) -> Experience | None:
        """None if the environment ignored every action."""
        shape, moments = (horizon, self.env.num_envs), []
        rewards, values = np.empty(shape), np.empty((horizon + 1, shape[1]))
        has_ended, ignored = np.empty(shape, bool), np.empty(shape, bool)
        with torch.inference_mode():
            for now in range(horizon):
                seen = policy.tensors(self.observation)
                encoded = policy.encode(seen)
                sample = policy.design.sample(encoded, policy.turn(self.env, self.observation))
                values[now] = policy.values(encoded).cpu().numpy()
                step = checked_step(self.env, sample.actions)
                rewards[now], has_ended[now], ignored[now] = (
                    step.rewards,
                    step.terminated | step.truncated,
                    step.ignored,
                )
                if (
                    step.final is not None
                ):  # a truncated episode would have gone on, so its future still counts
                    rewards[now, step.truncated] += settings.gamma * _values(policy, step.final)
                self._tally(step.rewards, has_ended[now])
                self.observation = step.observation
                moments.append((seen, sample.draw, sample.log_probs, sample.intents, sample.actions))
            values[horizon] = _values(policy, self.observation)
        gains = advantages(rewards, values, has_ended, settings.gamma, settings.gae_lambda)
        observations, draws, log_probs, intents, actions = zip(*moments, strict=True)
        intended, taken = np.vstack(intents), np.vstack(actions)
        arrays = (
            taken,
            intended != taken,
            gains.ravel().astype("f"),
            (gains + values[:-1]).ravel().astype("f"),
        )
        tensors = (torch.from_numpy(array).to(policy.device) for array in arrays)
        experience = Experience(joined(observations), joined(draws), torch.cat(log_probs), *tensors)
        if ignored.all():
            return None
        return (
            rows_of(experience, torch.from_numpy(np.flatnonzero(~ignored))) if ignored.any() else experience
        )

    def _tally(self, rewards: Floats, has_ended: Bools) -> None:
        self._earned += rewards
        self.finished += self._earned[has_ended].tolist()
        self._earned[has_ended] = 0


def advantages(rewards: Floats, values: Floats, has_ended: Bools, gamma: float, decay: float) -> Floats:
    """Generalised advantage estimates, as [step, env]. `values` has a further row for the state after the last."""
    discounts = gamma * ~has_ended
    gains: Floats = rewards + discounts * values[1:] - values[:-1]
    for now in range(len(gains) - 2, -1, -1):
        gains[now] += decay * discounts[now] * gains[now + 1]
    return gains


def _values(policy: Policy, observation: Observation) -> Floats:
    return policy.values(policy.encode(policy.tensors(observation))).cpu().numpy()
