"""Evaluations in the store: each is a run with one record. Reading them needs no NumPy."""

from pathlib import Path
from typing import Any

from heurika.config import STATE_FOLDER, find_root
from heurika.store.database import Store

SELECT = "select"
VERSION = 1


def save_evaluation(body: dict[str, Any], folder: str | Path = ".") -> str:
    """Returns the run's name."""
    with Store(find_root(folder) / STATE_FOLDER) as store, store.transaction():
        run = store.add_run(None, setup={}, params={}, stem=SELECT, kind=SELECT, note=body["source"])
        store.put_record(run, "evaluation", body, version=VERSION)
    return run.name


def load_evaluations(store: Store) -> list[dict[str, Any]]:
    """The oldest first."""
    return [
        {"name": run.name, **body}
        for run in store.runs(SELECT)
        for body in store.records(run, "evaluation", version=VERSION)
    ]
