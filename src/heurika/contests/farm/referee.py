"""The game in the arena. Each turn a bot is sent its observation, and replies with its action."""

import json
from collections.abc import Iterator, Sequence

from heurika.contests.farm.rules import STEPS
from heurika.contests.farm.simulator.games import money, new_games, step
from heurika.contests.farm.state import Array
from heurika.contests.farm.wire import Json, read_actions, write_observation
from heurika.game import Forfeit, Match
from heurika.problem import Channel


def turns(match: Match, players: Sequence[Channel]) -> Iterator[Array]:
    """The game, as an array of one, at the start and after each turn."""
    games = new_games([match.seed])
    yield games
    for now in range(STEPS):
        for seat, player in enumerate(players):
            player.send(json.dumps(write_observation(games[0], seat), separators=(",", ":")))
        step(games, read_actions([_reply(player, seat, now) for seat, player in enumerate(players)]))
        yield games


def _reply(player: Channel, seat: int, now: int) -> Json:
    line = player.receive(f"step {now}")
    try:
        action = json.loads(line)
    except (ValueError, RecursionError):
        action = None
    if not isinstance(action, dict):
        raise Forfeit(seat, f"at step {now}, '{line:.60}' is not a JSON object")
    return action


def referee(match: Match, players: Sequence[Channel]) -> list[int]:
    *_, games = turns(match, players)
    return [int(own) for own in money(games)[0]]
