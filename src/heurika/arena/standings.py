"""What an arena's matches come to: ratings, a cross table, placings, and a duel's verdict."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

from heurika.analysis.intervals import Estimate, Verdict, estimate_share
from heurika.arena.formats import Format
from heurika.arena.plan import Meeting, Tournament
from heurika.arena.played import Played
from heurika.arena.ratings import Tally, rate


class Record(NamedTuple):
    """A bot's results. In a match of several, it has one against each opponent."""

    wins: int
    draws: int
    losses: int
    win_rate: Estimate  # a draw is half a win


class Standing(NamedTuple):
    name: str
    rating: Estimate
    record: Record | None  # None if none of its matches counted
    against: dict[str, Record]
    mean_score: float | None  # over the matches that were played out
    forfeits: int
    placings: dict[int, int]  # in a knockout, how often it took each place


class Standings(NamedTuple):
    name: str
    format: Format
    names: list[str]  # in the order given, which is how fixtures number them
    bots: list[Standing]  # the best first
    seeds: int
    verdict: Verdict | None  # of a duel, on the first bot
    matches: list[Played]
    unplayed: int  # seeds that an interruption left

    def bot(self, name: str) -> Standing:
        return {bot.name: bot for bot in self.bots}[name]


def standings_of(name: str, format: Format, names: list[str], tournament: Tournament) -> Standings:
    meetings = tournament.counted
    matches = [match for meeting in meetings for match in meeting.played]
    tallies = [_tally(meeting) for meeting in meetings]
    by_pair: defaultdict[tuple[int, int], list[Sequence[float]]] = defaultdict(list)
    by_bot: defaultdict[int, defaultdict[int, list[float]]] = defaultdict(lambda: defaultdict(list))
    for seed, tally in enumerate(tallies):
        for (bot, other), points in tally.items():
            by_pair[bot, other].append(points)
            by_bot[bot][seed] += points
    scores: defaultdict[int, list[float]] = defaultdict(list)
    forfeits: Counter[int] = Counter()
    for match in matches:
        for bot, score, earned in zip(match.fixture.bots, match.scores, match.earned, strict=True):
            forfeits[bot] += score is None and not match.is_void
            scores[bot] += [] if earned is None else [earned]
    placed = [each.placings for each in meetings if each.placings and not any(m.is_void for m in each.played)]
    bots = [
        Standing(
            names[bot],
            rating,
            _record([*by_bot[bot].values()]) if by_bot[bot] else None,
            {
                names[other]: _record(by_pair[bot, other])
                for other in range(len(names))
                if by_pair[bot, other]
            },
            fmean(scores[bot]) if scores[bot] else None,
            forfeits[bot],
            dict(sorted(Counter(placings[bot] for placings in placed).items())),
        )
        for bot, rating in enumerate(rate(len(names), tallies))
    ]
    bots.sort(key=lambda bot: -round(bot.rating.mean, 6))
    verdict = tournament.test.verdict if tournament.test else None
    return Standings(name, format, names, bots, len(meetings), verdict, matches, tournament.unplayed)


def _tally(meeting: Meeting) -> Tally:
    tally: defaultdict[tuple[int, int], list[float]] = defaultdict(list)
    for match in meeting.played:
        for bot, other, points in match.pairs():
            tally[bot, other].append(points)
    return tally


def _record(by_seed: Sequence[Sequence[float]]) -> Record:
    counts = Counter(each for points in by_seed for each in points)
    rate, usual = (counts[1.0] + counts[0.5] / 2) / counts.total(), counts.total() / len(by_seed)
    # A seed's pull on the rate grows with its matches, whose number varies in a knockout.
    pulls = [rate + (sum(points) - rate * len(points)) / usual for points in by_seed]
    return Record(counts[1.0], counts[0.5], counts[0.0], estimate_share(pulls)._replace(mean=rate))
