"""A workbench for solvers and bots that work against a clock.

Names load on first use, so that a solver which imports one module does not pay for the rest.
"""

from heurika.lazy import loader

__version__ = "0.1.0"

_HOMES = {
    "Channel": "problem",
    "Contest": "problem",
    "Param": "problem",
    "Problem": "problem",
    "Solver": "problem",
    "HeurikaError": "errors",
    "InputError": "errors",
    "WrongAnswer": "errors",
    "Result": "store.rows",
    "StoredRun": "running.runs",
    "run": "running.runs",
    "compare": "analysis.comparison",
    "run_against": "analysis.duel",
    "write_report": "report.page",
    "tune": "tuning.tuner",
    "Ending": "game",
    "Forfeit": "game",
    "Match": "game",
    "run_arena": "arena.holding",
    "load_standings": "arena.holding",
    "play_match": "arena.direct",
    "make_scenario": "selection.scenario",
    "load_selector": "selection.files",
    "Policy": "policies.policy",
    "export_solver": "export.solver",
    "export_module": "export.network.exporting",
    "Network": "distill.network",
    "State": "distill.state",
    "Student": "distill.student",
}
__all__ = list(_HOMES)
__getattr__ = loader(__name__, _HOMES)
