"""Kaggle's Kaggriculture: two farms share one market for thirty days, and the richer one wins."""

from heurika.contests.farm.scripted.knobs import KNOBS
from heurika.problem import Contest, Param, Problem, Solver

CONTEST = Contest(
    "farm",
    Problem(
        objective="max",
        zero_is_score=True,
        referee=("heurika.contests.farm.referee:referee",),
        picture=("heurika.contests.farm.picture:frames",),
        first_turn_limit=60.0,  # Kaggle's allowance for overruns
    ),
    solvers={
        "learnt": Solver(command=("heurika.contests.farm.bots:learnt",), params={"weights": Param("")}),
        "scripted": Solver(command=("heurika.contests.farm.bots:scripted",), params=KNOBS),
    },
    summary="Run a farm for thirty days against a rival in the same market (Kaggle's Kaggriculture).",
    commands={"clone": "heurika.contests.farm.commands:clone"},
    exporters={
        "scripted": "heurika.contests.farm.submission.exporting:export_scripted",
        "learnt": "heurika.contests.farm.submission.exporting:export_learnt",
    },
)
