"""The columns of a CSV file that describe a case, whatever was run on it."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from pathlib import Path

from heurika import progress
from heurika.problem import Value
from heurika.selection.columns import Roles, find_roles, plain, solver_of
from heurika.selection.sheets import read_csv
from heurika.selection.texts import MISSING, Sheet

ByCase = dict[str, dict[str, Value]]

_FIGURE = re.compile(r"[-+$]?(\.?\d[\d.,'_\s]*+(e[-+]?\d+)?%?|inf(inity)?)", re.IGNORECASE)


def read_features(path: Path, features: Sequence[str], columns: Roles) -> ByCase:
    """These features of each case in the file, which need hold no results."""
    sheet = read_csv(path)
    wanted = {name if name in sheet.headings else name.partition("=")[0] for name in features}
    sheet, roles = find_roles(sheet, columns, [sheet.heading(name) for name in wanted])
    return values_by_case(sheet, roles["case"], sorted(wanted), numeric=wanted.intersection(features))


def without_winners(sheet: Sheet, headings: Sequence[str], solvers: Sequence[str]) -> list[str]:
    """A column that mostly names solvers says which did best, whatever it is called."""
    names = {name for solver in solvers for name in (plain(solver), solver_of(solver))}
    kept = []
    for heading in headings:
        counts = Counter(sheet.texts(heading))
        named = [count for text, count in counts.items() if text[:1].isalpha() and plain(text) in names]
        if len(named) > 1 and 2 * sum(named) > counts.total():
            progress.say(f"Column '{heading}' is no feature, as it names solvers.")
        else:
            kept.append(heading)
    return kept


def values_by_case(
    sheet: Sheet,
    case_heading: str,
    headings: Sequence[str],
    *,
    numeric: Collection[str] | None = None,
    strict: bool = True,
) -> ByCase:
    """A column that differs between a case's rows is an error if `strict`, and is else left out.

    Without a list of those that are `numeric`, their contents tell.
    """
    cases = sheet.names(case_heading)
    known: ByCase = {case: {} for case in cases}
    for heading in headings:
        texts, first_rows = sheet.texts(heading), dict[str, int]()
        rows = (row for row, text in enumerate(texts) if text.lower() not in MISSING)
        clash = next(
            (row for row in rows if texts[first_rows.setdefault(cases[row], row)] != texts[row]), None
        )
        if clash is not None and strict:
            sheet.fail(
                clash, f"case '{cases[clash]}' has another '{heading}' in an earlier row. Make them agree."
            )
        if clash is not None:
            progress.say(f"Column '{heading}' is no feature, as it differs within case '{cases[clash]}'.")
            continue
        is_numeric = (
            _are_figures([texts[row] for row in first_rows.values()])
            if numeric is None
            else heading in numeric
        )
        values = sheet.numbers(heading).tolist() if is_numeric else texts
        for case, row in first_rows.items():
            known[case][heading] = values[row]
    return known


def _are_figures(texts: Sequence[str]) -> bool:
    """Where most are, the others are slips to point out, and not the words of a category."""
    return 2 * sum(bool(_FIGURE.fullmatch(text)) for text in texts) > len(texts)
