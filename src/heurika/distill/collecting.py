"""A data set is a run whose outputs are kept: a teacher's answers, one for each input and teacher seed."""

import zlib
from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

from heurika import progress
from heurika.commands import named
from heurika.errors import HeurikaError
from heurika.running.choices import AD_HOC_SOLVER, given_params
from heurika.running.job import Job, Setup
from heurika.running.runs import Tally
from heurika.running.scheduler import JobList, Workers, execute
from heurika.running.session import Session
from heurika.store.database import Store
from heurika.store.rows import Case, Result, Run

DATA = "distill"
"""The kind of a data set's run. A result's `repeat` is its teacher seed."""

VERSION = 1
PROBES = 3


class Teaching(NamedTuple):
    """How a data set's answers were asked for."""

    teachers: int = 1  # seeds an input
    seed_param: str | None = None  # the parameter that is given the seed
    repeats: bool | None = None  # whether the teacher gave the same answers when it was asked again

    def job(self, run: Run, setup: Setup, case: Case, seed: int) -> Job:
        params = {**run.params, self.seed_param: seed} if self.seed_param else run.params
        return Job(run.id, setup, params, case, seed)

    def check(self, setup: Setup) -> None:
        solver = setup.solver
        if setup.problem.tester:
            raise HeurikaError("An interactive problem leaves no answer to learn from. Give it a judge.")
        if self.teachers < 1:
            raise HeurikaError(f"--teachers {self.teachers} will not do. Give 1 or more.")
        if self.seed_param and setup.solver_name != AD_HOC_SOLVER:
            given_params(solver, {self.seed_param: 0})
        if self.teachers > 1 and not self.seed_param and "repeat" not in named(solver.command):
            raise HeurikaError(
                "Nothing tells the teacher its seed, so its answers would all be the same. "
                "Put {repeat} in its command, or name a parameter with --seed-param."
            )


class Collection(NamedTuple):
    name: str
    inputs: int
    teachers: int
    answers: int
    failed: int
    repeats: bool | None


def data_run(store: Store, name: str) -> Run:
    run = store.run(name, DATA)
    if run.kind != DATA:
        raise HeurikaError(
            f"'{name}' is a {run.kind}, not a data set. Make one with `heurika distill collect`."
        )
    return run


def teaching_of(store: Store, run: Run) -> Teaching | None:
    return next((Teaching(**body) for body in store.records(run, "teaching", version=VERSION)), None)


def collect_answers(session: Session, teachers: int | None, seed_param: str | None) -> Collection:
    """Asks the teacher for the answers that the data set lacks."""
    _, store, run, setup, cases = session
    before = teaching_of(store, run) or Teaching(seed_param=seed_param)
    teaching = before if teachers is None else before._replace(teachers=teachers)
    teaching.check(setup)
    if seed_param not in (None, before.seed_param) or teaching.teachers < before.teachers:
        raise HeurikaError(f"Data set '{run.name}' can only grow. Leave out --seed-param and --teachers.")
    jobs = [teaching.job(run, setup, case, seed) for case in cases for seed in range(teaching.teachers)]

    with session.workers() as workers:
        store.put_record(run, "teaching", before._asdict(), version=VERSION)
        if teaching.repeats is not False and sum(1 for _ in store.scores(run)) < len(jobs):
            teaching = teaching._replace(repeats=_probe(session, workers, teaching, jobs[:PROBES]))
        store.put_record(run, "teaching", teaching._asdict(), version=VERSION)
        tally = run_jobs(store, workers, run, jobs)
    return Collection(run.name, len(cases), teaching.teachers, tally.scored, tally.failed, teaching.repeats)


def _probe(session: Session, workers: Workers, teaching: Teaching, first_jobs: list[Job]) -> bool:
    """Whether the teacher repeats itself. One that used to, and no longer does, has changed: a run keeps
    its program, but not what that calls or imports from elsewhere."""
    store, run = session.store, session.run
    if teaching.repeats is None:
        run_jobs(store, workers, run, first_jobs)
    answered = list(islice((result for result in store.results(run) if result.status == "ok"), PROBES))
    if not answered:
        failure = next(store.results(run))
        store.drop_runs([run])
        raise HeurikaError(
            f"The teacher failed on its first cases. On {failure.case} ({failure.status}): {failure.message}. "
            "Try it with `heurika run`; a slow one needs a longer --time-limit."
        )
    if not (changed := answered_differently(session, workers, teaching, answered)):
        return True
    if teaching.repeats:
        raise HeurikaError(
            f"The teacher has changed since data set '{run.name}' was begun: it now answers case "
            f"{changed[0].case} differently. Restore it, or start a new data set."
        )
    progress.say(
        f"The teacher gave two answers to case {changed[0].case}, so this data set cannot be reproduced. "
        "Stop it by a count of work, not by the clock, and seed its random numbers."
    )
    return False


def answered_differently(
    session: Session, workers: Workers, teaching: Teaching, results: Sequence[Result]
) -> list[Result]:
    """Runs these results' jobs again, and returns those whose answers are not the stored ones."""
    _, store, run, setup, cases = session
    by_name = {case.name: case for case in cases}
    again = store.add_run(None, setup=run.setup, params=run.params, stem="probe", kind="probe", parent=run.id)
    try:
        jobs = [teaching.job(again, setup, by_name[result.case], result.repeat) for result in results]
        execute(JobList(jobs), workers, store, lambda _: None)
        return [
            old for old in results if answer_of(store, old) != answer_of(store, old._replace(run=again.id))
        ]
    finally:
        store.drop_runs([again])


def answer_of(store: Store, result: Result) -> str | None:
    """None if it was pruned, or cannot be unpacked."""
    streams = store.streams(result)
    try:
        return streams.output.decode(errors="replace") if streams else None
    except zlib.error:
        return None


def run_jobs(store: Store, workers: Workers, run: Run, jobs: Sequence[Job]) -> Tally:
    """Does those of a run's jobs that have no result yet."""
    plan, tally = JobList(jobs), Tally()
    for result in store.results(run):
        plan.tell(result)
        tally.add(result)
    with progress.Progress(
        run.name, len(jobs), done=tally.scored + tally.failed, remark=tally.__str__
    ) as bar:

        def on_result(result: Result) -> None:
            tally.add(result)
            bar.advance()

        execute(plan, workers, store, on_result)
    return tally
