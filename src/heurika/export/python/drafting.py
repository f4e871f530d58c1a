"""A Python solver as one file: a lone script after a prelude, and anything more as a bundle."""

import ast
import base64
import json
import os
import shutil
import sys
import zlib
from collections.abc import Iterator
from functools import partial
from importlib.resources import files
from pathlib import Path

from heurika.errors import HeurikaError
from heurika.export.draft import Draft, Order, render
from heurika.export.python.entry import Entry, read_entry
from heurika.export.python.imports import Module, Modules, read_module
from heurika.export.python.installing import install
from heurika.problem import is_function
from heurika.running.sources import find_sources

_RUNTIME = Path(str(files("heurika.export.python.runtime")))
_CALLER = "heurika_call.py"


def draft_python(order: Order, entry: Entry) -> Draft:
    modules, target, data = _gather(order, entry)
    arguments = order.baking.arguments(entry.arguments)
    if is_function(order.solver.command):
        modules.found[target := _CALLER] = read_module(_RUNTIME / "call.py")
        arguments = [[*order.solver.command, json.dumps(setting)] for setting in order.baking.settings]
    fill = partial(
        render,
        baking=order.baking,
        quoted=repr,
        arguments=arguments,
        compile_argument=order.preset.python_compile_argument,
        runtime=_runtime,
    )
    uses_numba = "numba" in modules.libraries
    if len(modules.found) == 1 and not (data or uses_numba):
        [script] = modules.found.values()
        text = order.header("#") + _after_future_imports(script, fill("python/prelude.py.jinja"))
    else:
        literals = {name: _literal(_as_utf8(module.text)) for name, module in sorted(modules.found.items())}
        literals |= {name: repr(_packed(path.read_bytes())) for name, path in data.items()}
        rehearsals = _rehearsals(order, entry, modules, arguments) if uses_numba else []
        text = order.header("#") + fill(
            "python/bundle.py.jinja", entry=target, files=literals, rehearsals=rehearsals
        )

    unknown = sorted(modules.libraries - {*order.preset.python_libraries, *order.libraries})
    build = partial(
        install, preset=order.preset, missing=["heurika", *unknown], hidden=order.baking.variables()[0]
    )
    own = _located(entry.interpreter, order.home) if entry.interpreter else sys.executable
    return Draft(
        text,
        [*(module.path for module in modules.found.values()), *data.values()],
        partial(build, interpreter=_located(order.python, Path()) if order.python else own),
        partial(build, interpreter=own) if order.python else None,
        tuple(_notes(order, modules, unknown)),
    )


def _gather(order: Order, entry: Entry) -> tuple[Modules, str, dict[str, Path]]:
    """The modules, what to run among them, and the other files that `files` lists."""
    base, target = order.home, entry.target
    if entry.is_script:
        script = Path(os.path.normpath(order.home / target))
        base = base if script.is_relative_to(base) else script.parent
        modules = Modules(base, [script.parent])
        target = modules.add_file(script)
    else:
        modules = Modules(base, [base], [target.partition(".")[0]])
        if not any([modules.add_module(target), modules.add_module(f"{target}.__main__")]):
            raise HeurikaError(
                f"There is no module {target} in {base}, or installed. Mend the solver's command."
            )
    data = {}
    for path in sorted(
        Path(os.path.normpath(order.home / name)) for name in find_sources((), order.solver.files, order.home)
    ):
        if path.is_relative_to(base) and path.suffix == ".py":
            modules.add_file(path)
        elif path.is_relative_to(base):
            data[str(path.relative_to(base))] = path
    return modules, target, data


def _rehearsals(
    order: Order, entry: Entry, modules: Modules, arguments: list[list[str]]
) -> list[tuple[list[str], str]]:
    """The solver's own way to compile if it has one, and otherwise a run on a sample."""
    steps = (read_entry(step) for step in order.solver.build)
    if own := next((step for step in steps if step and step.target == entry.target), None):
        return [(words, _packed(b"")) for words in order.baking.arguments(own.arguments)]
    word = order.preset.python_compile_argument
    nodes = (node for module in modules.found.values() for node in ast.walk(module.tree))
    if word and any(isinstance(node, ast.Constant) and node.value == word for node in nodes):
        arguments = [[word]] * len(arguments)
    return list(zip(arguments, map(_packed, order.rehearsals), strict=True))


def _notes(order: Order, modules: Modules, unknown: list[str]) -> Iterator[str]:
    if unknown:
        yield f"The check ran without {', '.join(unknown)}, which {order.preset.name} is not known to have."
    uncached = [
        node.name
        for module in modules.found.values()
        for node in ast.walk(module.tree)
        if isinstance(node, ast.FunctionDef) and any(map(_is_uncached_jit, node.decorator_list))
    ]
    if uncached and "numba" in modules.libraries:
        yield f"Without cache=True, Numba may compile these on the clock: {', '.join(uncached)}."


def _is_uncached_jit(decorator: ast.expr) -> bool:
    call = decorator if isinstance(decorator, ast.Call) else ast.Call(decorator, [], [])
    is_jit = ast.unparse(call.func).rpartition(".")[2] in ("jit", "njit")
    return is_jit and not any(keyword.arg in ("cache", None) for keyword in call.keywords)


def _after_future_imports(script: Module, prelude: str) -> str:
    futures = (
        node for node in script.tree.body if isinstance(node, ast.ImportFrom) and node.module == "__future__"
    )
    opening = max((node.end_lineno or 0 for node in futures), default=0)
    lines = _as_utf8(script.text).split("\n")
    return "\n".join([*lines[:opening], prelude, *lines[opening:]])


def _as_utf8(text: str) -> str:
    """The text will be saved as UTF-8, whatever encoding its first two lines declare."""
    lines = text.split("\n", 2)
    lines[:2] = [
        line.replace("coding", "code page") if line.lstrip().startswith("#") else line for line in lines[:2]
    ]
    return "\n".join(lines)


def _literal(text: str) -> str:
    """A string that still reads as the source that it holds."""
    if "'''" not in text:
        return f"r'''{text}'''"
    return "'''" + text.replace("\\", "\\\\").replace("'''", r"\'\'\'") + "'''"


def _packed(content: bytes) -> str:
    return base64.b64encode(zlib.compress(content, 9)).decode()


def _runtime(name: str) -> str:
    """A runtime module's code, without its docstring."""
    module = read_module(_RUNTIME / f"{name}.py")
    return module.text.split("\n", module.tree.body[0].end_lineno or 0)[-1].lstrip("\n")


def _located(interpreter: str, folder: Path) -> str:
    """Links are not followed, since a virtual environment's interpreter is one."""
    found = shutil.which((folder / interpreter).absolute() if "/" in interpreter else interpreter)
    if found is None:
        raise HeurikaError(
            f"There is no interpreter {interpreter}. Give --python the path of a Python program."
        )
    return str(found)
