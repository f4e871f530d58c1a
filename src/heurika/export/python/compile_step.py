"""How a file fills Numba's cache when the judge starts it off the clock."""

import ast

from heurika.export.draft import Order
from heurika.export.python.contents import Contents
from heurika.export.python.embedding import packed
from heurika.export.python.entry import Entry, read_entry

Rehearsal = tuple[list[str], str]
"""The solver's arguments, and its packed input."""


def rehearsals(order: Order, entry: Entry, contents: Contents, arguments: list[list[str]]) -> list[Rehearsal]:
    """For each setting, the solver's own way to compile if it has one, and otherwise a run on a sample."""
    word = order.preset.python_compile_argument
    if word is None or "numba" not in contents.libraries:
        return []
    steps = (read_entry(step) for step in order.solver.build)
    if own := next((step for step in steps if step and step.target == entry.target), None):
        return [(words, packed(b"")) for words in order.baking.arguments(own.arguments)]
    if any(isinstance(node, ast.Constant) and node.value == word for node in contents.nodes()):
        arguments = [[word]] * len(arguments)
    return list(zip(arguments, map(packed, order.rehearsals()), strict=True))


def uncached_kernels(contents: Contents) -> list[str]:
    functions = (node for node in contents.nodes() if isinstance(node, ast.FunctionDef))
    names = [function.name for function in functions if any(map(_is_uncached_jit, function.decorator_list))]
    return names if "numba" in contents.libraries else []


def _is_uncached_jit(decorator: ast.expr) -> bool:
    call = decorator if isinstance(decorator, ast.Call) else ast.Call(decorator, [], [])
    is_jit = ast.unparse(call.func).rpartition(".")[2] in ("jit", "njit")
    return is_jit and not any(keyword.arg in ("cache", None) for keyword in call.keywords)
