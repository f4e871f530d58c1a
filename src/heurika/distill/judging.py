"""A chore for a worker, apart from the audit so that the worker need not import NumPy."""

from heurika.problem import Score
from heurika.running.attempt import judge_answer
from heurika.running.bench import Bench
from heurika.running.job import Job, Setup
from heurika.store.rows import Case, Streams


def judge_again(bench: Bench, setup: Setup, case: Case, streams: Streams) -> Score | None:
    return judge_answer(bench, Job(0, setup, {}, case), streams.output, streams.stderr).score
