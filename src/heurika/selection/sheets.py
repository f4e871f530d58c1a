"""Reads a CSV file as people and spreadsheets save it."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from heurika import progress
from heurika.errors import HeurikaError
from heurika.selection.texts import Sheet, read_text

_SEPARATORS = "\t;,| "
_SAMPLE_ROWS = 60
_COMMA_NUMBER = re.compile(r"[-+]?\d+,\d+([eE][-+]?\d+)?")
_POINT_NUMBER = re.compile(r"[-+]?\d*\.\d+([eE][-+]?\d+)?")
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")
_SUMMARY = re.compile(r"(total|sum|mean|average|avg|median|std|par10):?", re.IGNORECASE)
_INDEX = re.compile(r"|Unnamed: \d+")  # pandas' headings for its row labels


def read_csv(path: Path) -> Sheet:
    """Titles above the headings, blank rows, repeated headings and lines that start with # are passed over."""
    text = read_text(path)
    separator = max(_SEPARATORS, key=lambda separator: _regularity(path, text, separator))
    rows = list(_rows(path, text, separator))
    width = max((_filled(row) for _, row in rows[:_SAMPLE_ROWS]), default=0)
    # A title fills fewer cells than the headings do, of which only the first may be blank.
    start = next(
        (at for at, (_, row) in enumerate(rows) if _filled(row) >= max(min(2, width), width - 1)), len(rows)
    )
    if len(rows) - start < 2:
        raise HeurikaError(f"{path} holds no table. Give a row of headings, and rows of values under it.")
    headings = rows[start][1][: _filled(rows[start][1])]
    sheet = Sheet(path, [("" if _INDEX.fullmatch(heading) else heading) for heading in headings], [], [])
    if twice := [heading for heading, count in Counter(sheet.headings).items() if heading and count > 1]:
        raise HeurikaError(f"{path}, line {rows[start][0]}: two columns are called '{twice[0]}'. Rename one.")
    repeated = {label for label, count in Counter(row[0] for _, row in rows).items() if count > 1}
    while len(rows) > start + 2 and _SUMMARY.fullmatch(rows[-1][1][0]) and rows[-1][1][0] not in repeated:
        progress.say(f"{path}, line {rows.pop()[0]}: this row sums up the others, and is left out.")
    for line, row in rows[start + 1 :]:
        if row[: len(headings)] != headings:
            sheet.rows.append(row[: len(headings)])
            sheet.lines.append(line)
            if not _filled(row) <= len(headings) <= len(row):
                sheet.fail(-1, f"{len(row)} values under {len(headings)} headings. Mend it, or its quotes.")
    return sheet._replace(decimal_comma=_has_decimal_commas(sheet))


def _rows(path: Path, text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    try:
        for row in reader:
            cells = [cell.strip() for cell in row]
            if any(cells) and not (cells[0].startswith("#") and _filled(cells) == 1):
                yield reader.line_num, cells
    except csv.Error as error:
        raise HeurikaError(f"{path}, line {reader.line_num}: {error}. Check its quotes.") from None


def _regularity(path: Path, text: str, separator: str) -> int:
    """How many of the first rows this separator cuts into the same number of cells."""
    head = "".join(islice(io.StringIO(text[: 1 << 16]), _SAMPLE_ROWS))
    widths = Counter(len(row) for _, row in _rows(path, head, separator) if len(row) > 1)
    return max(widths.values(), default=0) if separator != " " else min(len(widths), 1)


def _filled(row: list[str]) -> int:
    return next((len(row) - back for back, cell in enumerate(reversed(row)) if cell), 0)


def _has_decimal_commas(sheet: Sheet) -> bool:
    commas = [
        (at, cell) for at, row in enumerate(sheet.rows) for cell in row if _COMMA_NUMBER.fullmatch(cell)
    ]
    if not commas:
        return False
    has_points = any(_POINT_NUMBER.fullmatch(cell) for row in sheet.rows for cell in row[1:])
    if has_points or all(_THOUSANDS.fullmatch(cell) for _, cell in commas):
        row, cell = commas[0]
        sheet.fail(row, f"the comma in '{cell}' may mark decimals or thousands. Write numbers as 1234.5.")
    return True
