"""The designs on the built-in tasks, the executor's cost, and what repaired labels teach. Times are CPU seconds.

python benchmarks/policies.py tasks [--seconds 3] [--seeds 3] [--designs parallel executor]
python benchmarks/policies.py executor
python benchmarks/policies.py labels
"""

import argparse
import statistics
import tempfile
import time
from contextlib import contextmanager
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np
import torch
from policies_envs import Idle

from heurika.analysis.intervals import estimate
from heurika.learning.device import choose_device
from heurika.policies import (
    ImitationSettings,
    Policy,
    PPOSettings,
    budget,
    evaluate,
    imitate,
    improve,
    make_environment,
)
from heurika.policies.designs.joint import refusal
from heurika.policies.environment import checked_reset
from heurika.policies.evaluation import settle
from heurika.policies.rollouts import Collector
from heurika.policies.settings import DESIGNS, NUM_ENVS
from heurika.policies.tasks import TASKS, Docks
from heurika.policies.turn import Turn
from heurika.store.database import Store


@contextmanager
def new_policy(env, design, seed):
    """With the keywords that training needs."""
    torch.manual_seed(seed)
    with tempfile.TemporaryDirectory() as folder, Store(Path(folder)) as store:
        run = store.add_run(None, setup={}, params={})
        yield (
            Policy(env.spec, design, spaces=getattr(env, "spaces", None)),
            {"store": store, "run": run, "seed": seed},
        )


def trained(env, design, settings, seed=0):
    with new_policy(env, design, seed) as (policy, place):
        return policy, improve(policy, env, settings, clock=time.process_time, **place)


def shares(values):
    mean, low, high, _ = estimate(values)
    return f"{mean:.1%} ± {(high - low) / 2:.1%} (least {min(values):.1%})"


def tasks(options):
    for name, task in TASKS.items():
        env = task(NUM_ENVS)
        for design in options.designs:
            if design == "joint" and refusal(env.spec):
                continue
            rewards = []
            for seed in range(options.seeds):
                policy, _ = trained(env, design, PPOSettings(time=options.seconds), seed)
                rewards.append(settle(policy, task(1000)).reward / task.optimum)
            print(f"{name:8}{design:16}{shares(rewards)} of the optimum", flush=True)


class Spending(Idle):
    """The purse covers half of what random choices would cost."""

    def __init__(self, slots, choices):
        super().__init__(slots, choices)
        self.prices, self.money = np.arange(choices), slots * choices // 4

    def shadow(self):
        return budget(self.prices, self.money)


def executor(options):
    """Its cost includes asking each environment for its shadow state. The parts take turns, against drift."""

    def seconds(work, times):
        began = time.process_time()
        for _ in range(times):
            work()
        return (time.process_time() - began) / times

    def check(env, observation, intents):
        Turn.of(env, observation).execute(intents)

    sources = {"8 of 8": partial(Spending, 8, 8), "35 of 20": partial(Spending, 35, 20), "docks": "docks"}
    for name, source in sources.items():
        env, rows = make_environment(source, NUM_ENVS), []
        for _ in range(5):
            policy, effort = trained(env, "executor", PPOSettings(steps=4096, target_kl=1e9))
            observation = checked_reset(env, 0)
            intents = policy.act(observation, Turn.of(env, observation), greedy=False).intents
            own = seconds(partial(check, env, observation, intents), 500)
            playing = seconds(partial(Collector(env, 0).collect, policy, PPOSettings(), 32), 2) / 32
            rows.append((own / NUM_ENVS, own / (NUM_ENVS * effort.seconds / effort.steps), own / playing))
        own, of_training, of_playing = map(statistics.median, zip(*rows, strict=True))
        print(
            f"{name:9}{1e6 * own:.1f} µs: {of_training:.1%} of a training step, {of_playing:.1%} without the update"
        )


def labels(options):
    """Clones the teacher of `docks`, which never waits on purpose. A share of its orders may name no real dock."""
    env, wide, random = Docks(NUM_ENVS), Docks(2000), np.random.default_rng(0)

    def teacher(slips):
        return np.where(random.random((NUM_ENVS, Docks.SHIPS)) < slips, 99, env.teacher())

    for slips, learn_repairs in product((0, 0.5), (False, True)):
        settings, rewards, waits = ImitationSettings(fit_steps=300, learn_repairs=learn_repairs), [], []
        for seed in range(options.seeds):
            with new_policy(env, "executor", seed) as (policy, place):
                imitate(policy, env, settings, teacher=partial(teacher, slips), **place)
            observation = checked_reset(wide, 0)
            waits.append((policy.act(observation, Turn.of(wide, observation)).intents == 0).mean())
            rewards.append(evaluate(policy, wide).reward)
        print(
            f"{slips:.0%} slips, {learn_repairs=}: reward {shares(rewards)}, intents to wait {np.mean(waits):.1%}"
        )


if __name__ == "__main__":
    measures = {own.__name__: own for own in (tasks, executor, labels)}
    parser = argparse.ArgumentParser()
    parser.add_argument("measure", choices=measures)
    parser.add_argument("--designs", nargs="+", default=DESIGNS, choices=DESIGNS)
    parser.add_argument("--seconds", type=float, default=3)
    parser.add_argument("--seeds", type=int, default=3)
    arguments = parser.parse_args()
    choose_device("cpu", threads=1)
    measures[arguments.measure](arguments)
