"""A Python solver as one file: a lone script after a prelude, and anything more as a bundle."""

import json
import shutil
import sys
from functools import partial
from pathlib import Path

from heurika.errors import HeurikaError
from heurika.export.draft import Draft, Order, render
from heurika.export.python.compile_step import rehearsals, uncached_kernels
from heurika.export.python.contents import Contents, gather
from heurika.export.python.embedding import as_utf8, literal, packed, with_prelude, without_docstring
from heurika.export.python.entry import Entry
from heurika.export.python.imports import read_module
from heurika.export.python.installing import install
from heurika.problem import is_function

_RUNTIME = Path(__file__).parent / "runtime"
_CALLER = "heurika_call.py"


def draft_python(order: Order, entry: Entry) -> Draft:
    contents = gather(entry, order.solver.files, order.home)
    unknown = sorted(contents.libraries - {*order.preset.python_libraries, *order.libraries})
    notes = []
    if unknown:
        notes.append(f"The check ran without {', '.join(unknown)}, which the judge is not known to have.")
    if uncached := uncached_kernels(contents):
        notes.append(f"Without cache=True, Numba may compile these on the clock: {', '.join(uncached)}.")
    hidden = list(order.baking.variables()[0])
    build = partial(install, preset=order.preset, missing=["heurika", *unknown], hidden=hidden)
    own = _located(entry.interpreter, order.home) if entry.interpreter else sys.executable
    judges = _located(order.python, Path()) if order.python else own
    return Draft(
        order.header("#") + _text(order, entry, contents),
        [*(module.path for module in contents.modules.values()), *contents.data.values()],
        partial(build, interpreter=judges),
        partial(build, interpreter=own) if judges != own else None,
        tuple(notes),
    )


def _text(order: Order, entry: Entry, contents: Contents) -> str:
    target, modules, data, libraries = contents
    arguments = order.baking.arguments(entry.arguments)
    if is_function(order.solver.command):
        target, modules = _CALLER, {**modules, _CALLER: read_module(_RUNTIME / "call.py")}
        arguments = [[*order.solver.command, json.dumps(setting)] for setting in order.baking.settings]
    values: dict[str, object] = {
        "arguments": arguments,
        "compile_argument": order.preset.python_compile_argument,
        "runtime": lambda name: without_docstring(read_module(_RUNTIME / f"{name}.py")),
    }
    if len(modules) == 1 and not data and "numba" not in libraries:
        [script] = modules.values()
        return with_prelude(script, render("python/prelude.py.jinja", order.baking, repr, **values))
    files = {name: literal(as_utf8(module.text)) for name, module in sorted(modules.items())}
    files |= {name: repr(packed(path.read_bytes())) for name, path in data.items()}
    values |= {"entry": target, "files": files, "rehearsals": rehearsals(order, entry, contents, arguments)}
    return render("python/bundle.py.jinja", order.baking, repr, **values)


def _located(interpreter: str, folder: Path) -> str:
    """Links are not followed, since a virtual environment's interpreter is one."""
    found = shutil.which((folder / interpreter).absolute() if "/" in interpreter else interpreter)
    if found is None:
        raise HeurikaError(f"There is no interpreter {interpreter}. Give --python the path of one.")
    return str(found)
