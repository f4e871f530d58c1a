"""How figures, tables and JSON reach the terminal. What users and their programs wrote stays plain text."""

import json
import math
import os
import re
import sys
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from typing import TYPE_CHECKING, Any, Literal

from heurika.problem import Value

if TYPE_CHECKING:
    from rich.console import Console

Cell = str | tuple[str, str]
"""Text, or text and a style."""

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_PIPED_WIDTH = 200
_EXCERPT_LINES = 12
_EXCERPT_WIDTH = 160
_LEAST_WRAPPED_WIDTH = 24


def print_json(document: Mapping[str, Any], **long_lists: Iterable[Any]) -> None:
    """The long lists are written item by item, and never held whole."""
    write, encode = sys.stdout.write, json.JSONEncoder(allow_nan=False).encode
    write(encode(document)[:-1])
    for key, items in long_lists.items():
        write(f', "{key}": [')
        lines = []
        for position, item in enumerate(items):
            lines.append(f"{',' if position else ''}\n{encode(item)}")
            if len(lines) == 1000:
                write("".join(lines))
                lines.clear()
        write("".join(lines) + "]")
    write("}\n")


def finite(value: float) -> float | None:
    """JSON has no infinity."""
    return value if math.isfinite(value) else None


def print_line(*cells: Cell) -> None:
    from rich.text import Text

    _console().print(Text.assemble(*map(_text, cells)), soft_wrap=True)


def print_table(headers: Sequence[str], rows: Iterable[Sequence[Cell]], *, left: Iterable[str] = ()) -> None:
    """The first column and those in `left` hold words; the rest hold figures. Empty columns are left out.

    A figure is never cut short: on a narrow screen whole columns go, from the right, and closing words wrap.
    """
    from rich import box
    from rich.table import Table

    texts, wordy = [[*map(_text, row)] for row in rows], {headers[0], *left}
    shown = [index for index in range(len(headers)) if any(row[index] for row in texts)]
    widths = {index: max(len(headers[index]), *(row[index].cell_len for row in texts)) for index in shown}
    wrapped = shown[-1] if len(shown) > 1 and headers[shown[-1]] in wordy else None
    if wrapped is not None:
        widths[wrapped] = min(widths[wrapped], _LEAST_WRAPPED_WIDTH)
    while len(shown) > 3 and sum(widths[index] + 2 for index in shown) > _console().width + 2:
        shown.pop(-1 if wrapped is None else -2)
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for index in shown:
        justify: Literal["left", "right"] = "left" if headers[index] in wordy else "right"
        table.add_column(
            _text(headers[index]),
            justify=justify,
            no_wrap=index != wrapped,
            overflow="fold" if index == wrapped else "ellipsis",
        )
    for row in texts:
        table.add_row(*(row[index] for index in shown))
    _console().print(table)


def figure(value: Value | None, sign: str = "") -> str:
    """Integers in full; other numbers to about six figures."""
    if value is None or isinstance(value, str):
        return value or ""
    if isinstance(value, int):
        return f"{value:{sign},}"
    if 1000 <= abs(value) < 1e18:
        return f"{value:{sign},.{0 if abs(value) >= 1e5 else 1}f}"
    return f"{value:{sign}.5g}"


def percent(share: float | None, sign: str = "") -> str:
    if share is None:
        return ""
    return f"{100 * share:{sign}.{'2g' if 0 < abs(share) < 1e-4 else '3f'}}%"


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def excerpt(lines: list[str]) -> list[str]:
    half = _EXCERPT_LINES // 2
    if len(lines) > _EXCERPT_LINES + 1:
        lines = [*lines[:half], f"... {len(lines) - 2 * half:,} more lines ...", *lines[-half:]]
    return [line if len(line) <= _EXCERPT_WIDTH else line[:_EXCERPT_WIDTH] + " ..." for line in lines]


def _text(cell: Cell) -> Any:
    from rich.text import Text

    text, style = (cell, "") if isinstance(cell, str) else cell
    return Text(_CONTROL.sub("\N{REPLACEMENT CHARACTER}", text), style)


@cache
def _console() -> "Console":
    from rich.console import Console

    return Console(
        width=None if sys.stdout.isatty() or "COLUMNS" in os.environ else _PIPED_WIDTH, highlight=False
    )
