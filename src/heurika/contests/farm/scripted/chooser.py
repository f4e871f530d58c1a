"""The scripted player as an agent's chooser."""

from collections.abc import Mapping
from types import SimpleNamespace
from typing import Any

import numpy as np

from heurika.contests.farm.agent import Chooser
from heurika.contests.farm.orders import SLOTS
from heurika.contests.farm.scripted.player import choose_by_script
from heurika.contests.farm.state import Array, Record


def script_chooser(values: Mapping[str, Any]) -> Chooser:
    knobs = SimpleNamespace(**values)

    def choose(game: Record, seat: int, outlook: Record) -> Array:
        intents = np.empty(SLOTS, np.int64)
        choose_by_script(game, seat, outlook, knobs, intents)
        return intents

    return choose
