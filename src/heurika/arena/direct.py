"""One match in this process, with no limits and nothing stored: for a debugger, a test, or a person's seat."""

from collections import deque
from collections.abc import Sequence

from heurika.game import Bot, Ending, Forfeit, Match, Referee
from heurika.running.channel import spoken_lines


def play_match(referee: Referee, bots: Sequence[Bot], match: Match) -> Ending:
    """A `Forfeit`, or whatever a bot raises, comes through."""
    returned = referee(match, [_Voice(bot, seat) for seat, bot in enumerate(bots)])
    return returned if isinstance(returned, Ending) else Ending(returned)


class _Voice:
    def __init__(self, bot: Bot, seat: int) -> None:
        self._bot, self._seat = bot, seat
        self._unheard: list[str] = []
        self._unread: deque[str] = deque()

    def send(self, line: str) -> None:
        self._unheard += str(line).split("\n")

    def receive(self, what: str) -> str:
        if not self._unread:
            lines, self._unheard = self._unheard, []
            self._unread += spoken_lines(str(self._bot.act(lines)))
        if not self._unread:
            raise Forfeit(self._seat, f"at {what}, act() returned nothing")
        return self._unread.popleft()
