"""NamedTuples of tensors that have a row for each step, perhaps nested, and with None for what is absent."""

from collections.abc import Sequence
from typing import Any, TypeVar

import torch
from torch import Tensor

Table = TypeVar("Table")


def joined(tables: Sequence[Table]) -> Table:
    first: Any = tables[0]
    if isinstance(first, tuple):
        return type(first)(*map(joined, zip(*tables, strict=True)))
    return first if first is None else torch.cat(tables)  # type: ignore[arg-type,return-value]


def rows_of(table: Table, rows: Tensor | slice, device: torch.device | None = None) -> Table:
    if isinstance(table, Tensor):
        own = table[rows] if isinstance(rows, slice) else table.index_select(0, rows.to(table.device))
        return own if device is None else own.to(device)  # type: ignore[return-value]
    if isinstance(table, tuple):
        return type(table)(*(rows_of(part, rows, device) for part in table))  # type: ignore[return-value,arg-type]
    return table
