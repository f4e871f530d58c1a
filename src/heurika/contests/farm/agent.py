"""From Kaggle's observation to its action, in plain Python. The arena's bots and the exported file both run this."""

from collections.abc import Callable
from copy import deepcopy
from types import SimpleNamespace

import numpy as np

from heurika.contests.farm.orders import SLOTS, decode
from heurika.contests.farm.outlook import OUTLOOK, survey
from heurika.contests.farm.shadow import execute
from heurika.contests.farm.state import Array, Record, plain
from heurika.contests.farm.wire import Json, read_observation, write_action

Chooser = Callable[[Record, int, Record], Array]
"""From a game, a seat and its outlook to an intent for each slot."""


def answer(observation: Json, choose: Chooser) -> Json:
    game, seat, outlook = read_observation(observation), observation["player"], plain(OUTLOOK)
    survey(game, seat, outlook)
    rows = np.zeros((SLOTS, 3), np.int64)
    decode(game.farms[seat], executed(game, seat, choose(game, seat, outlook)), rows)
    return write_action(rows, game.farms[seat].stock.units)


def executed(game: Record, seat: int, intents: Array) -> Array:
    choices = intents.copy()
    execute(shadow_of(game, seat), game.farms[seat], choices)
    return choices


def shadow_of(game: Record, seat: int) -> Record:
    return deepcopy(SimpleNamespace(stock=game.farms[seat].stock, glut=game.glut))
