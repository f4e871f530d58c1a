"""Plays whole episodes on seeds that training never saw, and watches how the slots get on."""

import math
import statistics
import time
from typing import Any

import numpy as np

from heurika.learning.device import seed_torch
from heurika.policies.designs.base import Sample
from heurika.policies.environment import Environment, Observation, checked_reset, checked_step
from heurika.policies.policy import Policy
from heurika.policies.records import Evaluation
from heurika.policies.settings import LONGEST_EPISODE
from heurika.policies.spec import Bools, Spec
from heurika.policies.turn import Turn
from heurika.progress import Progress

TEST_SEED, CHOICE_SEED = 2_000_000_000, 1_500_000_000  # training's seeds are below 2 ** 30
ENOUGH_STEPS, ENOUGH_EPISODES = 20_000, 2_000
_COLLISION_CHECKS = 50  # each costs a call of the shadow for every pair of slots


class _Conduct:
    """Counts what the executor makes of the intents."""

    def __init__(self, spec: Spec) -> None:
        slots = len(spec.slots)
        self.steps = self.invalid = self._clashes = 0
        self.active, self.corrected = np.zeros(slots, np.int64), np.zeros(slots, np.int64)
        self.collisions = np.zeros((slots, slots), np.int64)

    def watch(self, turn: Turn, sample: Sample, is_playing: Bools) -> None:
        self.steps += int(is_playing.sum())
        self.active += turn.active[is_playing].sum(0)
        if turn.shadow is None:
            return
        turn, intents = turn.take(np.flatnonzero(is_playing)), sample.intents[is_playing]
        actions = turn.execute(intents)
        if (is_corrected := actions != intents).any():
            self.invalid += int(is_corrected.any(1).sum())
            self.corrected += is_corrected.sum(0)
            self._clashes += 1
            if self._clashes <= _COLLISION_CHECKS or self._clashes % _COLLISION_CHECKS == 0:
                self.collisions += turn.collisions(intents, actions)


def evaluate(
    policy: Policy,
    env: Environment,
    *,
    episodes: int | None = None,
    steps: int = ENOUGH_STEPS,
    seed: int = TEST_SEED,
    greedy: bool | None = None,
    longest: int = LONGEST_EPISODE,
) -> Evaluation:
    """Each copy of the environment plays one episode a round, so that short episodes count no more than long ones.

    Without a number of `episodes`, rounds go on until there are `steps` or `ENOUGH_EPISODES`.
    """
    greedy = policy.greedy if greedy is None else greedy
    conduct, rewards, unfinished = _Conduct(env.spec), list[float](), 0
    most_steps, most_episodes = (steps, ENOUGH_EPISODES) if episodes is None else (math.inf, episodes)
    seed_torch(seed)
    with Progress("evaluating (steps)", None) as bar:
        while len(rewards) < most_episodes and conduct.steps < most_steps:
            observation = checked_reset(env, seed + len(rewards))
            earned, is_playing = (
                np.zeros(env.num_envs),
                np.arange(env.num_envs) < most_episodes - len(rewards),
            )
            players = int(is_playing.sum())
            for _ in range(longest):
                turn = Turn.of(env, observation)
                sample = policy.act(observation, turn, greedy=greedy)
                conduct.watch(turn, sample, is_playing)
                step = checked_step(env, sample.actions)
                earned += step.rewards * is_playing
                observation, is_playing = step.observation, is_playing & ~(step.terminated | step.truncated)
                bar.advance(env.num_envs)
                if not is_playing.any():
                    break
            rewards += earned[:players].tolist()
            unfinished += int(is_playing.sum())
    return Evaluation(
        statistics.fmean(rewards),
        len(rewards),
        unfinished,
        greedy,
        _latency_ms(policy, env, greedy),
        invalid_rate=conduct.invalid / conduct.steps,
        correction_rate=float(conduct.corrected.sum() / max(1, conduct.active.sum())),
        corrections=(conduct.corrected / conduct.active.clip(1)).tolist(),
        collisions=[
            [*pair, int(conduct.collisions[*pair])] for pair in np.argwhere(conduct.collisions).tolist()
        ],
    )


def settle(
    policy: Policy, env: Environment, sampled_reward: float | None = None, **options: Any
) -> Evaluation:
    """Sets `policy.greedy` to the manner that does better, and evaluates it. Some tasks are only won by chance moves.

    `sampled_reward` is what training last earned. If greedy play reaches it, there is no more to find out.
    Otherwise the choice is made on seeds of its own.
    """
    policy.greedy, greedy = True, evaluate(policy, env, greedy=True, **options)
    if sampled_reward is None or greedy.reward < sampled_reward:
        first, second = (
            evaluate(policy, env, seed=CHOICE_SEED, greedy=own, **options) for own in (True, False)
        )
        policy.greedy = first.reward >= second.reward
    return greedy if policy.greedy else evaluate(policy, env, **options)


def _latency_ms(policy: Policy, env: Environment, greedy: bool) -> float:
    observation, first, seconds = checked_reset(env, TEST_SEED), np.zeros(1, np.int64), []
    turn, alone = Turn.of(env, observation).take(first), Observation(*(part[first] for part in observation))
    for _ in range(15):
        began = time.perf_counter()
        policy.act(alone, turn, greedy=greedy)
        seconds.append(time.perf_counter() - began)
    return 1000 * statistics.median(seconds)
