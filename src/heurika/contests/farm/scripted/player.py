"""One turn of the scripted player."""

from heurika.contests.farm.compiling import compilable, kernel
from heurika.contests.farm.rules import PASS
from heurika.contests.farm.scripted.chores import assign_units
from heurika.contests.farm.scripted.trading import assign_market
from heurika.contests.farm.state import Array, Record


@compilable
def choose_by_script(game: Record, seat: int, outlook: Record, knobs: Record, choices: Array) -> None:
    """Fills in an intent for each slot. Like a network's, intents may collide, and need the executor."""
    choices.fill(PASS)
    assign_units(game, seat, outlook, knobs, choices)
    assign_market(game, seat, outlook, knobs, choices)


@kernel
def choose_all_by_script(games: Array, seat: int, outlooks: Array, knobs: Array, choices: Array) -> None:
    for index in range(len(games)):
        choose_by_script(games[index], seat, outlooks[index], knobs[0], choices[index])
