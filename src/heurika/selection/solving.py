"""A selector as a solver: it finds the input's features, and runs the programs that its schedule names."""

import json
import os
import sys
import time
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

from heurika import clock
from heurika.problem import is_function
from heurika.running.bench import Bench, with_values
from heurika.running.features import first_numbers, measure_cases
from heurika.running.job import BINARY
from heurika.running.process import Child, Limits, Supervisor
from heurika.running.scores import read_number
from heurika.selection.files import load_selector
from heurika.selection.programs import Programs
from heurika.selection.terms import Slice, main_slice, slices_of
from heurika.store.blobs import Blobs
from heurika.store.rows import Case

_AS_PROGRAM = ("{python}", "-m", "heurika.export.python.runtime.call")


def solve(path: Path, input_path: Path | None, seed: int | None) -> int:
    """Returns the exit status of the solver that answered. Without `input_path` it reads standard input."""
    selector, programs = load_selector(path), Programs.of(path)
    content = input_path.read_bytes() if input_path else sys.stdin.buffer.read()
    # In a run the working folder is the runner's, which clears it even if this process is killed.
    parent = "." if clock.LIMIT_VARIABLE in os.environ else None
    os.environ.setdefault(clock.START_VARIABLE, str(clock.process_start()))
    with TemporaryDirectory(prefix=".selector-", dir=parent) as scratch, ExitStack() as ending:
        home, scratch = os.getcwd(), os.path.abspath(scratch)
        bench = Bench(Supervisor(os.pipe()[0]), Blobs(f"{scratch}/blobs"), scratch)
        ending.callback(os.chdir, home)
        ending.callback(bench.supervisor.clear)
        digest = bench.blobs.put(content) if content or seed is None else f"seed:{seed}"
        case = Case(
            input_path.stem if input_path else "input", digest, seed, (input_path or Path("_.txt")).suffix
        )
        problem, tools, *_ = programs.unpack_measure(bench.blobs)
        features = first_numbers(problem.features, bench.blobs, case)
        if problem.measure and not features.keys() >= set(selector.needed_features):
            features |= measure_cases(bench, problem, tools, [case])[digest]
        schedule = selector.schedule(features)
        slices = (
            [main_slice(schedule)] if problem.tester else slices_of(schedule)
        )  # a dialogue cannot restart
        for entry in slices:
            os.chdir(home)
            is_last = entry is slices[-1]
            child = _run(bench, programs, entry, case, is_last=is_last)
            if is_last or (child.code in problem.exit_codes and not child.broken_limit):
                break
    # A function with no judge returns its score.
    returns_score = is_function(programs.runs[entry.solver].setup["solver"]["command"]) and not problem.judge
    is_score = returns_score and read_number(child.output) is not None
    sys.stderr.buffer.write(
        (b"" if is_last else child.stderr) + (b"Score = " + child.output if is_score else b"")
    )
    sys.stdout.buffer.write(child.output)
    print(f"selected = {entry.solver}", file=sys.stderr)
    assert child.code is not None
    return child.code if child.code >= 0 else 128 - child.code


def _run(bench: Bench, programs: Programs, entry: Slice, case: Case, *, is_last: bool) -> Child:
    """The last slice has no limit of its own, and what it writes passes straight on."""
    setup, params = programs.unpack(entry.solver, bench.blobs), programs.runs[entry.solver].params
    command, folder = setup.solver.command, bench.stage("solver", setup.program)
    if is_function(command):
        words = [*bench.words(_AS_PROGRAM, None), command[0], json.dumps(params)]
    else:
        words = bench.words(command, case, **{"binary": BINARY, "repeat": 0, **params})
    own_clock = (
        {} if is_last else {clock.LIMIT_VARIABLE: entry.seconds, clock.START_VARIABLE: time.monotonic()}
    )
    is_seed = is_function(command) and not case.has_input  # a function gets the seed as its text
    with open(
        bench.write("seed", b"%d" % (case.seed or 0)) if is_seed else bench.input_path(case), "rb"
    ) as file:
        child = bench.supervisor.start(
            words,
            folder,
            with_values(bench.environment, {**params, **own_clock}),
            Limits() if is_last else Limits(entry.seconds, output_mb=setup.problem.output_limit),
            stdin=sys.stdin.fileno() if setup.problem.tester else file.fileno(),
            stdout=sys.stdout.fileno() if is_last and not is_function(command) else None,
            echo=is_last,
        )
    bench.supervisor.wait(child)
    return child
