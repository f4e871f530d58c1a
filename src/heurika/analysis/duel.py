"""`run --against`: two programs take turns on the same cases until the sequential test has decided."""

import random
from typing import Any

from heurika import progress
from heurika.analysis.comparison import Comparison, compare_pairs
from heurika.analysis.pairs import Pair
from heurika.analysis.scale import Scale
from heurika.analysis.sequential import SequentialTest
from heurika.errors import HeurikaError
from heurika.running.history import setup_today
from heurika.running.job import Job, Setup
from heurika.running.request import Request
from heurika.running.runs import StoredRun
from heurika.running.scheduler import JobList, execute
from heurika.running.session import Session, open_session, stored_setup
from heurika.store.database import Store
from heurika.store.rows import Case, Result, Run

RERUN = "rerun"
"""The kind of the child run that holds the old program's fresh results. Its note names the old run."""


class Duel:
    """A plan. The test sees cases in their given order, never as they finish: quick ones are no fair sample."""

    def __init__(
        self, old: tuple[Run, Setup], new: tuple[Run, Setup], cases: list[Case], scale: Scale
    ) -> None:
        self._old, self._new, self._cases, self._scale = old[0].id, new[0].id, cases, scale
        # Who goes first alternates, so that neither always meets the colder cache or the busier machine.
        self._jobs = JobList(
            Job(run.id, setup, run.params, case)
            for position, case in enumerate(cases)
            for run, setup in ((old, new) if position % 2 else (new, old))
        )
        self._waiting: dict[tuple[int, str], Result] = {}
        self._open_case: str | None = None
        self.test = SequentialTest()
        self.pairs: list[Pair] = []

    def next_job(self) -> Job | None:
        if self.test.verdict != "undecided" and self._open_case is None:
            return None
        job = self._jobs.next_job()
        self._open_case = job.case.name if job and self._open_case != job.case.name else None
        if job and (self._old + self._new - job.run, job.case.name) in self._waiting:
            self._open_case = None
        return job

    def tell(self, result: Result) -> None:
        self._jobs.tell(result)
        self._waiting[result.run, result.case] = result
        while len(self.pairs) < len(self._cases):
            case = self._cases[len(self.pairs)]
            if not all((run, case.name) in self._waiting for run in (self._old, self._new)):
                return
            old, new = (self._waiting.pop((run, case.name)).score for run in (self._old, self._new))
            self._scale.enter(case.digest, old)
            self._scale.enter(case.digest, new)
            self.pairs.append(Pair(case.name, case.digest, old, new))
            self.test.add(self._scale.gain(case.digest, old, new) if old != new else 0.0)

    def comparison(self, old: str, new: str) -> Comparison:
        """With the sequential test's verdict, since the ordinary one does not allow for stopping early."""
        found = compare_pairs(old, new, self.pairs, self._scale)
        more_cases = found.more_cases or (len(self.pairs) if found.gain.mean else None)
        return found._replace(
            verdict=self.test.verdict, more_cases=more_cases if self.test.verdict == "undecided" else 0
        )


def run_against(against: str | StoredRun, **options: Any) -> Comparison:
    """Runs a solver and the program that run `against` kept, interleaved. Options are as for `run`."""
    request = Request(**options)
    with Store.open(request.folder) as store:
        rival = store.run(str(against))
        rival_setup, cases = stored_setup(store, rival), store.cases(rival)
    with open_session(request, default_cases=cases) as session:
        if rival.contest != session.run.contest:
            raise HeurikaError(
                f"Run '{rival.name}' is on another problem. Give the same --contest as it had."
            )
        if rerun_of(session.store, session.run) is None:
            if request.resume:
                raise HeurikaError(
                    f"Run '{session.run.name}' was not interleaved. Use `heurika compare` on it."
                )
            # Both are judged and limited alike, by the new run's problem.
            setup = rival_setup._replace(problem=session.setup.problem, tools=session.setup.tools)
            session.store.add_run(
                None,
                setup=setup.to_json(),
                params=rival.params,
                contest=rival.contest,
                stem=f"{session.run.name}/{RERUN}",
                kind=RERUN,
                parent=session.run.id,
                note=rival.name,
            )
        return fight(session)


def rerun_of(store: Store, run: Run) -> Run | None:
    return next((child for child in store.children(run) if child.kind == RERUN), None)


def fight(session: Session) -> Comparison:
    store, run = session.store, session.run
    rerun = rerun_of(store, run)
    assert rerun is not None
    store.add_cases(rerun, session.cases)
    stored_setup(store, rerun)  # refuses if it is no longer the program that would run
    _extend_order(session)
    duel, done = _replayed(store, run, rerun)
    label = f"{run.name} against {rerun.note}"
    with session.workers() as workers, progress.Progress(label, 2 * len(session.cases), done=done) as bar:
        execute(duel, workers, store, lambda _: bar.advance())
    return duel.comparison(rerun.note, run.name)


def stored_duel(store: Store, run: Run) -> Comparison | None:
    """The outcome of the run's duel, if it had one."""
    rerun = rerun_of(store, run)
    duel = _replayed(store, run, rerun)[0] if rerun else None
    return duel.comparison(rerun.note, run.name) if rerun and duel and duel.pairs else None


def _replayed(store: Store, run: Run, rerun: Run) -> tuple[Duel, int]:
    """The duel as its stored results leave it, and their number."""
    by_name = {case.name: case for case in store.cases(run)}
    cases = [by_name[name] for names in store.records(run, "order", version=1) for name in names]
    scale = Scale.of(store, run.contest, setup_today(store, run).problem)
    old, new = ((each, Setup.of(each, str(store.folder.parent))) for each in (rerun, run))
    duel, stored = Duel(old, new, cases, scale), [*store.results(rerun), *store.results(run)]
    for result in stored:
        duel.tell(result)
    return duel, len(stored)


def _extend_order(session: Session) -> None:
    """Shuffled, since inputs may be sorted by size. Cases added by a resume come after those before."""
    earlier = session.store.records(session.run, "order", version=1)
    added = sorted({case.name for case in session.cases}.difference(*earlier))
    random.Random(0).shuffle(added)
    session.store.put_record(session.run, "order", added, version=1, position=len(earlier))
