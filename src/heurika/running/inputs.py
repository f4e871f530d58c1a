"""Turns seeds or a folder into cases, whose inputs are kept by content."""

import codecs
import os
from collections.abc import Iterable
from io import BufferedReader
from pathlib import Path
from sys import intern

from heurika import progress
from heurika.commands import named
from heurika.errors import HeurikaError, InputError
from heurika.problem import Problem
from heurika.running.generating import generate
from heurika.running.job import Bundle
from heurika.running.packed import PACKED_SUFFIXES, unpacked
from heurika.running.seeds import MOST_CASES, case_name, read_seeds, seed_of
from heurika.store.blobs import digest_of
from heurika.store.database import Store
from heurika.store.rows import Case

MOST_INPUT_MB = 1024
DEFAULT_SEEDS = "0-99"
_DOWNLOAD_MARK = "Zone.Identifier"  # beside each file that is copied from Windows into WSL


def gather_cases(
    problem: Problem,
    tools: Bundle,
    store: Store,
    seeds: str | Iterable[int] | None,
    inputs: str | Path | None,
) -> list[Case]:
    if inputs is not None and os.path.isfile(inputs):
        return [_keep_input(Path(inputs).stem, os.fspath(inputs), problem, store)]
    folder = _inputs_folder(problem, tools, store, inputs)
    if seeds is None and inputs is None:
        seeds = problem.seeds
        has_files = problem.inputs and folder and _files_in(folder, problem)
        if (
            seeds is None
            and not has_files
            and (problem.generator or problem.referee or "seed" in named(problem.tester))
        ):
            seeds = DEFAULT_SEEDS
    if folder is None:
        if seeds is None:
            raise HeurikaError("There are no cases. Pass --seeds or --inputs, or set inputs under [problem].")
        return [Case(case_name(seed), f"seed:{seed}", seed) for seed in read_seeds(seeds)]
    if seeds is None:
        return _all_in(folder, problem, store)

    chosen = read_seeds(seeds)
    files = {seed_of(name): file for name, file in _files_in(folder, problem).items()}
    if missing := [seed for seed in chosen if seed not in files]:
        if not problem.generator:
            raise HeurikaError(
                f"{folder} has no input for seed {missing[0]} ({len(missing)} missing). "
                "Add the files, or set a generator under [problem]."
            )
        generate(problem, tools, store.blobs, missing, folder)
    names = ((case_name(seed), files.get(seed) or f"{case_name(seed)}.txt") for seed in chosen)
    return [_keep_input(name, f"{folder}/{file}", problem, store) for name, file in names]


def read_input(path: str | Path, *, may_be_packed: bool = False) -> bytes:
    """Text loses its byte-order mark and carriage returns, so that it is the same case however it was saved."""
    most = MOST_INPUT_MB * 2**20
    with open(path, "rb") as file:
        is_large = os.fstat(file.fileno()).st_size > most
        content = b"" if is_large else _unpack(file, most + 1) if may_be_packed else file.read()
    if is_large or len(content) > most:
        raise HeurikaError(f"{path} is over the limit of {MOST_INPUT_MB} MB. Move it out of the inputs.")
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) and content[2:4].strip(b"\0").isalnum():
        raise HeurikaError(f"{path} is UTF-16 text, as PowerShell's > writes it. Save it as UTF-8.")
    if content.isascii() and b"\r" not in content:
        return content
    try:
        return content if b"\0" in content else content.decode("utf-8-sig").replace("\r\n", "\n").encode()
    except UnicodeDecodeError:
        return content


def _unpack(file: BufferedReader, most: int) -> bytes:
    try:
        with unpacked(file) as plain:
            return plain.read(most)
    except InputError as error:
        raise InputError(f"{file.name}: {error}") from None


def _inputs_folder(problem: Problem, tools: Bundle, store: Store, inputs: str | Path | None) -> Path | None:
    if inputs is not None:
        return Path(inputs).resolve()
    if problem.inputs is not None:
        return Path(os.path.normpath(Path(tools.home, problem.inputs)))
    if problem.generator:
        # Named by the generator, so that a changed one is never served its old inputs.
        identity = repr((problem.generator, [file.digest for file in tools.files]))
        return store.folder / "inputs" / digest_of(identity.encode())[:12]
    return None


def _all_in(folder: Path, problem: Problem, store: Store) -> list[Case]:
    files = _files_in(folder, problem)
    if not files:
        raise HeurikaError(f"There are no input files in {folder}. Put some there, or name another folder.")
    names = sorted(sorted(files), key=len)
    return [_keep_input(name, f"{folder}/{files[name]}", problem, store) for name in names]


def _files_in(folder: Path, problem: Problem) -> dict[str, str]:
    """File names by case name."""
    files: dict[str, str] = {}
    others = []
    for entry in os.scandir(folder) if folder.is_dir() else ():
        if entry.name.startswith(".") or entry.name.endswith(_DOWNLOAD_MARK) or not entry.is_file():
            continue
        if problem.input_suffixes and _plain_suffix(entry.name).lower() not in problem.input_suffixes:
            others.append(entry.name)
            continue
        name = os.path.splitext(entry.name)[0].encode(errors="backslashreplace").decode()
        if files.setdefault(name, entry.name) != entry.name:
            raise HeurikaError(
                f"{files[name]} and {entry.name} in {folder} are both case '{name}'. Move one out."
            )
        if len(files) > MOST_CASES:
            raise HeurikaError(f"{folder} has over {MOST_CASES:,} files, the most for a run. Split it.")
    if others:
        kinds = ", ".join(problem.input_suffixes)
        progress.say(f"Inputs end in {kinds}. Left out {len(others):,} more, such as {min(others)!r}.")
    return files


def _plain_suffix(path: str) -> str:
    stem, suffix = os.path.splitext(path)
    return os.path.splitext(stem)[1] if suffix.lower() in PACKED_SUFFIXES else suffix


def _keep_input(name: str, path: str, problem: Problem, store: Store) -> Case:
    may_be_packed = bool(problem.input_suffixes)
    suffix = _plain_suffix(path) if may_be_packed else os.path.splitext(path)[1]
    content = read_input(path, may_be_packed=may_be_packed)
    return Case(name, store.blobs.put(content), seed_of(name), intern(suffix))
