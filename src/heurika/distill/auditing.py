"""Checks that every sample of a data set is what it claims to be."""

import math
import random
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from heurika.distill.collecting import Teaching, answered_differently, teaching_of
from heurika.distill.judging import judge_again
from heurika.distill.samples import BadSample, Samples, replay
from heurika.distill.state import State
from heurika.progress import Progress
from heurika.running.job import Job
from heurika.running.pool import chores
from heurika.running.session import Session
from heurika.store.blobs import digest_of
from heurika.store.rows import Case, Result

JUDGED_AT_ONCE = 2048  # answers in memory


class Fault(NamedTuple):
    case: str | None  # None if it concerns them all
    seed: int | None
    fault: str


class Audit(NamedTuple):
    name: str
    answers: int
    rerun: int
    faults: list[Fault]


def audit_data(session: Session, state: type[State] | None, rerun: int) -> Audit:
    """Each answer must be of the run's own teacher and input, and get its stored score from the judge, and from
    the `state` if there is one. `rerun` of them, at random, must also come from the teacher again."""
    _, store, run, _, cases = session
    samples, teaching = Samples(store, run), teaching_of(store, run) or Teaching()
    by_name, faults = {case.name: case for case in cases}, list(_damaged_files(session))
    results = list(store.results(run))
    with Progress(run.name, len(results)) as bar:
        for first in range(0, len(results), JUDGED_AT_ONCE):
            sound = []
            for result in results[first : first + JUDGED_AT_ONCE]:
                job = teaching.job(run, session.setup, by_name[result.case], result.repeat)
                try:
                    _check(samples, job, result, state)
                    sound.append((job.case, result))
                except BadSample as error:
                    faults.append(Fault(result.case, result.repeat, str(error)))
                bar.advance()
            faults += _misjudged(session, sound)

    faulty = {(fault.case, fault.seed) for fault in faults}
    results_left = [result for result in results if (result.case, result.repeat) not in faulty]
    chosen = random.Random(0).sample(results_left, min(rerun, len(results_left))) if teaching.repeats else []
    if chosen and (None, None) not in faulty:
        with session.workers() as workers:
            changed = answered_differently(session, workers, teaching, chosen)
        faults += [Fault(own.case, own.repeat, "the teacher now gives another answer") for own in changed]
    return Audit(run.name, len(results), len(chosen), faults)


def _damaged_files(session: Session) -> Iterator[Fault]:
    for file in (*session.setup.program.files, *session.setup.tools.files):
        path = Path(session.store.blobs.path(file.digest))
        if not path.is_file() or digest_of(path.read_bytes()) != file.digest:
            yield Fault(None, None, f"the kept copy of {file.path} is missing or damaged")


def _check(samples: Samples, job: Job, result: Result, state: type[State] | None) -> None:
    if result.score is None:
        raise BadSample(f"the teacher failed ({result.status}): {result.message}")
    if (result.digest, result.solver, result.params) != (job.case.digest, job.setup.solver_name, job.params):
        raise BadSample("it is of another input, teacher or parameters than the data set's")
    samples.input(job.case)
    samples.answer(result)
    if state:
        start = samples.start(state, job.case)
        replay(start, samples.actions(start, result), result.score)


def _misjudged(session: Session, sound: list[tuple[Case, Result]]) -> Iterator[Fault]:
    calls = [(session.setup, case, session.store.streams(result)) for case, result in sound]
    for (_, result), score in zip(
        sound, chores(session.store.blobs, "Judging", judge_again, calls), strict=True
    ):
        if score is None or not math.isclose(score, result.score or 0):
            verdict = "rejects the answer" if score is None else f"scores the answer {score}"
            yield Fault(result.case, result.repeat, f"the judge {verdict}, but {result.score} is stored")
