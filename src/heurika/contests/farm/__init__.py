"""Kaggle's Kaggriculture: two farms share one market for thirty days, and the richer one wins."""

from heurika.problem import Contest, Problem, Solver

CONTEST = Contest(
    "farm",
    Problem(
        objective="max",
        zero_is_score=True,
        referee=("heurika.contests.farm.referee:referee",),
        picture=("heurika.contests.farm.picture:frames",),
    ),
    solvers={"scripted": Solver(command=("heurika.contests.farm.agents:Scripted",))},
    summary="Run a farm for thirty days against a rival in the same market (Kaggle's Kaggriculture).",
)
