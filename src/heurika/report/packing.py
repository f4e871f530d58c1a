"""Bulky data travels as deflated JSON, which the page unpacks only when it shows that part."""

import base64
import json
import zlib
from collections.abc import Sequence
from typing import Any

import numpy as np

from heurika.problem import Value
from heurika.report.sheets import Columns, Sheet

_LARGEST_EXACT = 2**53


def pack(data: Any) -> str:
    text = json.dumps(data, separators=(",", ":"), allow_nan=False)
    return base64.b64encode(zlib.compress(text.encode(), 1)).decode()


def pack_sheet(sheet: Sheet) -> str:
    """Measurements go as whole numbers of small units, which are shorter and quicker to write than floats."""
    return pack(
        {
            "number": list(sheet.rows),
            "case": sheet.case,
            "score": exact(sheet.score),
            "billionths": _in_units(sheet.relative, 1e-9),
            "microseconds": _in_units(sheet.wall_s, 1e-6),
            "megabytes": _in_units(sheet.memory_mb, 1),
            "failures": {
                row: (status, sheet.message[row]) for row, status in enumerate(sheet.status) if status != "ok"
            },
            "columns": exact_columns(sheet.columns),
        }
    )


def exact(values: Sequence[Value | None]) -> list[Value | None]:
    """JavaScript would round a large integer, so it goes as its digits."""
    return [str(value) if type(value) is int and abs(value) > _LARGEST_EXACT else value for value in values]


def exact_columns(columns: Columns) -> list[tuple[str, list[Value | None]]]:
    return [(name, exact(values)) for name, values in columns.items()]


def _in_units(values: Sequence[float], unit: float) -> Any:
    return np.rint(np.divide(values, unit)).astype(np.int64).tolist()
