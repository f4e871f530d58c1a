"""The players' functions, compiled, for one seat of many games at once."""

from collections.abc import Iterable, Mapping

import numpy as np

from heurika.contests.farm.compiling import kernel
from heurika.contests.farm.orders import SHADOW, SLOTS, decode, execute
from heurika.contests.farm.outlook import OUTLOOK, survey
from heurika.contests.farm.rules import STEPS
from heurika.contests.farm.scripted.knobs import knob_values
from heurika.contests.farm.scripted.player import choose_by_script
from heurika.contests.farm.simulator.games import money, new_games, no_actions, step
from heurika.contests.farm.state import Array
from heurika.problem import Value


def knob_record(params: Mapping[str, Value]) -> Array:
    values = knob_values(params)
    layout = [(name, "f8", np.shape(value)) for name, value in values.items()]
    return np.array([tuple(values.values())], layout)


class Script:
    """The scripted player in one seat of many games."""

    def __init__(self, count: int, params: Mapping[str, Value] = {}) -> None:
        self._knobs = knob_record(params)
        self._outlooks, self._shadows = np.zeros(count, OUTLOOK), np.zeros(count, SHADOW)

    def intents(self, games: Array, seat: int) -> Array:
        choices = np.zeros((len(games), SLOTS), np.int64)
        survey_all(games, seat, self._outlooks)
        _choose_all(games, seat, self._outlooks, self._knobs, choices)
        return choices

    def act(self, games: Array, seat: int, actions: Array) -> None:
        choices = self.intents(games, seat)
        execute_all(games, seat, self._shadows, choices)
        decode_all(games, seat, choices, actions)


def play(seeds: Iterable[int], players: list[Mapping[str, Value]]) -> Array:
    """The final money, [game, seat]. A seat with no player passes."""
    games = new_games(seeds)
    actions, scripts = no_actions(len(games)), [Script(len(games), params) for params in players]
    for _ in range(STEPS):
        for seat, script in enumerate(scripts):
            script.act(games, seat, actions)
        step(games, actions)
    return money(games)


@kernel
def survey_all(games: Array, seat: int, outlooks: Array) -> None:
    for index in range(len(games)):
        survey(games[index], seat, outlooks[index])


@kernel
def _choose_all(games: Array, seat: int, outlooks: Array, knobs: Array, choices: Array) -> None:
    for index in range(len(games)):
        choose_by_script(games[index], seat, outlooks[index], knobs[0], choices[index])


@kernel
def execute_all(games: Array, seat: int, shadows: Array, choices: Array) -> None:
    for index in range(len(games)):
        execute(shadows[index], games[index], seat, choices[index])


@kernel
def decode_all(games: Array, seat: int, choices: Array, actions: Array) -> None:
    for index in range(len(games)):
        decode(games[index].farms[seat], choices[index], actions[index, seat])
