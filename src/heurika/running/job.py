"""A job: one frozen solver on one case. Nothing in it depends on the machine that will run it."""

import os
from collections.abc import Mapping
from typing import Any, NamedTuple

from heurika.problem import Param, Problem, Score, Solver, Value
from heurika.store.rows import Case, Result, Run, Status, Streams

BINARY = "./.built/solver"
"""Where `{binary}` lies in a bundle."""


class KeptFile(NamedTuple):
    path: str  # relative to the folder in which commands run; it may lead upwards
    digest: str
    executable: bool
    mtime_ns: int  # make, cargo and Numba decide by it whether to compile again
    built: bool = False


class Bundle(NamedTuple):
    """The files of a program as they were, and the folder that they came from."""

    home: str
    files: tuple[KeptFile, ...] = ()


class Setup(NamedTuple):
    """All that a run's jobs share: the problem with its tools, and the solver with its program."""

    problem: Problem
    tools: Bundle
    solver_name: str
    solver: Solver
    program: Bundle

    def to_json(self) -> dict[str, Any]:
        params = {name: param._asdict() for name, param in self.solver.params.items()}
        return {
            "problem": self.problem._asdict(),
            "tools": _bundle_to_json(self.tools),
            "solver_name": self.solver_name,
            "solver": self.solver._asdict() | {"params": params},
            "program": _bundle_to_json(self.program),
        }

    @classmethod
    def of(cls, run: Run, root: str) -> "Setup":
        """A stored run's setup, for a project that now lies in `root`."""
        stored = _frozen(run.setup)
        params = {name: Param(**param) for name, param in stored["solver"]["params"].items()}
        tools, program = (
            Bundle(stored[key]["home"], tuple(KeptFile(**file) for file in stored[key]["files"]))
            for key in ("tools", "program")
        )
        program_home = os.path.normpath(os.path.join(root, os.path.relpath(program.home, tools.home)))
        return cls(
            problem_of(run),
            tools._replace(home=root),
            stored["solver_name"],
            Solver(**stored["solver"] | {"params": params}),
            program._replace(home=program_home),
        )


def problem_of(run: Run) -> Problem:
    return Problem(**_frozen(run.setup["problem"]))


class Job(NamedTuple):
    run: int
    setup: Setup
    params: Mapping[str, Value]
    case: Case
    repeat: int = 0
    keep_streams: bool = True
    live: bool = False  # pass standard error on as it comes


class Outcome(NamedTuple):
    """What a slot found out."""

    status: Status
    score: Score | None = None
    message: str = ""
    wall_s: float = 0.0
    cpu_s: float = 0.0
    memory_mb: float = 0.0
    columns: Mapping[str, Value] = {}
    streams: Streams | None = None


Finished = tuple[Result, Streams | None]


def finished(job: Job, outcome: Outcome, *, retried: bool, machine: str) -> Finished:
    status, score, message, wall_s, cpu_s, memory_mb, columns, streams = outcome
    key = (job.run, job.case.name, job.repeat, 0, job.case.digest, job.setup.solver_name, job.params)
    return Result(*key, status, score, wall_s, cpu_s, memory_mb, message, columns, retried, machine), streams


def _bundle_to_json(bundle: Bundle) -> dict[str, Any]:
    return {"home": bundle.home, "files": [file._asdict() for file in bundle.files]}


def _frozen(value: Any) -> Any:
    """JSON gives lists back where tuples went in."""
    if isinstance(value, Mapping):
        return {key: _frozen(item) for key, item in value.items()}
    return tuple(map(_frozen, value)) if isinstance(value, list) else value
