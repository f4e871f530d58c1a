"""Arenas for the page: standings, the list of matches, and as many replays as there is room for."""

from collections.abc import Sequence
from typing import Any

from heurika.arena.holding import stored_standings
from heurika.arena.played import Played
from heurika.arena.replays import find_match, replays_of
from heurika.arena.standings import Record, Standing, Standings
from heurika.report.packing import exact, pack
from heurika.report.verdicts import estimate_shown
from heurika.store.database import Store
from heurika.store.rows import ARENA, Run

ARENAS = 3
MATCHES_LISTED = 20_000
MOST_REPLAYS = 400
REPLAY_BYTES = 2_000_000


def describe_arenas(
    store: Store, named: Sequence[Run], wanted: Sequence[str], pictures: int
) -> tuple[list[dict[str, Any]], dict[str, str]]:
    """The named arenas or else the newest, and their packed parts. `wanted` matches are of the first."""
    arenas: list[dict[str, Any]] = []
    packed = {}
    for run in named or [run for run in store.runs(ARENA) if any(store.scores(run))][::-1][:ARENAS]:
        standings = stored_standings(store, run)
        if not standings.matches:
            continue
        chosen = [] if arenas else [find_match(standings.matches, name) for name in wanted]
        replays = _replays(store, run, standings.matches, chosen, pictures)
        listed = (m for row, m in enumerate(standings.matches) if row < MATCHES_LISTED or m.name in replays)
        packed[f"matches-{len(arenas)}"] = pack([_describe_match(match) for match in listed])
        packed |= {f"replay-{len(arenas)}-{number}": replay for number, replay in enumerate(replays.values())}
        arenas.append(_describe(standings) | {"replays": list(replays)})
    return arenas, packed


def _replays(
    store: Store, run: Run, matches: list[Played], chosen: list[Played], least: int
) -> dict[str, str]:
    """The chosen, a few forfeits, and then the rest in order. The first few tell how many more will fit."""
    forfeits = [match for match in matches if match.faults][: least // 2]
    queue = [*{match.name: match for match in (*chosen, *forfeits, *matches[:MOST_REPLAYS])}.values()]

    def packed(some: list[Played]) -> dict[str, str]:
        replays = replays_of(store, run, some) if some else []
        return {match.name: pack(replay._asdict()) for match, replay in zip(some, replays, strict=True)}

    first = packed(queue[: max(len(chosen), min(least, 2))])
    fitting = REPLAY_BYTES * len(first) // sum(map(len, first.values())) if least else 0
    return first | packed(queue[len(first) : max(fitting, least // 2)])


def _describe(standings: Standings) -> dict[str, Any]:
    return standings._asdict() | {
        "bots": [*map(_describe_bot, standings.bots)],
        "matches": len(standings.matches),
    }


def _describe_bot(bot: Standing) -> dict[str, Any]:
    return bot._asdict() | {
        "rating": estimate_shown(bot.rating),
        "record": bot.record and _describe_record(bot.record),
        "against": [(name, _describe_record(record)) for name, record in bot.against.items()],
    }


def _describe_record(record: Record) -> dict[str, Any]:
    return record._asdict() | {"win_rate": estimate_shown(record.win_rate)}


def _describe_match(match: Played) -> dict[str, Any]:
    fixture, scores = match.fixture, exact(match.earned)
    return {
        "name": match.name,
        "stage": fixture.stage,
        "bots": fixture.bots,
        "scores": scores,
        "faults": match.faults,
    }
