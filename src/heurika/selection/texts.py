"""What the readers share: text, numbers and rows that know where they came from."""

import math
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from statistics import fmean, median
from typing import NamedTuple, NoReturn

import numpy as np

from heurika.errors import HeurikaError, suggestion
from heurika.selection.terms import Floats, Goal

MOST_BYTES = 1 << 29
MOST_RESULTS = 50_000_000
MISSING = frozenset({"", "?", "-", "--", "na", "n/a", "#n/a", "nan", "null", "none"})


class Sheet(NamedTuple):
    """A file's rows of text under their headings."""

    path: Path
    headings: list[str]
    rows: list[list[str]]
    lines: list[int]  # of each row
    decimal_comma: bool = False

    def fail(self, row: int, complaint: str) -> NoReturn:
        raise HeurikaError(f"{self.path}, line {self.lines[row]}: {complaint}")

    def position(self, heading: str) -> int:
        """Letter case counts only where two headings differ by nothing else."""
        if heading in self.headings:
            return self.headings.index(heading)
        lowered = [each.lower() for each in self.headings]
        if heading.lower() not in lowered:
            raise HeurikaError(f"{self.path} has no column '{heading}'. {suggestion(heading, self.headings)}")
        return lowered.index(heading.lower())

    def texts(self, heading: str) -> list[str]:
        position = self.position(heading)
        return [row[position] for row in self.rows]

    def number(self, text: str) -> float | None:
        """NaN for a missing value, and None for text that is no number."""
        try:
            return float(text.replace(",", ".") if self.decimal_comma else text)
        except ValueError:
            return math.nan if text.lower() in MISSING else None

    def numbers(self, heading: str, also_missing: frozenset[str] = frozenset()) -> Floats:
        texts = self.texts(heading)
        numbers = [self.number(text) for text in texts]
        for row, (text, number) in enumerate(zip(texts, numbers, strict=True)):
            if number is None and text.lower() not in also_missing:
                self.fail(row, f"{text!r:.40} under '{heading}' is no number. Write one, or leave it empty.")
        return np.array(numbers, float)


def read_text(path: Path) -> str:
    if path.stat().st_size > MOST_BYTES:
        raise HeurikaError(f"{path} is larger than {MOST_BYTES >> 20} MB. Give a sample of its cases.")
    try:
        return path.read_text("utf-8-sig")
    except UnicodeDecodeError:
        raise HeurikaError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None


def tabulate(
    source: object, entries: Iterable[tuple[str, str, float]], goal: Goal
) -> tuple[list[str], list[str], Floats]:
    """Cases, solvers and their table, from (case, solver, result) with NaN for a failure.

    Repeats give their median time, or their mean score; a failure among scores makes a failure.
    """
    repeats: defaultdict[tuple[int, int], list[float]] = defaultdict(list)
    cases: dict[str, int] = {}
    solvers: dict[str, int] = {}
    for case, solver, result in entries:
        cell = cases.setdefault(case, len(cases)), solvers.setdefault(solver, len(solvers))
        repeats[cell].append(math.inf if math.isnan(result) else result)
    if len(cases) * len(solvers) > MOST_RESULTS:
        raise HeurikaError(
            f"{source}: {len(cases):,} cases by {len(solvers):,} solvers is more than {MOST_RESULTS:,} results. "
            "Check which column names the solver, or give fewer cases."
        )
    table = np.full((len(cases), len(solvers)), np.nan)
    for cell, results in repeats.items():
        table[cell] = median(results) if goal == "time" else fmean(results)
    return list(cases), list(solvers), table
