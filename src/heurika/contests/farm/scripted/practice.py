"""The scripted player's games at the simulator's speed, as a contest for `heurika tune`."""

import numpy as np

from heurika.contests.farm.batch import Script, Seat
from heurika.contests.farm.rules import BASKET, HOURS, MOST_SHOPS, SHOPS, STEPS
from heurika.contests.farm.scripted.knobs import KNOBS
from heurika.contests.farm.simulator.games import money, new_games, no_actions, step
from heurika.problem import Contest, Problem, Solver, Value

GAMES = 6  # in a case
CONTESTED = 2  # of them, against the default parameters; in the rest the rival passes

PRACTICE = Contest(
    "farm-practice",
    Problem(objective="max", generator=(f"{__name__}:generate",)),
    solvers={"scripted": Solver(command=(f"{__name__}:mean_money",), params=KNOBS)},
)


def generate(seed: int) -> str:
    return f"{seed}\n"


def mean_money(input: str, **params: Value) -> float:
    """The shops that open depend on the case alone, so that two settings meet the same luck.

    In the real game they also depend on how many tiles lie empty, which makes any two games unlike.
    """
    seed = int(input)
    games, actions = new_games(range(GAMES * seed, GAMES * (seed + 1))), no_actions(GAMES)
    shops = np.random.default_rng(seed).integers(len(SHOPS), size=(GAMES, MOST_SHOPS))
    player, rival = Seat(games, 0), Seat(games[:CONTESTED], 1)
    tried, usual = Script(params), Script()
    for now in range(STEPS):
        if now % HOURS == 0:
            games["demand"] = BASKET[shops[:, : games["open_shops"][0]]].sum(axis=1)
        tried.play(player, actions)
        usual.play(rival, actions)
        step(games, actions)
    return float(money(games)[:, 0].mean())
