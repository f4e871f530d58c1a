"""What the exported agents bank in Kaggle's own environment against `starter`, and how long a step takes them.

    python benchmarks/farm_agents.py [--seeds 20] [--weights FILE]

Each file is loaded as Kaggle loads it, and takes each seat in half the games. The games run on the official
interpreter, without the framework's copy of the state at each step, which would take most of the time. The
first is played again through `env.run`, and must end the same. No tuning or training saw these seeds.
"""

import argparse
import json
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from kaggle_environments import make
from kaggle_environments.agent import get_last_callable
from kaggle_environments.envs.kaggriculture.kaggriculture import starter_agent

import heurika
from heurika.analysis.intervals import estimate
from heurika.contests.farm.rules import STEPS

FIRST_SEED = 2_100_000_000
TARGETS = {"scripted": 60_000, "learnt": 20_000}
STEP_LIMIT = 0.1


def play(agent: Callable, seed: int, seconds: list[float]) -> tuple[float, float]:
    """The agent's money and the starter's."""
    env, seat = make("kaggriculture", {"seed": seed}), seed % 2
    own, other = env.state[seat], env.state[1 - seat]
    for now in range(STEPS):
        env.state[0].observation.step = now
        seen, began = json.loads(json.dumps(own.observation)), time.thread_time()
        own.action = agent(seen)
        seconds.append(time.thread_time() - began)
        other.action = starter_agent(other.observation)
        env.interpreter(env.state, env)
    return own.reward, other.reward


def measure(file: Path, games: int) -> tuple[float, float]:
    began = time.thread_time()
    agent = get_last_callable(file.read_text(encoding="utf-8"))
    loading, seconds = time.thread_time() - began, []
    banked, rivals = zip(*(play(agent, FIRST_SEED + game, seconds) for game in range(games)), strict=True)
    env = make("kaggriculture", {"seed": FIRST_SEED})
    env.run([str(file), "starter"])
    assert env.state[0].reward == banked[0], "the framework's game ended otherwise"
    mean, low, high, _ = estimate(banked)
    print(
        f"{file.stem:9} banks {mean:,.0f} ({low:,.0f} to {high:,.0f}), at least {min(banked):,.0f}; "
        f"starter {np.mean(rivals):,.0f}; a step {1e3 * np.mean(seconds):.1f} ms, at most {1e3 * max(seconds):.0f}; "
        f"loading {1e3 * loading:.0f} ms; {file.stat().st_size / 1000:,.0f} kB"
    )
    return mean, max(seconds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--solver", choices=TARGETS, action="append")
    parser.add_argument("--weights", default="")
    arguments, missed = parser.parse_args(), []
    with tempfile.TemporaryDirectory() as folder:
        for solver in arguments.solver or TARGETS:
            file, params = (
                Path(folder, f"{solver}.py"),
                {"weights": arguments.weights} if solver == "learnt" else {},
            )
            heurika.export_solver(file, contest="farm", solver=solver, params=params, folder=folder)
            banked, slowest = measure(file, arguments.seeds)
            if banked < TARGETS[solver] or slowest > STEP_LIMIT:
                missed.append(solver)
    if missed:
        raise SystemExit(f"Missed a target: {', '.join(missed)}.")


if __name__ == "__main__":
    main()
