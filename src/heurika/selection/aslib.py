"""Reads a scenario in the format of ASlib, the algorithm selection library (Bischl et al. 2016)."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import yaml

from heurika import progress
from heurika.errors import HeurikaError
from heurika.selection.arff import read_arff
from heurika.selection.scenario import Scenario, Step, make_scenario
from heurika.selection.terms import Floats, Goal
from heurika.selection.texts import MISSING, Sheet, read_text, tabulate

DESCRIPTION = "description.txt"

_CASE = "instance_id"
_SATZILLA_MISSING = -512


def read_aslib(folder: str | Path) -> Scenario:
    """Of several performance measures the first counts, and of several cross-validations the first."""
    folder = Path(folder)
    if not (folder / DESCRIPTION).is_file():
        raise HeurikaError(f"{folder} has no {DESCRIPTION}. Name the folder of one ASlib scenario.")
    goal, measure, cutoff, steps, default_steps = _read_description(folder / DESCRIPTION)
    runs = read_arff(folder / "algorithm_runs.arff")
    is_ok = [status.lower() == "ok" for status in runs.texts("runstatus")]
    recorded = np.where(is_ok, runs.numbers(measure), np.nan).tolist()
    entries = zip(runs.texts(_CASE), runs.texts("algorithm"), recorded, strict=True)
    cases, solvers, results = tabulate(runs.path, entries, goal)
    values, costs, statuses, folds = (
        read_arff(path) if (path := folder / f"{name}.arff").exists() else None
        for name in ("feature_values", "feature_costs", "feature_runstatus", "cv")
    )
    if values is None:
        progress.say(f"{folder} has no feature_values.arff, so every case gets the same schedule.")
    provided = {name for step in steps for name in step.features}  # any other could not be paid for
    features = [name for name in values.headings if name in provided] if values else []
    return make_scenario(
        name=folder.resolve().name,
        goal=goal,
        cutoff=cutoff,
        cases=cases,
        solvers=solvers,
        results=results,
        features=features,
        values=_by_case(values, cases, [_feature(values, name) for name in features]) if values else (),
        steps=steps,
        default_steps=default_steps,
        step_seconds=_by_step(costs, cases, steps, Sheet.numbers),
        presolved=_by_step(statuses, cases, steps, _presolves) > 0.5,
        folds=folds and _folds(folds, cases),
    )


def _read_description(path: Path) -> tuple[Goal, str, float, list[Step], tuple[str, ...]]:
    try:
        entries = yaml.load(read_text(path), yaml.BaseLoader)  # all text: a step may be called `no` or `1`
    except yaml.YAMLError as error:
        raise HeurikaError(f"{path} is not valid YAML: {' '.join(str(error).split())}. Mend it.") from None

    def first(key: str) -> str:
        if not (isinstance(entries, dict) and (listed := _listed(entries.get(key)))):
            raise HeurikaError(f"{path} has no `{key}`. Add it, as ASlib's format asks.")
        return listed[0]

    is_highest = first("maximize").lower() in ("true", "yes")
    goal: Goal = "max" if is_highest else "time" if first("performance_type").lower() == "runtime" else "min"
    try:
        is_limited = goal == "time" or _listed(entries.get("algorithm_cutoff_time"))
        cutoff = float(first("algorithm_cutoff_time")) if is_limited else 0.0
        steps = [
            Step(name, _listed(step.get("provides")), _listed(step.get("requires")))
            for name, step in (entries.get("feature_steps") or {}).items()
        ]
    except ValueError:
        raise HeurikaError(f"{path}: `algorithm_cutoff_time` is no number. Give it in seconds.") from None
    except AttributeError:
        raise HeurikaError(f"{path}: give each of `feature_steps` a list `provides`.") from None
    return goal, first("performance_measures"), cutoff, steps, _listed(entries.get("default_steps"))


def _listed(entry: Any) -> tuple[str, ...]:
    items = entry if isinstance(entry, list) else [entry]
    return tuple(item for item in items if isinstance(item, str) and item.lower() not in MISSING)


def _feature(sheet: Sheet, name: str) -> Floats:
    numbers = sheet.numbers(name)
    return np.where(numbers == _SATZILLA_MISSING, np.nan, numbers)


def _presolves(sheet: Sheet, step: str) -> Floats:
    return np.array([status.lower() == "presolved" for status in sheet.texts(step)], float)


def _by_step(
    sheet: Sheet | None, cases: Sequence[str], steps: Sequence[Step], read: Callable[[Sheet, str], Floats]
) -> Floats:
    """[case, step] NaN where nothing is recorded."""
    table = np.full((len(cases), len(steps)), np.nan)
    if sheet is not None:
        recorded = [
            at for at, step in enumerate(steps) if step.name.lower() in map(str.lower, sheet.headings)
        ]
        table[:, recorded] = _by_case(sheet, cases, [read(sheet, steps[at].name) for at in recorded])
    return table


def _by_case(sheet: Sheet, cases: Sequence[str], columns: Sequence[Floats]) -> Floats:
    """[case, column] The mean over each case's repetitions, and NaN where there is no value."""
    places = {case: place for place, case in enumerate(cases)}
    rows = [places.get(case, len(cases)) for case in sheet.texts(_CASE)]  # a last row takes unknown cases
    table = np.reshape(columns, (len(columns), len(rows))).T
    sums, counts = np.zeros((2, len(cases) + 1, len(columns)))
    np.add.at(sums, rows, np.where(np.isfinite(table), table, 0))
    np.add.at(counts, rows, np.isfinite(table))
    means: Floats = sums / np.where(counts, counts, np.nan)
    return means[:-1]


def _folds(sheet: Sheet, cases: Sequence[str]) -> list[float]:
    repetitions = sheet.numbers("repetition")
    first = np.where(repetitions == repetitions.min(), sheet.numbers("fold"), np.nan)
    folds = _by_case(sheet, cases, [first])[:, 0]
    if np.isnan(folds).any():
        raise HeurikaError(
            f"{sheet.path} gives case '{cases[int(np.isnan(folds).argmax())]}' no fold. Add its row."
        )
    return list(folds)
