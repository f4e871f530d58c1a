"""The buzzer battle of TSG LIVE! 7: be the first to name the animal in a picture that grows sharper."""

from heurika.problem import Contest, Param, Problem, Solver

ARCHIVE = "cifar-100-python.tar.gz"

_HERE = "heurika.contests.buzzer"


def _bot(name: str, **params: Param) -> Solver:
    return Solver(command=(f"{_HERE}.{name}",), params={"weights": Param(""), **params})


CONTEST = Contest(
    "buzzer",
    Problem(
        objective="max",
        referee=(f"{_HERE}.rules:referee",),
        picture=(f"{_HERE}.picture:illustrate",),
        players=(2, 8),
        turn_limit=5.0,
        first_turn_limit=600.0,  # the first on a machine downloads the backbone
        settings={"images": ARCHIVE},
        path_settings=("images",),
    ),
    solvers={
        "planner": _bot("planner:Planner"),
        "equilibrium": _bot("bots:Equilibrium"),
        "fukuhei": _bot("bots:Fukuhei", confidence=Param(0.5, 0.1, 1.0)),
        "kombunet": _bot("bots:KombuNet"),
        "hayaoshi": _bot("bots:Hayaoshi", confidence=Param(0.8, 0.1, 1.0)),
    },
    summary="Be the first to name the animal in a picture that grows sharper (TSG LIVE! 7).",
    commands={name: f"{_HERE}.commands:{name}" for name in ("play", "predict", "train")},
)
