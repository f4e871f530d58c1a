"""Measures each solver on a corpus with the runner, in CPU seconds and with no interpreter's start in them."""

from functools import cache
from pathlib import Path

from heurika.config import STATE_FOLDER, find_root
from heurika.contests.sat import LOCAL_SEARCH, SELECTABLE
from heurika.contests.sat.corpus import FORMULAS, write_times
from heurika.contests.sat.dimacs import parse_formula
from heurika.contests.sat.formula import Formula
from heurika.contests.sat.portfolio import decide, decide_within, pysat_solvers
from heurika.errors import HeurikaError
from heurika.running.request import Request
from heurika.running.runs import run_cases
from heurika.running.session import open_session
from heurika.store.database import Store
from heurika.store.rows import Result

_WALL_FACTOR = 60  # only the CPU cutoff should end a solver, however loaded the machine is


def timed(text: str, solver: str, cutoff: float) -> str:
    """A solver for the runner's long-lived workers. What it prints become the result's columns."""
    _warm_up(solver)
    answer, seconds = decide_within(solver, parse_formula(text), cutoff)
    print(f"seconds = {seconds:.4f}\nverdict = {answer.verdict}")
    return answer.text()


@cache
def _warm_up(solver: str) -> None:
    decide(solver, Formula.of([[1, 2]]))


def measure_corpus(folder: Path, cutoff: float, jobs: int | None) -> Path:
    """A run for each solver, named after it, in the folder's store. What is stored is not measured again."""
    if not (folder / FORMULAS).is_dir():
        raise HeurikaError(f"{folder / FORMULAS} is not a folder. Put the corpus's DIMACS files there.")
    pysat_solvers()
    results: dict[str, list[Result]] = {}
    refuted: set[str] = set()
    for solver in SELECTABLE:
        name = f"{solver}-{cutoff:g}s"
        with Store(find_root(folder) / STATE_FOLDER) as store:
            has_begun = any(run.name == name for run in store.runs())
        request = Request(
            folder,
            contest="sat",
            command=f"{__name__}:timed",
            params={"solver": solver, "cutoff": cutoff},
            time_limit=_WALL_FACTOR * max(cutoff, 1.0),
            inputs=folder / FORMULAS,
            jobs=jobs,
            name=name,
            resume=name if has_begun else None,
        )
        with open_session(request) as session:
            # Local search cannot solve what has no model, so it is spared the cutoff there.
            cases = [case for case in session.cases if solver != LOCAL_SEARCH or case.name not in refuted]
            run_cases(session._replace(cases=cases))
            results[solver] = list(session.store.results(session.run))
        refuted |= {r.case for r in results[solver] if r.columns.get("verdict") == "UNSATISFIABLE"}
    return write_times(folder, cutoff, results)
