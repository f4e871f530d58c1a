"""Features by name, as numbers and words, become a table of numbers."""

from collections.abc import Mapping, Sequence

import numpy as np

from heurika import progress
from heurika.problem import Value
from heurika.selection.selector import feature_row
from heurika.selection.terms import Floats

MOST_WORDS = 50


def feature_table(cases: Sequence[Mapping[str, Value]]) -> tuple[list[str], Floats]:
    """The names, and [case, feature]."""
    words: dict[str, set[str | None]] = {}  # with None for any number
    for features in cases:
        for name, value in features.items():
            words.setdefault(name, set()).add(value if isinstance(value, str) else None)
    names = []
    for name, own in words.items():
        if len(own) > MOST_WORDS:
            progress.say(f"Feature '{name}' is left out, as it has more than {MOST_WORDS} different words.")
        else:
            names += sorted(name if word is None else f"{name}={word}" for word in own)
    return names, np.array([feature_row(features, names) for features in cases], float)
