"""Ways to put one file's content into another, which is Python."""

import ast
import base64
import re
import zlib

from heurika.export.python.imports import Module


def literal(text: str) -> str:
    """A string that still reads as the source that it holds."""
    if "'''" not in text:
        return f"r'''{text}'''"
    return "'''" + text.replace("\\", "\\\\").replace("'''", r"\'\'\'") + "'''"


def packed(content: bytes) -> str:
    return base64.b64encode(zlib.compress(content, 9)).decode()


def as_utf8(text: str) -> str:
    """The text will be saved as UTF-8, whatever encoding its first two lines declare."""
    return re.sub(r"\A((?:.*\n)??[ \t]*#.*?coding[:=][ \t]*)[-\w.]+", r"\1utf-8", text)


def with_prelude(script: Module, prelude: str) -> str:
    """It goes first, but for imports from `__future__`."""
    imports = (node for node in script.tree.body if isinstance(node, ast.ImportFrom))
    opening = max((node.end_lineno or 0 for node in imports if node.module == "__future__"), default=0)
    lines = as_utf8(script.text).split("\n")
    return "\n".join([*lines[:opening], prelude, *lines[opening:]])


def without_docstring(module: Module) -> str:
    return module.text.split("\n", module.tree.body[0].end_lineno or 0)[-1].lstrip("\n")
