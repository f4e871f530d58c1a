"""The few cases on which an exported solver is checked, and the runs of a program on them."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import NamedTuple

from heurika.clock import LIMIT_VARIABLE, START_VARIABLE
from heurika.commands import fill
from heurika.export import recorder
from heurika.export.baking import STAND_INS, Baking
from heurika.export.draft import Program
from heurika.export.isolation import SEARCH_PATHS
from heurika.problem import Command, Problem, Solver, is_function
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
        """For each setting, all that the solver reads in its smallest sample."""
        by_size = sorted(self.samples, key=lambda sample: len(self._input(sample)), reverse=True)
        smallest = {sample.range: sample for sample in by_size}
        read = self._conversation if self.original.problem.tester else self._input
        return [read(smallest[at]) if at in smallest else b"" for at in range(len(self.baking.settings))]

    def of_original(self, wrapper: Command = ()) -> list[Answer]:
        solver, limit = self.original.solver, self.baking.time_limit
        stand_ins = {name: value for name, value in STAND_INS.items() if name not in solver.params}
        command = (*wrapper, *fill(solver.command, stand_ins))
        if limit and not is_function(command):
            command = ("env", f"{LIMIT_VARIABLE}={limit:g}", *command)
        return self._run(self.original._replace(solver=solver._replace(command=command)))

    def of_export(self, program: Program) -> list[Answer]:
        hidden = (*SEARCH_PATHS, LIMIT_VARIABLE, START_VARIABLE, *self.baking.settings[0])
        command = ("env", *(f"-u{name}" for name in hidden), *program.words)
        return self._run(self.original._replace(solver=Solver(command), program=Bundle(str(program.folder))))

    def _input(self, sample: Sample) -> bytes:
        return self.store.blobs.read(sample.case.digest) if sample.case.has_input else b""

    def _conversation(self, sample: Sample) -> bytes:
        """The tester's side of it."""
        with NamedTemporaryFile() as record:
            self._replace(samples=[sample]).of_original(("{python}", "-I", recorder.__file__, record.name))
            return record.read()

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
