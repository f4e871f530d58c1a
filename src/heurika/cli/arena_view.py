"""How an arena and its matches reach the terminal."""

import shlex
from collections import Counter
from typing import Any

from heurika.analysis.intervals import Estimate
from heurika.arena.played import Played
from heurika.arena.standings import Record, Standing, Standings
from heurika.cli.printing import Cell, excerpt, figure, finite, plural, print_json, print_line, print_table
from heurika.store.database import Store
from heurika.store.rows import Run

_MOST_CAUSES = 5
_MOST_CROSSED = 12


def print_standings(standings: Standings, *, json: bool) -> None:
    if json:
        summary = {key: getattr(standings, key) for key in ("name", "format", "seeds", "verdict")}
        matches = (match_json(match, standings.names) for match in standings.matches)
        print_json(summary | {"bots": [*map(_bot_json, standings.bots)]}, matches=matches)
        return
    count = len(standings.matches)
    played = f"{count:,} {'match' if count == 1 else 'matches'} on {plural(standings.seeds, 'seed')}"
    print_line((standings.name, "bold"), f": {standings.format}, {played}\n")
    places = sorted({place for bot in standings.bots for place in bot.placings})
    headers = ["bot", "Elo", "95% interval", "win rate", "won", "drawn", "lost", "forfeits", "mean score"]
    print_table(
        [*headers, *(f"place {place}" for place in places)], (_row(bot, places) for bot in standings.bots)
    )
    if 2 < len(standings.bots) <= _MOST_CROSSED:
        names = [bot.name for bot in standings.bots]
        rates = ([bot.name, *(_rate(bot.against.get(name)) for name in names)] for bot in standings.bots)
        print_line()
        print_table(["win rate against", *names], rates)
    if standings.verdict:
        _print_verdict(standings)
    _print_causes(standings)


def print_match(store: Store, run: Run, match: Played, names: list[str], *, json: bool) -> None:
    document = match_json(match, names)
    for seat, kept in zip(
        document["seats"], store.seats_streams(run, match.case, match.number), strict=False
    ):
        seat |= {
            "output": kept.output.decode(errors="replace"),
            "stderr": kept.stderr.decode(errors="replace"),
        }
    if json:
        print_json(document)
        return
    print_line((f"{run.name}, match {match.name}", "bold"), f": seed {match.fixture.seed}")
    for number, seat in enumerate(document["seats"]):
        outcome = f"{seat['status']}: {seat['message']}" if seat["message"] else f"Score = {seat['score']}"
        print_line(
            f"\nseat {number}, ", (seat["bot"], "bold"), "  ", (outcome, "red" if seat["message"] else "")
        )
        for stream in ("output", "stderr"):
            if lines := seat.get(stream, "").splitlines():
                print_line((f"{stream}\n", "dim"), "\n".join(excerpt(lines)))
    print_line(f"\nTo watch it: heurika report {shlex.quote(run.name)} --match {shlex.quote(match.name)}")


def match_json(match: Played, names: list[str]) -> dict[str, Any]:
    faults = {seat: {"status": status, "message": cause} for seat, status, cause in match.faults}
    seats = [
        {"bot": names[bot], "score": score, "status": "ok", "message": ""} | faults.get(seat, {})
        for seat, (bot, score) in enumerate(zip(match.fixture.bots, match.scores, strict=True))
    ]
    return {"match": match.name, "seed": match.fixture.seed, "stage": match.fixture.stage, "seats": seats}


def _row(bot: Standing, places: list[int]) -> list[Cell]:
    rating, counts = bot.rating, bot.record[:3] if bot.record else (0, 0, 0)
    return [
        bot.name,
        f"{round(rating.mean):+,}",
        f"{round(rating.low):+,} to {round(rating.high):+,}" if rating.cases > 1 else "unknown",
        _rate(bot.record),
        *map(figure, counts),
        (figure(bot.forfeits), "red") if bot.forfeits else "",
        figure(bot.mean_score),
        *(figure(bot.placings.get(place, 0)) for place in places),
    ]


def _rate(record: Record | None) -> str:
    return f"{record.win_rate.mean:.1%}" if record else ""


def _print_verdict(standings: Standings) -> None:
    new, old = standings.names
    words = {"better": "better than", "worse": "worse than"}.get(standings.verdict or "", "undecided against")
    record = standings.bot(new).record
    rate = (
        f": it wins {_rate(record)} ({record.win_rate.low:.1%} to {record.win_rate.high:.1%})"
        if record
        else ""
    )
    print_line(f"\n{new} is ", (words, "bold"), f" {old}{rate}")
    if standings.verdict == "undecided":
        print_line(f"For more seeds: heurika arena --resume {shlex.quote(standings.name)} --seeds ...")


def _print_causes(standings: Standings) -> None:
    """The first match of each kind of fault."""
    counts: Counter[tuple[str, str]] = Counter()
    first: dict[tuple[str, str], str] = {}
    for match in standings.matches:
        for seat, status, cause in match.faults[:1] if match.is_void else match.faults:
            kind = ("not counted" if match.is_void else standings.names[match.fixture.bots[seat]], status)
            counts[kind] += 1
            first.setdefault(kind, f"in {match.name}, {cause}")
    if counts:
        print_line()
    for (who, what), count in counts.most_common(_MOST_CAUSES):
        print_line((f"{who}: {count:,} {what}", "red"), f"; {first[who, what]}")


def _bot_json(bot: Standing) -> dict[str, Any]:
    return {
        "name": bot.name,
        **_estimate_json("rating", bot.rating),
        **(_record_json(bot.record) if bot.record else {}),
        "mean_score": bot.mean_score,
        "forfeits": bot.forfeits,
        "placings": bot.placings,
        "against": {name: _record_json(record) for name, record in bot.against.items()},
    }


def _record_json(record: Record) -> dict[str, Any]:
    return record._asdict() | _estimate_json("win_rate", record.win_rate)


def _estimate_json(key: str, value: Estimate) -> dict[str, Any]:
    return {key: value.mean, f"{key}_interval": [finite(value.low), finite(value.high)]}
