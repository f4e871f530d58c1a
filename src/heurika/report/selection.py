"""The cross-validations that `heurika select` has made."""

from typing import Any

from heurika.selection.records import load_evaluations
from heurika.store.database import Store

_MOST_SHOWN = 30


def describe(store: Store) -> list[dict[str, Any]]:
    """The newest first."""
    return load_evaluations(store)[::-1][:_MOST_SHOWN]
