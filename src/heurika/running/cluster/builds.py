"""Decides what a worker must build for itself, and builds it once for the whole machine."""

import fcntl
import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from heurika.errors import HeurikaError
from heurika.problem import Solver, Value
from heurika.running.bench import Bench
from heurika.running.building import build_params, rebuild
from heurika.running.cluster.machine import Machine
from heurika.running.job import Bundle, KeptFile, Setup
from heurika.store.blobs import digest_of, write_atomically


class Build(NamedTuple):
    role: str  # the field of the setup that it replaces
    solver: Solver
    bundle: Bundle
    params: Mapping[str, Value]


def away_from_home(setup: Setup) -> Setup:
    """A stage links in what lies in its home, and on a worker that path could be anybody's folder."""
    tools, program = (
        bundle._replace(home=os.devnull + bundle.home) for bundle in (setup.tools, setup.program)
    )
    return setup._replace(tools=tools, program=program)


def needed_builds(setup: Setup, params: Mapping[str, Value], built_on: Machine, here: Machine) -> list[Build]:
    builds = []
    problem, tools, _, solver, program = setup
    # A build that leaves nothing to send works on the machine itself, as warming Numba's cache does.
    if solver.build and (here != built_on or not _has_products(program)):
        builds.append(
            Build("program", solver, program, {name: params[name] for name in build_params(solver)})
        )

    # Tools are seldom tuned to a processor and slow to build, so they are used as they come if they can be.
    is_tuned = any("=native" in word for step in problem.build for word in step)
    tools_run_here = here == built_on or (here.runs_portable_code_of(built_on) and not is_tuned)
    if problem.build and _has_products(tools) and not tools_run_here:
        builds.append(Build("tools", Solver((), problem.build), tools, {}))
    return builds


def build_once(bench: Bench, build: Build, here: Machine, run: str) -> Bundle:
    """A chore. What it makes serves every later run too; a build that makes nothing is done once a run."""
    _, solver, bundle, params = build
    files = sorted((file.path, "" if file.built else file.digest) for file in bundle.files)
    scope = here if _has_products(bundle) else (os.uname().nodename, run)
    name = digest_of(repr((solver.build, params, files, scope)).encode())
    record = Path(bench.blobs.folder).with_name("builds") / name
    record.parent.mkdir(exist_ok=True)
    with open(record.with_suffix(".lock"), "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not record.exists():
            write_atomically(record, json.dumps(_rebuilt(bench, build).files).encode())
    return bundle._replace(files=tuple(KeptFile(*file) for file in json.loads(record.read_bytes())))


def _rebuilt(bench: Bench, build: Build) -> Bundle:
    try:
        return rebuild(bench, build.solver, build.bundle, build.params)
    except (HeurikaError, FileNotFoundError) as error:
        what, table = ("solver", "solver") if build.role == "program" else ("judge", "problem")
        raise HeurikaError(
            f"The {what} must be built on this machine. "
            f"That needs the compiler there, and every source in `files` under [{table}].\n{error}"
        ) from None


def _has_products(bundle: Bundle) -> bool:
    return any(file.built for file in bundle.files)
