"""The results as CSV: a line for each case of each run."""

import csv
import io
from collections.abc import Iterable, Sequence

from heurika.analysis.summary import scale_of
from heurika.problem import Value
from heurika.running.features import Features
from heurika.running.history import features_by_case
from heurika.store.database import Store
from heurika.store.rows import Run

_MEASURED = ("wall_s", "cpu_s", "memory_mb", "machine", "message")
_FIXED = ("run", "case", "seed", "status", "score", "relative", *_MEASURED)
_FORMULA_STARTS = ("=", "+", "-", "@")


def results_csv(store: Store, runs: Sequence[Run]) -> str:
    features = _features_by_digest(store, runs)
    feature_names = _names(features.values())
    column_names = _names(result.columns for run in runs for result in store.results(run))
    param_names = _names(run.params for run in runs)
    header: list[str] = list(_FIXED)
    for kind, names in (("feature", feature_names), ("column", column_names), ("param", param_names)):
        header += [f"{kind}.{name}" if name in header else name for name in names]

    text, scale = io.StringIO(), scale_of(store, runs[-1])
    writer = csv.writer(text)
    writer.writerow(map(_inert, header))
    for run in runs:
        seeds = {case.name: case.seed for case in store.cases(run)}
        for result in store.results(run):
            cells = [
                *(run.name, result.case, seeds[result.case], result.status, result.score),
                scale.relative(result.digest, result.score),
                *(getattr(result, field) for field in _MEASURED),
                *map(features[result.digest].get, feature_names),
                *map(result.columns.get, column_names),
                *map(result.params.get, param_names),
            ]
            writer.writerow(map(_inert, cells))
    return text.getvalue()


def _features_by_digest(store: Store, runs: Sequence[Run]) -> dict[str, Features]:
    known: dict[str, Features] = {}
    for run in reversed(runs):
        if new := [case for case in store.cases(run) if case.digest not in known]:
            features = features_by_case(store, run)
            known |= {case.digest: features[case.name] for case in new}
    return known


def _names(mappings: Iterable[Iterable[str]]) -> list[str]:
    return list(dict.fromkeys(name for mapping in mappings for name in mapping))


def _inert(cell: Value | None) -> Value | None:
    """A spreadsheet runs text that starts as a formula does, unless an apostrophe comes first."""
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(_FORMULA_STARTS) else cell
