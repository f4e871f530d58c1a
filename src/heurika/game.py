"""The words of games: a referee, its bots, and a match between them."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple, Protocol

from heurika.errors import HeurikaError
from heurika.problem import Channel, Score


class Match(NamedTuple):
    """All that a referee may depend on. A replay runs it again on this and the bots' stored replies."""

    seed: int
    input: str = ""  # the case's text, in a game that has input files
    stage: str = "match"  # in a knockout format, "qualifier" or "knockout"
    carried: str = ""  # the `carry` of the tournament's previous match
    settings: Mapping[str, str] = {}  # from `--set KEY=VALUE`


class Ending(NamedTuple):
    scores: Sequence[Score]  # by seat; equal scores are a draw
    carry: str = ""  # for the tournament's next match


class Forfeit(HeurikaError):
    """A referee raises it for a broken rule, and a channel for a slow or dead bot. The seat ranks last.

    It ends the match, unless the referee catches a channel's and plays on with the others.
    """

    def __init__(self, seat: int, cause: str) -> None:
        super().__init__(cause)
        self.seat = seat


class Referee(Protocol):
    def __call__(self, match: Match, players: Sequence[Channel], /) -> Sequence[Score] | Ending: ...


class Bot(Protocol):
    """One is made for each match, by calling a class or a factory with the bot's parameters."""

    def act(self, lines: list[str], /) -> str:
        """The reply to the lines sent since the last turn."""
        ...


class Illustrator(Protocol):
    """A game's `picture`: plays a match again, and gives each frame as SVG or HTML with no scripts."""

    def __call__(
        self, match: Match, players: Sequence[Channel], names: Sequence[str], /
    ) -> Iterable[str]: ...
