"""Builds a program and freezes it into a bundle."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path

from heurika.commands import named
from heurika.errors import HeurikaError
from heurika.problem import TOOLS, Command, Problem, Solver, Value
from heurika.running.bench import Bench, with_values
from heurika.running.job import BINARY, Bundle, KeptFile
from heurika.running.nearby import nearby_code
from heurika.running.pool import chores
from heurika.running.process import Limits
from heurika.running.sources import find_sources, installed_sources, localised
from heurika.store.blobs import Blobs, digest_of

MOST_KEPT_FILES = 10_000
MOST_KEPT_MB = 2048
INSTALLED = "installed/"
"""Where a bundle keeps the source of a contest's solver, which runs from where it is installed."""

_BUILD_LOG_LINES = 40
_MACHINE_CODE = (b"\x7fELF", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe")  # Linux's, and macOS's two


def freeze_tools(problem: Problem, home: Path, blobs: Blobs) -> tuple[Problem, Bundle]:
    _build_at_home(problem.build, {}, home, blobs)
    commands = {role: localised(getattr(problem, role), home) for role in TOOLS}
    paths = find_sources((*problem.build, *commands.values()), problem.files, home)
    built = (
        _compiled((commands["judge"], commands["tester"], commands["referee"]), home)
        if problem.build
        else set()
    )
    bundle = Bundle(str(home), (*_keep(paths - built, home, blobs), *_keep(built, home, blobs, built=True)))
    return problem._replace(**commands), bundle  # type: ignore[arg-type]


def freeze_solver(
    solver: Solver, params: Mapping[str, Value], home: Path, blobs: Blobs
) -> tuple[Solver, Bundle]:
    """The build runs in the project itself, where it finds every header and its own caches."""
    if solver.command[:2] == ("cargo", "run"):
        raise HeurikaError(
            "`cargo run` starts the newest build, not the one that a run keeps, and its start counts as the "
            'solver\'s time. Write build = "cargo build --release" and command = "target/release/NAME".'
        )
    steps = tuple(localised(step, home) for step in solver.build)
    installed = [
        _kept(INSTALLED + path.name, path, blobs) for path in installed_sources(solver.command, home)
    ]

    def stamps(listed: tuple[str, ...]) -> dict[str, int]:
        paths = find_sources((*steps, localised(solver.command, home)), listed, home)
        return {
            path: (home / path).stat().st_mtime_ns
            for path in paths | (set() if installed else nearby_code(home))
        }

    before = stamps(()) if steps else {}
    binary = _build_at_home(steps, params, home, blobs)
    solver = solver._replace(command=localised(solver.command, home), build=steps)
    built = {path for path, stamp in stamps(()).items() if before.get(path) != stamp} if steps else set()
    built |= _compiled((solver.command,), home) if steps else set()
    sources = _keep(stamps(solver.files).keys() - built, home, blobs)
    return solver, Bundle(str(home), (*sources, *_keep(built, home, blobs, built=True), *binary, *installed))


def rebuild(bench: Bench, solver: Solver, bundle: Bundle, params: Mapping[str, Value]) -> Bundle:
    """A chore: builds the kept source again, for other parameters or another processor."""
    sources = tuple(file for file in bundle.files if not file.built)
    products = {file.path for file in bundle.files if file.built and not _is_binary(file.path)}
    folder = bench.fresh_stage(bundle._replace(files=sources), hidden=products)
    try:
        binary = _build(bench, solver.build, params, folder)
        products = {path for path in products if os.path.isfile(f"{folder}/{path}")}
        return bundle._replace(
            files=(*sources, *_keep(products, Path(folder), bench.blobs, built=True), *binary)
        )
    finally:
        bench.remove_stage(folder)


def build_params(solver: Solver) -> list[str]:
    """The parameters that need a build for each setting."""
    return sorted(named(word for step in solver.build for word in step) & solver.params.keys())


def is_as_installed(solver: Solver, bundle: Bundle) -> bool:
    """False if a contest's solver has changed since the bundle was made."""
    kept = {file.path: file.digest for file in bundle.files}
    return all(
        kept.get(INSTALLED + path.name) == digest_of(path.read_bytes())
        for path in installed_sources(solver.command, Path(bundle.home))
    )


def _build_at_home(
    steps: tuple[Command, ...], params: Mapping[str, Value], home: Path, blobs: Blobs
) -> tuple[KeptFile, ...]:
    return chores(blobs, "Building", _build, [(steps, params, str(home))])[0] if steps else ()


def _build(
    bench: Bench, steps: tuple[Command, ...], params: Mapping[str, Value], folder: str
) -> tuple[KeptFile, ...]:
    """Returns what was written to `{binary}`, which may be a folder."""
    target = Path(bench.fresh_stage(Bundle(os.devnull)))
    binary = target / BINARY
    binary.parent.mkdir()
    for step in steps:
        words = bench.words(step, None, **{"binary": binary, **params})
        child = bench.supervisor.run(
            words, folder, with_values(bench.environment, params), Limits(output_mb=256)
        )
        if child.code:
            log = (child.output + child.stderr).decode(errors="replace").rstrip().splitlines()
            half = _BUILD_LOG_LINES // 2
            shown = log if len(log) <= _BUILD_LOG_LINES else [*log[:half], "...", *log[-half:]]
            failed = f"The build failed: `{' '.join(step)}` {child.ending()}. Mend the source or the build command."
            raise HeurikaError("\n".join([failed, *shown]))
    if "binary" in named(word for step in steps for word in step) and not binary.exists():
        raise HeurikaError(
            "The build wrote nothing to {binary}. Make it the compiler's output, as in -o {binary}."
        )
    made = [os.path.relpath(path, target) for path in (binary, *binary.rglob("*")) if path.is_file()]
    files = _keep(made, target, bench.blobs, built=True)
    bench.remove_stage(str(target))
    return files


def _compiled(commands: Iterable[Command], home: Path) -> set[str]:
    """The commands' programs in machine code. They are built, even if make or cargo found nothing to do."""
    programs = find_sources((command[:1] for command in commands), (), home)
    return {path for path in programs if (home / path).read_bytes().startswith(_MACHINE_CODE)}


def _is_binary(path: str) -> bool:
    return f"./{path}".startswith(BINARY)


def _keep(paths: Iterable[str], home: Path, blobs: Blobs, *, built: bool = False) -> tuple[KeptFile, ...]:
    paths = sorted(paths)
    if (
        len(paths) > MOST_KEPT_FILES
        or sum((home / path).stat().st_size for path in paths) > MOST_KEPT_MB * 2**20
    ):
        raise HeurikaError(
            f"A run keeps at most {MOST_KEPT_FILES} files and {MOST_KEPT_MB} MB. List less in `files`."
        )
    return tuple(_kept(path, home / path, blobs)._replace(built=built) for path in paths)


def _kept(name: str, path: Path, blobs: Blobs) -> KeptFile:
    status = path.stat()
    return KeptFile(name, blobs.put(path.read_bytes()), bool(status.st_mode & 0o100), status.st_mtime_ns)
