"""A scenario from CSV: long, with a row for each case and solver, or wide, with a column for each solver."""

import math
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from heurika import progress
from heurika.errors import HeurikaError, suggestion
from heurika.problem import Value
from heurika.selection.columns import (
    Roles,
    find_roles,
    is_marked_as_feature,
    is_marked_as_result,
    spare_columns,
)
from heurika.selection.encoding import feature_table
from heurika.selection.feature_columns import values_by_case
from heurika.selection.scenario import Scenario, Step, make_scenario
from heurika.selection.sheets import read_csv
from heurika.selection.terms import Floats, Goal
from heurika.selection.texts import MISSING, Entry, Sheet, tabulate

_SOLVED = re.compile(
    r"ok|solved|success(ful)?|(un)?sat(isfiable)?|opt(imal|imum)?|optimum found|ac|accepted|completed?|done|"
    r"correct|finished"
)
_FAILED = re.compile(
    r"time[ _-]?(out|limit)|timed[ _-]out|t[./]?o\.?|tle|mem(ory)?([ _-]?(out|limit))?|m[./]?o\.?|oom|mle|"
    r"out of memory|crash(ed)?|(judge-)?error|fail(ed|ure)?|wrong|wa|re|output-limit|unsolved|unknown|dnf|"
    r"not_applicable|other|killed|>\s*[\d.,]+"
)
_FLAGS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


def read_table(
    path: str | Path,
    *,
    goal: Goal | None = None,
    cutoff: float | None = None,
    solvers: Sequence[str] = (),
    features: Sequence[str] | Path = (),
    columns: Mapping[str, str] = {},
) -> Scenario:
    """`features` names columns, or a second file with a row for each case. `columns` gives headings by role."""
    sheet = read_csv(Path(path))
    named = [] if isinstance(features, Path) else [sheet.heading(name) for name in features]
    sheet, roles = find_roles(sheet, columns, [*named, *solvers])
    goal = goal or _own_goal(sheet, roles, cutoff)
    cutoff = _own_cutoff(sheet, roles) if cutoff is None else cutoff
    spare = [heading for heading in spare_columns(sheet, roles) if heading not in named]
    if "solver" in roles:
        entries = _long(sheet, roles, goal, cutoff, solvers)
    else:
        chosen = [sheet.heading(name) for name in solvers] or _solver_columns(sheet, spare, bool(features))
        entries = _wide(sheet, roles, goal, cutoff, chosen)
        spare = [heading for heading in spare if heading not in chosen and not is_marked_as_result(heading)]
    cases, solver_names, results = tabulate(sheet.path, entries, goal)
    if unrun := np.isnan(results).sum():
        progress.say(f"{path} has no row for {unrun:,} pairs of case and solver. They count as failures.")

    described = [(sheet, roles)]
    if isinstance(features, Path):
        extra = read_csv(features)
        extra, extra_roles = find_roles(
            extra, {"case": roles["case"]} if roles["case"] in extra.headings else {}
        )
        named, described = spare_columns(extra, extra_roles), [(extra, extra_roles), *described]
    source, own_roles = described[0]
    known = values_by_case(source, own_roles["case"], named or spare, strict=bool(named))
    if lacking := [case for case in cases if case not in known]:
        raise HeurikaError(
            f"{source.path} has no row for case '{lacking[0]}'. Add one, if need be with blanks."
        )
    names, values = feature_table([known[case] for case in cases])
    progress.say(f"Features: {_some(names) or 'none'}")
    seconds, folds = (_column_of(role, cases, described) for role in ("feature_time", "fold"))
    return make_scenario(
        name=Path(path).name,
        goal=goal,
        cutoff=cutoff,
        cases=cases,
        solvers=solver_names,
        results=results,
        features=names,
        values=values,
        steps=[Step("features", tuple(names))] if seconds else [],
        step_seconds=np.array(seconds)[:, None] if seconds else 0.0,
        folds=[str(fold) for fold in folds] or None,
    )


def _own_goal(sheet: Sheet, roles: Roles, cutoff: float | None) -> Goal:
    if cutoff is None and ("score" in roles or not {"time", "cutoff"} <= roles.keys()):
        raise HeurikaError(
            f"{sheet.path} does not say what is wanted. For run times give --cutoff SECONDS; for scores give "
            "--objective max or --objective min."
        )
    return "time"


def _own_cutoff(sheet: Sheet, roles: Roles) -> float:
    cutoffs = set(np.nan_to_num(sheet.numbers(roles["cutoff"])).tolist()) if "cutoff" in roles else {0.0}
    if len(cutoffs) > 1:
        raise HeurikaError(f"{sheet.path}: the rows differ in '{roles['cutoff']}'. Give one with --cutoff.")
    return float(cutoffs.pop())


def _column_of(role: str, cases: Sequence[str], described: Sequence[tuple[Sheet, Roles]]) -> list[Value]:
    """By case, from the first file that has such a column; or nothing."""
    for sheet, roles in described:
        if heading := roles.get(role):
            found = values_by_case(sheet, roles["case"], [heading], numeric=[heading] * (role != "fold"))
            return [found[case].get(heading, math.nan) for case in cases]
    return []


def _long(sheet: Sheet, roles: Roles, goal: Goal, cutoff: float, solvers: Sequence[str]) -> list[Entry]:
    role, other = ("time", "score") if goal == "time" else ("score", "time")
    heading = roles.get(role) or roles.get(other)
    if heading is None:
        raise HeurikaError(f"{sheet.path}: no column holds the {role}. Give it as --column {role}=HEADING.")
    if "status" in roles:
        results = np.where(_is_solved(sheet, roles["status"]), sheet.numbers(heading, _FAILED), np.nan)
    else:
        results = _results(sheet, heading, goal, cutoff)
    names = sheet.names(roles["solver"])
    for solver in set(solvers).difference(names):
        raise HeurikaError(f"{sheet.path} has no solver '{solver}'. {suggestion(solver, names)}")
    entries = zip(sheet.names(roles["case"]), names, results.tolist(), strict=True)
    return [entry for entry in entries if not solvers or entry[1] in solvers]


def _wide(sheet: Sheet, roles: Roles, goal: Goal, cutoff: float, solvers: Sequence[str]) -> list[Entry]:
    cases = sheet.names(roles["case"])
    return [
        (case, solver, result)
        for solver in solvers
        for case, result in zip(cases, _results(sheet, solver, goal, cutoff).tolist(), strict=True)
    ]


def _solver_columns(sheet: Sheet, spare: Sequence[str], features_are_named: bool) -> list[str]:
    if marked := [heading for heading in spare if is_marked_as_result(heading)]:
        return marked
    if features_are_named or any(map(is_marked_as_feature, spare)):
        return [heading for heading in spare if not is_marked_as_feature(heading)]
    raise HeurikaError(
        f"{sheet.path}: which of the columns {_some(spare)} are solvers? Name them with --solvers A,B, or name "
        "the features with --features N,M or --features FILE. If one column names each row's solver, give it "
        "as --column solver=HEADING."
    )


def _results(sheet: Sheet, heading: str, goal: Goal, cutoff: float) -> Floats:
    """With no status beside it, a time that equals the cutoff is how a timeout was written down."""
    numbers = sheet.numbers(heading, _FAILED)
    return np.where(numbers >= cutoff, np.nan, numbers) if goal == "time" else numbers


def _some(names: Sequence[str]) -> str:
    return ", ".join(names[:12]) + (", ..." if names[12:] else "")


def _is_solved(sheet: Sheet, heading: str) -> list[bool]:
    meanings: dict[str, bool] = {}
    texts = [text.lower() for text in sheet.texts(heading)]
    for text in dict.fromkeys(texts):
        # Under another heading, 0 may be an exit status.
        is_flag = text in _FLAGS and (not text.isdigit() or heading.lower() in ("solved", "success"))
        if not (is_flag or text in MISSING or _SOLVED.fullmatch(text) or _FAILED.fullmatch(text)):
            sheet.fail(texts.index(text), f"is {text!r:.40} under '{heading}' a success? Write ok or failed.")
        meanings[text] = _FLAGS[text] if is_flag else bool(_SOLVED.fullmatch(text))
    return [meanings[text] for text in texts]
