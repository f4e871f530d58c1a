"""Runs a check's commands in the runner's slots, out of reach of the project and of heurika."""

import os
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import NamedTuple

from heurika.export.delivery import CheckFailed
from heurika.export.presets import Preset
from heurika.running.bench import Bench
from heurika.running.pool import chores
from heurika.running.process import Child, Limits
from heurika.store.blobs import Blobs

SEARCH_PATHS = ("CPATH", "CPLUS_INCLUDE_PATH", "C_INCLUDE_PATH", "PYTHONPATH", "NUMBA_CACHE_DIR")
"""Variables that could lead a file to something that the judge lacks."""

_LIMITS = Limits(seconds=600, output_mb=256)
_SHOWN_LINES = 20


class Ran(NamedTuple):
    output: bytes
    seconds: float


def run_alone(words: Sequence[str], folder: Path, what: str, *, hidden: Collection[str] = ()) -> Ran:
    """Runs a command in `folder`, without the `hidden` variables. `what`, such as "Compiling", names it."""
    call = ([*words], str(folder), [*SEARCH_PATHS, *hidden])
    [child] = chores(Blobs(str(folder)), what, _run, [call])
    if child.code:
        log = child.stderr.decode(errors="replace").rstrip().splitlines()
        ending = "took too long" if child.broken_limit == "timeout" else child.ending()
        raise CheckFailed("\n".join([f"{what} failed: `{' '.join(words)}` {ending}.", *log[:_SHOWN_LINES]]))
    return Ran(bytes(child.output), child.wall_s)


def compile_cpp(source: Path, preset: Preset, *flags: str) -> tuple[Path, float]:
    """Compiles as the judge does, with $CXX or g++. Returns the program, beside its source, and the seconds."""
    program = source.with_suffix("")
    words = [os.environ.get("CXX", "g++"), *preset.cpp_flags, source.name, *flags, "-o", program.name]
    return program, run_alone(words, source.parent, "Compiling").seconds


def _run(bench: Bench, words: list[str], folder: str, hidden: list[str]) -> Child:
    environment = {name: value for name, value in bench.environment.items() if name.decode() not in hidden}
    return bench.supervisor.run(words, folder, environment, _LIMITS)
