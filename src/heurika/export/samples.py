"""The few cases on which an exported solver is checked, and the runs of a program on them."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from heurika.clock import LIMIT_VARIABLE, START_VARIABLE
from heurika.commands import fill
from heurika.export.baking import STAND_INS, Baking
from heurika.export.draft import Program
from heurika.export.isolation import SEARCH_PATHS
from heurika.problem import Problem, Solver, is_function
from heurika.running.features import features_of
from heurika.running.inputs import DEFAULT_SEEDS, gather_cases
from heurika.running.job import Bundle, Job, Setup
from heurika.running.pool import LocalWorkers
from heurika.running.seeds import read_seeds
from heurika.store.database import Store
from heurika.store.rows import Case, Result, Streams

USUAL_CASES = 3

_PATIENCE = 5  # times the limit, and as many seconds: a busy machine should not pass for a broken file


class Sample(NamedTuple):
    case: Case
    range: int


class Answer(NamedTuple):
    result: Result
    output: bytes

    def agrees_with(self, other: "Answer") -> bool:
        scores = {self.result.score, other.result.score} - {None}
        return len(scores) <= 1 and self.output.split() == other.output.split()


def choose_samples(
    problem: Problem,
    tools: Bundle,
    store: Store,
    baking: Baking,
    seeds: str | Iterable[int] | None,
    inputs: str | Path | None,
) -> list[Sample]:
    """All the cases that the call names; or else the problem's first few, and the first of each range."""
    is_named = seeds is not None or inputs is not None
    if not (is_named or baking.feature or problem.inputs) and problem.generator:
        seeds = read_seeds(problem.seeds or DEFAULT_SEEDS)[:USUAL_CASES]
    cases = gather_cases(problem, tools, store, seeds, inputs)
    features = features_of(problem._replace(measure=()), tools, store, cases)
    samples = [Sample(case, baking.range_of(own)) for case, own in zip(cases, features, strict=True)]
    firsts = {sample.range: sample for sample in reversed(samples)}.values()
    return [sample for at, sample in enumerate(samples) if is_named or at < USUAL_CASES or sample in firsts]


class Tryouts(NamedTuple):
    """Runs the samples one at a time, under the problem's own judge or tester. No run is stored."""

    store: Store
    original: Setup
    baking: Baking
    samples: Sequence[Sample]

    def rehearsals(self) -> list[bytes]:
        """The shortest input of each range. An interactive solver cannot play alone, and gets none."""
        inputs: list[list[bytes]] = [[] for _ in self.baking.settings]
        for case, position in self.samples:
            if case.has_input and not self.original.problem.tester:
                inputs[position].append(self.store.blobs.read(case.digest))
        return [min(own, key=len, default=b"") for own in inputs]

    def of_original(self) -> list[Answer]:
        solver, limit = self.original.solver, self.baking.time_limit
        stand_ins = {name: value for name, value in STAND_INS.items() if name not in solver.params}
        command = tuple(fill(solver.command, stand_ins))
        if limit and not is_function(command):
            command = ("env", f"{LIMIT_VARIABLE}={limit:g}", *command)
        return self._run(self.original._replace(solver=solver._replace(command=command)))

    def of_export(self, program: Program) -> list[Answer]:
        hidden = (*SEARCH_PATHS, LIMIT_VARIABLE, START_VARIABLE, *self.baking.settings[0])
        command = ("env", *(f"-u{name}" for name in hidden), *program.words)
        return self._run(self.original._replace(solver=Solver(command), program=Bundle(str(program.folder))))

    def _run(self, setup: Setup) -> list[Answer]:
        if limit := setup.problem.time_limit:
            setup = setup._replace(problem=setup.problem._replace(time_limit=_PATIENCE * (limit + 1)))
        answers = []
        with LocalWorkers(self.store.blobs, jobs=1) as workers:
            for sample in self.samples:
                workers.submit(Job(0, setup, self.baking.settings[sample.range], sample.case))
                while workers.is_busy():
                    done = workers.collect(1.0)
                    answers += [Answer(result, (streams or Streams()).output) for result, streams in done]
        return answers
