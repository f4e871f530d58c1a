"""The contest program: `python -m heurika.contests.scheduling.solve SOLVER < input > answer`.

With `--compile` in place of a solver it fills Numba's cache, and reads nothing.
"""

import math
import sys
import time
from typing import Any

from heurika.clock import time_limit
from heurika.contests import startup
from heurika.contests.params import from_environment
from heurika.contests.scheduling import CONTEST, greedy
from heurika.contests.scheduling.rules import TYPES, Instance, Schedule, read_input, score, write_schedule
from heurika.errors import HeurikaError

SOLVERS = ("beam", "anneal", "greedy")  # `neural` needs PyTorch, and has a program of its own
TIME_SHARE = 0.92  # of the limit; the rest is for printing, exiting and a busy machine
BOUND_SHARE = 0.15  # of the time left, at most, where the bound is asked for

USUAL_LIMITS = (0, 10**18)
LIMITS = {
    "beam_passes": (1, 1000),
    "beam_cold": (50, 10_000),
    "beam_hot": (50, 10_000),
    "beam_width": (0, 1_000_000),
    "anneal_hot": (1, 10**9),
    "anneal_cold": (1, 10**9),
    "anneal_reach": (1, 365),
    "anneal_flow_every": (1, 10**18),
}


def read_params(solver: str) -> dict[str, Any]:
    return from_environment(CONTEST.solvers[solver], LIMITS, USUAL_LIMITS)


def beam(instance: Instance, deadline: float, *, bound: int, **params: Any) -> Schedule:
    from heurika.contests.scheduling import splice

    if bound:
        from heurika.contests.scheduling.bound import upper_bound

        now = time.monotonic()
        total = upper_bound(instance, now + BOUND_SHARE * (deadline - now))
        print(f"bound = {score(total)}", file=sys.stderr)
    return splice.solve(instance, deadline, **params)


def anneal(instance: Instance, deadline: float, **params: Any) -> Schedule:
    from heurika.contests.scheduling import anneal

    return anneal.solve(instance, deadline, **params)


def rehearse(solver: str) -> None:
    """Call every kernel of a solver's search, with next to no work."""
    instance = Instance([1] * TYPES, [[0] * TYPES] * 2)
    if solver == "beam":
        beam(instance, math.inf, bound=0, passes=1, cold=500, hot=500, sweeps=1, min_chance=0, width=1)
    else:
        anneal(instance, math.inf, hot=1, cold=1, reach=1, flow_every=1, iterations=1, seed=0)


def compile_all() -> None:
    from heurika.contests.scheduling.bound import upper_bound

    rehearse("beam")
    rehearse("anneal")
    upper_bound(Instance([1] * TYPES, [[0] * TYPES]), deadline=0)


def answer(solver: str, text: str) -> Schedule:
    params = read_params(solver)
    instance = read_input(text)
    if solver == "greedy":
        return greedy.solve(instance, **params)
    start = startup.load_kernels(lambda: rehearse(solver), compile_all)
    deadline = start + TIME_SHARE * time_limit(CONTEST.problem.time_limit or math.inf)
    return (beam if solver == "beam" else anneal)(instance, deadline, **params)


def main(arguments: list[str]) -> None:
    match arguments:
        case ["--compile"]:
            compile_all()
        case [solver] if solver in SOLVERS:
            text = sys.stdin.buffer.read().decode(errors="replace")
            sys.stdout.write(write_schedule(answer(solver, text)))
        case _:
            raise HeurikaError(f"Give one argument: {', '.join(SOLVERS)} or --compile.")


if __name__ == "__main__":
    startup.run_program(main)
