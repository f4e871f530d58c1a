"""What the columns of a CSV file mean, by the names that people give them."""

import re
from collections.abc import Collection, Mapping

from heurika.errors import HeurikaError, suggestion
from heurika.selection.statuses import SIGNS, STATUSES
from heurika.selection.terms import Goal
from heurika.selection.texts import Sheet

_NAMES = {
    "case": "case instance instance_id case_id instance_name inst problem benchmark file filename input "
    "dataset task id name seed",
    "solver": "solver algorithm solver_name algorithm_name algo alg method heuristic config configuration run",
    "time": "time runtime run_time running_time solve_time wall_s wall_time walltime wallclock_time seconds secs "
    "time_s time_sec runtime_s runtime_sec elapsed duration par10 cpu_time cputime cpu_s "
    "time_ms runtime_ms run_time_ms elapsed_ms duration_ms wall_ms",
    "score": "score objective value quality performance accuracy cost points",
    "status": " ".join([*STATUSES, "result", "outcome"]),
    "fold": "fold cv_fold",
    "cutoff": "cutoff time_limit timelimit",
    "feature_time": "feature_time features_time feature_cost feature_costs feature_seconds",
}
_IDLE_OR_HINDSIGHT = (
    "vbs sbs oracle virtual_best best best_solver best_time best_score best_known winner label relative rank "
    "answer memory memory_mb machine message repeat repetition rep note notes comment remarks"
)
_NOT_FEATURES = frozenset(" ".join([*_NAMES.values(), *SIGNS, _IDLE_OR_HINDSIGHT]).split())
_FEATURE = re.compile(r"(feature|feat|f)_.+")
_TIME = re.compile(r"(?:time|runtime)_(.+?)(?:_m?s)?|(.+)_(?:time|runtime)(?:_m?s)?")
_SCORE = re.compile(r"score_(.+)|(.+)_score")
_STATUS = re.compile("({0})_.+|.+_({0})".format("|".join([*STATUSES, *SIGNS])))
_SUMMARIES = frozenset({"best", "vbs", "sbs", "oracle", "virtual_best", "min", "max", "mean", "avg", "total"})

Roles = Mapping[str, str]
"""Headings by role."""


def find_roles(sheet: Sheet, given: Roles, taken: Collection[str] = ()) -> tuple[Sheet, Roles]:
    """The heading for each role that has one. Headings that are `taken` for solvers or features get none.

    Unless a column is named for it, the case is in the first. If that is taken, the sheet gains one of lines.
    """
    for role in given:
        if role not in _NAMES:
            raise HeurikaError(f"--column {role}: there is no such role. {suggestion(role, _NAMES)}")
    roles = {role: sheet.heading(heading) for role, heading in given.items()}
    headings = {
        plain(heading): heading
        for heading in reversed(sheet.headings)
        if heading not in {*roles.values(), *taken}
    }
    if "run" in headings and all(text.isdigit() for text in sheet.texts(headings["run"])):
        del headings["run"]  # it counts repeats
    for role, names in _NAMES.items():
        if found := [headings[name] for name in names.split() if name in headings]:
            roles.setdefault(role, found[0])
    if "case" in roles:
        return sheet, roles
    first = sheet.headings[0]
    if first in taken and "solver" not in roles:
        rows = [[f"line {line}", *row] for line, row in zip(sheet.lines, sheet.rows, strict=True)]
        return sheet._replace(headings=["", *sheet.headings], rows=rows), roles | {"case": ""}
    has_repeats = "solver" not in roles and len(set(sheet.texts(first))) < len(sheet.rows)
    if first in {*roles.values(), *taken} or has_repeats:
        raise HeurikaError(
            f"{sheet.path}: no column is seen to name the case. Give it as --column case=HEADING, "
            f"or name '{first}' under --features if it is one."
        )
    return sheet, roles | {"case": first}


def spare_columns(sheet: Sheet, roles: Roles) -> list[str]:
    """Those with no role, whose names do not say that they are known only after the solvers have run."""
    return [
        heading
        for heading in sheet.headings
        if heading
        and heading not in roles.values()
        and plain(heading) not in _NOT_FEATURES
        and not (is_marked_as_result(heading) and solver_of(heading) in _SUMMARIES)
    ]


def is_marked_as_feature(heading: str) -> bool:
    return bool(_FEATURE.fullmatch(plain(heading)))


def is_marked_as_result(heading: str, goal: Goal | None = None) -> bool:
    """As a time or as a score; with a `goal`, as the one that it asks for."""
    marks = (_TIME, _SCORE) if goal is None else (_TIME if goal == "time" else _SCORE,)
    return any(mark.fullmatch(plain(heading)) for mark in marks)


def is_marked_as_status(heading: str) -> bool:
    return bool(_STATUS.fullmatch(plain(heading)))


def solver_of(heading: str) -> str:
    """Whose results stand under it: `cdcl` for `CDCL time (ms)`."""
    marked = _TIME.fullmatch(plain(heading)) or _SCORE.fullmatch(plain(heading))
    return marked[1] or marked[2] if marked else plain(heading).removesuffix("_ms")


def companions(heading: str, others: Collection[str]) -> dict[str, str]:
    """Those that tell more of the same solver, with what they tell: `{"cdcl status": "status"}`."""
    solver = re.escape(solver_of(heading))
    found = {other: re.fullmatch(f"{solver}_(.+)|(.+)_{solver}", plain(other)) for other in others}
    return {other: match[1] or match[2] for other, match in found.items() if match}


def per_second(heading: str) -> int:
    """How many of its units of time make a second."""
    return 1000 if plain(heading).endswith(("_ms", "_millis", "_milliseconds")) else 1


def plain(heading: str) -> str:
    """`Run time (s)` is `run_time`."""
    return re.sub(r"[\W_]+", "_", re.sub(r"[(\[](s|sec|secs|seconds)[)\]]", "", heading.lower())).strip("_")
