"""The players' compiled functions, for one seat of many games at once."""

from collections.abc import Mapping

import numpy as np

from heurika.contests.farm.orders import SLOTS, decode_all
from heurika.contests.farm.outlook import OUTLOOK, survey_all
from heurika.contests.farm.scripted.knobs import knob_values
from heurika.contests.farm.scripted.player import choose_all_by_script
from heurika.contests.farm.shadow import SHADOW, execute_all
from heurika.contests.farm.state import Array
from heurika.problem import Value


class Seat:
    """`games` stays the simulator's own array, or its first rows."""

    def __init__(self, games: Array, seat: int) -> None:
        self.games, self.seat = games, seat
        self.outlooks = np.zeros(len(games), OUTLOOK)
        self.rows = np.arange(len(games))

    def survey(self) -> None:
        survey_all(self.games, self.seat, self.outlooks)

    def shadows(self) -> Array:
        """As they are before any slot has chosen."""
        shadows = np.empty(len(self.games), SHADOW)
        shadows["stock"], shadows["glut"] = self.games["farms"]["stock"][:, self.seat], self.games["glut"]
        return shadows

    def order(self, choices: Array, actions: Array) -> None:
        """Writes this seat's part of the simulator's actions."""
        decode_all(self.games, self.seat, choices, actions)


class Script:
    """The scripted player, with `params` in place of its defaults."""

    def __init__(self, params: Mapping[str, Value] = {}) -> None:
        values = knob_values(params)
        layout = [(name, "f8", np.shape(value)) for name, value in values.items()]
        self._knobs = np.array([tuple(values.values())], layout)

    def intents(self, seat: Seat) -> Array:
        """For a seat that has been surveyed."""
        choices = np.empty((len(seat.games), SLOTS), np.int64)
        choose_all_by_script(seat.games, seat.seat, seat.outlooks, self._knobs, choices)
        return choices

    def play(self, seat: Seat, actions: Array) -> None:
        seat.survey()
        choices = self.intents(seat)
        execute_all(seat.shadows(), seat.games, seat.rows, seat.seat, choices)
        seat.order(choices, actions)
