"""The executor's corrections by slot, and `executor` beside `partial` after the same CPU time.

    python benchmarks/farm_designs.py corrections [--weights FILE]
    python benchmarks/farm_designs.py compare [--seconds 30] [--seeds 3]

To compare, each design imitates the scripted player from nothing for two rounds, the second on its own states.
Whatever time a round's labelling leaves goes to gradient steps, whose cost is measured first. The money is the mean
of unseen games, half against the scripted player and half against a rival that passes.
"""

import argparse
import tempfile
import time
from copy import deepcopy
from pathlib import Path

import numpy as np

from heurika.analysis.intervals import estimate
from heurika.contests.farm.environment import SPEC, Farms
from heurika.contests.farm.learnt.cloning import ARCHITECTURE
from heurika.contests.farm.learnt.weights import load_policy
from heurika.contests.farm.rules import STEPS
from heurika.learning.device import choose_device, seed_torch
from heurika.policies import ImitationSettings, Policy, evaluate
from heurika.policies.demonstrations import Demonstrations, demonstrate
from heurika.policies.imitation import clone
from heurika.policies.tables import joined, rows_of
from heurika.store.database import Store

LABELLED_GAMES, TEST_GAMES = 12, 24
ROUNDS, PROBE_STEPS = 2, 30


def corrections(weights: str) -> None:
    policy = load_policy(weights)
    greedy, sampled = (
        evaluate(policy, Farms(TEST_GAMES), episodes=TEST_GAMES, greedy=own) for own in (True, False)
    )
    print(f"{'slot':12} likeliest  sampled")
    rows = zip(SPEC.names, greedy.corrections, sampled.corrections, strict=True)
    totals = [("all slots", greedy.correction_rate, sampled.correction_rate)]
    for name, *rates in [*rows, *totals, ("steps", greedy.invalid_rate, sampled.invalid_rate)]:
        print(f"{name:12} {rates[0]:9.2%} {rates[1]:8.2%}")
    print(f"{'money':12} {greedy.reward:9,.0f} {sampled.reward:8,.0f}")


def fitted(policy: Policy, shown: Demonstrations, steps: int, store: Store) -> float:
    """The CPU seconds that it took."""
    began, run = time.thread_time(), store.add_run(None, setup={}, params={})
    clone(policy, shown, ImitationSettings(fit_steps=steps, fit_batch=64), store=store, run=run)
    return time.thread_time() - began


def trained(design: str, seed: int, seconds: float, store: Store) -> tuple[Policy, float, int]:
    """The policy, its CPU seconds and its gradient steps."""
    seed_torch(seed)
    policy, env, rounds = Policy(SPEC, design, ARCHITECTURE), Farms(LABELLED_GAMES), []
    spent, steps, step_cost = 0.0, 0, None
    for number in range(ROUNDS):
        began, options = (
            time.thread_time(),
            {"seed": 1000 * seed + 100 * number, "teacher_share": float(not number)},
        )
        rounds.append(demonstrate(policy, env, env.teacher, LABELLED_GAMES * STEPS, gamma=0.997, **options))
        spent, shown = spent + time.thread_time() - began, joined(rounds)
        if step_cost is None:
            few = rows_of(shown, slice(None, None, 40))
            step_cost = fitted(deepcopy(policy), few, PROBE_STEPS, store) / PROBE_STEPS
        own_steps = max(1, round((seconds * (number + 1) / ROUNDS - spent) / step_cost))
        took = fitted(policy, shown, own_steps, store)
        spent, steps, step_cost = spent + took, steps + own_steps, took / own_steps
    return policy, spent, steps


def compare(seconds: float, seeds: int) -> None:
    evaluate(load_policy(), Farms(2), episodes=2)  # loads the kernels off the clock
    money: dict[str, list[float]] = {"executor": [], "partial": []}
    with tempfile.TemporaryDirectory() as folder, Store(Path(folder)) as store:
        for seed in range(seeds):
            for design, own in money.items():
                policy, spent, steps = trained(design, seed, seconds, store)
                began = time.thread_time()
                result = evaluate(policy, Farms(TEST_GAMES), episodes=TEST_GAMES, greedy=True)
                rate = TEST_GAMES * STEPS / (time.thread_time() - began)
                own.append(result.reward)
                print(
                    f"{design:9} seed {seed}: {spent:.0f} s, {steps} gradient steps, money {result.reward:,.0f}, "
                    f"corrected {result.correction_rate:.2%}, steps with a correction {result.invalid_rate:.1%}, "
                    f"{rate:,.0f} steps/s in play",
                    flush=True,
                )
    for name, values in (
        *money.items(),
        ("partial less executor", np.subtract(money["partial"], money["executor"])),
    ):
        mean, low, high, _ = estimate(list(values))
        print(f"{name}: {mean:,.0f} ({low:,.0f} to {high:,.0f})")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("figure", choices=("corrections", "compare"))
    parser.add_argument("--weights", default="")
    parser.add_argument("--seconds", type=float, default=30)
    parser.add_argument("--seeds", type=int, default=3)
    arguments = parser.parse_args()
    choose_device("cpu", threads=1)
    if arguments.figure == "corrections":
        corrections(arguments.weights)
    else:
        compare(arguments.seconds, arguments.seeds)


if __name__ == "__main__":
    main()
