"""Boolean satisfiability: a DIMACS formula in, the SAT competitions' answer out."""

from heurika.problem import Contest, Param, Problem, Solver

LOCAL_SEARCH = "probsat"
PYSAT_NAMES = {
    "minisat": "minisat22",
    "cadical": "cadical195",
    "kissat": "kissat404",
    "glucose": "glucose42",
    "lingeling": "lingeling",
}
SELECTABLE = ("minisat", "cadical", "kissat", LOCAL_SEARCH)

_PROGRAM = ("{python}", "-m", "heurika.contests.sat.solve")
_COMPILE = ((*_PROGRAM, "--compile"),)

CONTEST = Contest(
    "sat",
    Problem(
        objective="max",
        time_limit=60.0,
        exit_codes=(0, 10, 20),
        input_suffixes=(".cnf", ".dimacs", ".txt"),
        generator=("heurika.contests.sat.families:generate",),
        judge=("heurika.contests.sat.rules:judge",),
        measure=("heurika.contests.sat.features:measure",),
    ),
    solvers={
        "select": Solver((*_PROGRAM, "select"), _COMPILE, params={"sat_selector": Param("")}),
        **{name: Solver((*_PROGRAM, name), _COMPILE) for name in (*PYSAT_NAMES, LOCAL_SEARCH)},
    },
    summary="Decide whether a Boolean formula has a model, with the solver that suits it.",
    commands={
        name: f"heurika.contests.sat.commands:{name}"
        for name in ("features", "crosscheck", "measure", "train", "study", "labels")
    },
)
