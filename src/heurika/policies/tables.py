"""NamedTuples of tensors that have a row for each step, perhaps nested, and with None for what is absent."""

from collections.abc import Sequence
from typing import Any, TypeVar, cast

import torch
from torch import Tensor

Table = TypeVar("Table")


def joined(tables: Sequence[Table]) -> Table:
    parts: Any = tables
    first = parts[0]
    if isinstance(first, Tensor):
        first = torch.cat(parts)
    elif first is not None:
        first = first._make(map(joined, zip(*parts, strict=True)))
    return cast(Table, first)


def rows_of(table: Table, rows: Tensor | slice, device: torch.device | None = None) -> Table:
    own: Any = table
    if isinstance(own, Tensor):
        own = own[rows] if isinstance(rows, slice) else own.index_select(0, rows.to(own.device))
        own = own if device is None else own.to(device)
    elif own is not None:
        own = own._make([rows_of(part, rows, device) for part in own])
    return cast(Table, own)
