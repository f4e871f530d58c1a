"""One match in this process, with no limits and nothing stored: for a debugger, a test, or a person's seat."""

from collections.abc import Sequence

from heurika.game import Bot, Ending, Match, Referee
from heurika.running.channel import ObjectChannel


def play_match(referee: Referee, bots: Sequence[Bot], match: Match) -> Ending:
    """A `Forfeit`, or whatever a bot raises, comes through."""

    def channel(seat: int) -> ObjectChannel:
        return ObjectChannel(seat, lambda lines, _: bots[seat].act(lines))

    returned = referee(match, [*map(channel, range(len(bots)))])
    return returned if isinstance(returned, Ending) else Ending(returned)
