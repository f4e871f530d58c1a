"""Steps a CPU-second of the farm's simulator on one thread, beside Kaggle's own environment.

    python benchmarks/farm_simulator.py

A step is one turn of both players. All three play the same recorded games between two scripted players, so
farms are full and markets busy. Exits with 1 below 500,000 steps a second.
"""

import time

import numpy as np
from kaggle_environments import make

from heurika.contests.farm.batch import Script, Seat
from heurika.contests.farm.rules import STEPS
from heurika.contests.farm.simulator.games import money, new_games, no_actions, step
from heurika.contests.farm.wire import write_action

SEEDS = range(5000, 5064)
REPEATS = 15
TARGET = 500_000


def record() -> tuple[np.ndarray, list[list[dict]], np.ndarray]:
    """Each step's actions, the first game's as Kaggle takes them, and the final money."""
    games, script, spoken = new_games(SEEDS), Script(), []
    actions = np.stack([no_actions(len(SEEDS))] * STEPS)
    for now in actions:
        for seat in range(2):
            script.play(Seat(games, seat), now)
        spoken.append(
            [write_action(now[0, seat], games["farms"]["stock"]["units"][0, seat]) for seat in range(2)]
        )
        step(games, now)
    return actions, spoken, money(games)


def our_rate(actions: np.ndarray, expected: np.ndarray, *, fresh: bool = False) -> float:
    """With `fresh`, a step's actions have just been written, as by a player. Otherwise they come from memory."""
    games, seconds = new_games(SEEDS[: len(expected)]), 0.0
    for recorded in actions[:, : len(games)]:
        now, began = recorded.copy() if fresh else recorded, time.thread_time()
        step(games, now)
        seconds += time.thread_time() - began
    assert (money(games) == expected).all()
    return len(games) * STEPS / seconds


def official_rate(spoken: list[list[dict]], expected: np.ndarray, *, bare: bool) -> float:
    env = make("kaggriculture", {"seed": SEEDS[0]})
    began = time.thread_time()
    for now, actions in enumerate(spoken):
        if bare:
            env.state[0].observation.step = now
            env.state[0].action, env.state[1].action = actions
            env.interpreter(env.state, env)
        else:
            env.step(actions)
    seconds = time.thread_time() - began
    assert [own.reward for own in env.state] == expected.tolist()
    return STEPS / seconds


def main() -> None:
    actions, spoken, final = record()
    rates = {
        "env.step": official_rate(spoken, final[0], bare=False),
        "its bare interpreter": official_rate(spoken, final[0], bare=True),
        "heurika, 1 game": np.median([our_rate(actions, final[:1]) for _ in range(REPEATS)]),
        f"heurika, {len(SEEDS)} games": np.median([our_rate(actions, final) for _ in range(REPEATS)]),
        "the same, fresh actions": np.median([our_rate(actions, final, fresh=True) for _ in range(REPEATS)]),
    }
    for name, rate in rates.items():
        print(f"{name:24} {rate:12,.0f} steps/s {rate / rates['env.step']:8,.0f} x")
    if max(rates.values()) < TARGET:
        raise SystemExit("Missed the target.")


if __name__ == "__main__":
    main()
