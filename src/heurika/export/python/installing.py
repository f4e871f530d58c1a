"""Treats an exported Python file as a judge does: a compile step, then a copy that runs elsewhere."""

import shutil
from collections.abc import Iterable
from pathlib import Path
from tempfile import mkdtemp

from heurika.export.draft import Program
from heurika.export.isolation import run_alone
from heurika.export.presets import Preset


def install(
    file: Path, interpreter: str, preset: Preset, missing: Iterable[str], hidden: Iterable[str]
) -> Program:
    """The `missing` libraries cannot be imported, even if the interpreter has them."""
    stubs, compiled, copy = (Path(mkdtemp(dir=file.parent)) for _ in range(3))
    for library in missing:
        complaint = f"{preset.name} is not known to have {library}. If it does, pass --library {library}"
        (stubs / f"{library}.py").write_text(f"raise ModuleNotFoundError({complaint!r}, name={library!r})\n")
    python = ["env", f"PYTHONPATH={stubs}", interpreter]
    shutil.copy(file, compiled)
    steps = [["-m", "py_compile", file.name]]
    steps += [[file.name, preset.python_compile_argument]] if preset.python_compile_argument else []
    seconds = sum(
        run_alone([*python, *step], compiled, "Compiling", hidden=[*hidden]).seconds for step in steps
    )
    shutil.copytree(compiled, copy, copy_function=shutil.copy, dirs_exist_ok=True)  # with new file times
    shutil.rmtree(compiled)
    return Program([*python, file.name], copy, seconds)
