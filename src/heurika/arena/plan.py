"""The arena's plan: a series of matches on each case, and a test that may end a duel early."""

from collections import OrderedDict, defaultdict, deque
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from statistics import fmean

from heurika.analysis.sequential import BoundedTest
from heurika.arena.formats import Placings, Series
from heurika.arena.played import Played
from heurika.running.job import Fixture, Job, Setup
from heurika.running.seatings import match_seed
from heurika.store.rows import Case, Result, Run


@dataclass(slots=True)
class Meeting:
    """All that is played on one case."""

    case: Case
    series: Series
    played: list[Played] = field(default_factory=list)
    awaited: list[Fixture] = field(default_factory=list)
    missing: int = 0  # results, of the seats of those
    placings: Placings | None = None  # None until the series ends


class Tournament:
    """Cases are taken up and counted in their given order, so nothing depends on which match ends first."""

    def __init__(
        self, run: Run, setup: Setup, cases: Sequence[Case], series: Callable[[int], Series], *, is_duel: bool
    ) -> None:
        self._run, self._setup, self._series = run, setup, series
        self._unopened = deque(cases)
        self._taken_up: set[str] = set()
        self._open: OrderedDict[str, Meeting] = OrderedDict()
        self._ready: deque[Job] = deque()
        self._results: defaultdict[str, dict[tuple[int, int], Result]] = defaultdict(dict)
        self.test = BoundedTest() if is_duel else None
        self.counted: list[Meeting] = []

    @property
    def is_decided(self) -> bool:
        return self.test is not None and self.test.verdict != "undecided"

    @property
    def unplayed(self) -> int:
        """Cases that it has yet to count."""
        return 0 if self.is_decided else len(self._unopened) + len(self._open)

    def next_job(self) -> Job | None:
        while not self._ready and self._unopened and not self.is_decided:
            self._take_up(self._unopened.popleft())
        return self._ready.popleft() if self._ready and not self.is_decided else None

    def tell(self, result: Result) -> None:
        self._results[result.case][result.repeat, result.seat] = result
        if meeting := self._open.get(result.case):
            meeting.missing -= 1
            self._advance(meeting)

    def recall(self, stored: Iterable[Result]) -> None:
        """Tells it a run's stored results. They come in the order of the cases, so few are held at a time."""
        for name, results in groupby(stored, lambda result: result.case):
            for result in results:
                self.tell(result)
            while name not in self._taken_up:
                self._take_up(self._unopened.popleft())

    def _take_up(self, case: Case) -> None:
        self._taken_up.add(case.name)
        self._open[case.name] = meeting = Meeting(case, self._series(match_seed(case)))
        self._ask(meeting, next(meeting.series))
        self._advance(meeting)

    def _ask(self, meeting: Meeting, fixtures: list[Fixture]) -> None:
        meeting.awaited, known = fixtures, self._results[meeting.case.name]
        for number, fixture in enumerate(fixtures, len(meeting.played)):
            if (number, 0) not in known:
                meeting.missing += len(fixture.bots)
                self._ready.append(
                    Job(self._run.id, self._setup, self._run.params, meeting.case, number, fixture=fixture)
                )

    def _advance(self, meeting: Meeting) -> None:
        known = self._results[meeting.case.name]
        while meeting.placings is None and not meeting.missing:
            played = [
                Played.of(fixture, [known.pop((number, seat)) for seat in range(len(fixture.bots))])
                for number, fixture in enumerate(meeting.awaited, len(meeting.played))
            ]
            meeting.played += played
            try:
                self._ask(meeting, meeting.series.send(played))
            except StopIteration as end:
                meeting.placings = end.value
                del self._results[meeting.case.name]
        self._count()

    def _count(self) -> None:
        while self._open and not self.is_decided:
            meeting = next(iter(self._open.values()))
            if meeting.placings is None:
                return
            self.counted.append(self._open.pop(meeting.case.name))
            won = [points for match in meeting.played for bot, _, points in match.pairs() if bot == 0]
            if self.test and won and not any(match.is_void for match in meeting.played):
                self.test.add(2 * fmean(won) - 1)
