"""A stored match as frames: the referee plays it again, on the replies that the bots gave."""

import html
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from heurika.arena.played import Played
from heurika.errors import HeurikaError, WrongAnswer, suggestion
from heurika.game import Forfeit, Illustrator
from heurika.problem import is_function
from heurika.running.bench import Bench
from heurika.running.channel import ReplayChannel, Silence
from heurika.running.job import Fixture, Setup
from heurika.running.matches import match_of
from heurika.running.pictures import draw_answer
from heurika.running.pool import chores
from heurika.running.seeds import case_name, seed_of
from heurika.store.database import Store
from heurika.store.rows import Case, Run, Streams

_LINE_CHARACTERS = 400


class Replay(NamedTuple):
    frames: list[str]  # each SVG or HTML
    stderr: list[str]  # the end of each seat's
    excuse: str = ""  # why frames are missing
    document: str = ""  # in place of frames, from a picture that is a command


def find_match(matches: Sequence[Played], name: str) -> Played:
    """`7/1` finds `0007/1`, and `7` the case's first."""
    case, _, number = name.partition("/")
    by_name = {match.name: match for match in matches}
    for spelling in (case, case if (seed := seed_of(case)) is None else case_name(seed)):
        if match := by_name.get(f"{spelling}/{number or 0}"):
            return match
    raise HeurikaError(f"There is no match '{name}'. {suggestion(name, [*by_name][:1000])}")


def replays_of(store: Store, run: Run, matches: Sequence[Played]) -> list[Replay]:
    setup, cases = Setup.of(run, str(store.folder.parent)), {case.name: case for case in store.cases(run)}
    calls = [
        (setup, cases[match.case], match.fixture, store.seats_streams(run, match.case, match.number))
        for match in matches
    ]
    return chores(store.blobs, "Replaying", _replay, calls)


def _replay(bench: Bench, setup: Setup, case: Case, fixture: Fixture, seats: list[Streams]) -> Replay:
    problem, entrants = setup.problem, setup.entrants({})
    replay = Replay([], [seat.stderr_tail for seat in seats])
    if not seats:
        return replay._replace(excuse="the replies were pruned")
    if not is_function(problem.referee):
        replay.frames.append(_as_text(seats[0].output.decode(errors="replace")))
        picture = draw_answer(bench, setup, case, seats[0]) if problem.picture else None
        return replay._replace(document=picture.content.decode(errors="replace")) if picture else replay

    names, heard = [entrants[bot].name for bot in fixture.bots], list[str]()
    frames = [] if problem.picture else replay.frames
    players = [_Ghost(seat, names[seat], streams, heard, frames) for seat, streams in enumerate(seats)]
    match, folder = match_of(bench, problem, case, fixture), bench.stage("tools", setup.tools)
    try:
        with (
            suppress(Forfeit, WrongAnswer),
            bench.tool_clock(problem.picture or problem.referee, problem.tool_time_limit),
        ):
            if problem.picture:
                illustrate: Illustrator = bench.function(problem.picture, folder)
                for frame in illustrate(match, players, names):
                    replay.frames.append(str(frame))
            else:
                bench.function(problem.referee, folder)(match, players)
    except HeurikaError as error:
        return replay._replace(excuse=str(error))
    return replay


class _Ghost:
    """A bot that says what it said before. Each reply makes a frame of the lines that led to it."""

    def __init__(self, seat: int, name: str, streams: Streams, heard: list[str], frames: list[str]) -> None:
        self._seat, self._name, self._heard, self._frames = seat, name, heard, frames
        self._replies = ReplayChannel(streams.output.decode(errors="replace"))

    def send(self, line: str) -> None:
        self._heard.append(f"to {self._name}: {line!s:.{_LINE_CHARACTERS}}")

    def receive(self, what: str) -> str:
        try:
            reply = self._replies.receive(what)
        except Silence as silence:
            raise Forfeit(self._seat, str(silence)) from None
        self._frames.append(_as_text("\n".join([what, "", *self._heard, "", f"{self._name}: {reply}"])))
        self._heard.clear()
        return reply


def _as_text(text: str) -> str:
    return f'<pre style="white-space: pre-wrap">{html.escape(text)}</pre>'
