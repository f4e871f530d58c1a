"""The columns of a CSV file that say whether a run succeeded: a status, a flag such as `timed_out`, an exit code."""

import re
from collections.abc import Mapping

import numpy as np

from heurika import progress
from heurika.selection.terms import Bools, Goal
from heurika.selection.texts import MISSING, Sheet

STATUSES = ("status", "runstatus", "run_status", "solved", "success")
_TIMEOUTS = ("timeout", "timedout", "timed_out", "is_timeout")
_FAILURES = ("failed", "crashed", "memout", *_TIMEOUTS)
_SUCCESSES = ("ok", "is_solved", "valid", "is_valid", "correct", "feasible", "is_feasible")
_EXIT_CODES = ("exit_code", "exitcode", "exit_status", "return_code", "returncode")
SIGNS = (*_FAILURES, *_SUCCESSES, *_EXIT_CODES)

FAILED = re.compile(
    r"time[ _-]?(out|limit)|timed[ _-]out|t[./]?o\.?|tle|mem(ory)?([ _-]?(out|limit))?|m[./]?o\.?|oom|mle|"
    r"out of memory|crash(ed)?|(judge-)?error|fail(ed|ure)?|wrong|wa|re|output-limit|unsolved|unknown|dnf|"
    r"not_applicable|other|killed|>\s*[\d.,]+"
)
_SOLVED = re.compile(
    r"ok|solved|success(ful)?|(un)?sat(isfiable)?|opt(imal|imum)?|optimum found|ac|accepted|completed?|done|"
    r"correct|finished"
)
_FLAGS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_GOOD_EXITS = (0, 10, 20, 30)  # the last three are how SAT and ASP solvers answer


def is_solved(sheet: Sheet, heading: str, kind: str) -> Bools:
    """By row, from a status. `kind` is what its heading calls it."""
    meanings: dict[str, bool] = {}
    texts = [text.lower() for text in sheet.texts(heading)]
    for text in dict.fromkeys(texts):
        # Under another heading, 0 may be an exit status.
        is_flag = text in _FLAGS and (not text.isdigit() or kind in ("solved", "success"))
        if not (is_flag or text in MISSING or _SOLVED.fullmatch(text) or FAILED.fullmatch(text)):
            sheet.fail(texts.index(text), f"is {text!r:.40} under '{heading}' a success? Write ok or failed.")
        meanings[text] = _FLAGS[text] if is_flag else bool(_SOLVED.fullmatch(text))
    return np.array([meanings[text] for text in texts])


def has_failed(sheet: Sheet, kinds: Mapping[str, str], goal: Goal) -> Bools:
    """By row, from those of these headings whose kind is one of `SIGNS`. A search that timed out keeps its score."""
    failed = np.zeros(len(sheet.rows), bool)
    for heading, kind in kinds.items():
        if kind in SIGNS and (goal == "time" or kind not in _TIMEOUTS):
            marks = _marks(sheet, heading, kind)
            if marks.any():
                progress.say(
                    f"Column '{heading}' marks {marks.sum():,} of {len(marks):,} results as failures."
                )
                failed |= marks
    return failed


def _marks(sheet: Sheet, heading: str, kind: str) -> Bools:
    """A column that holds other things than flags, such as a `timeout` in seconds, marks nothing."""
    if kind in _EXIT_CODES:
        codes = sheet.numbers(heading, FAILED)
        return ~np.isin(codes, _GOOD_EXITS) & ~np.isnan(codes)
    texts = [text.lower().removesuffix(".0") for text in sheet.texts(heading)]
    are_flags = set(texts) <= _FLAGS.keys() | MISSING
    return np.array([are_flags and _FLAGS.get(text) == (kind in _FAILURES) for text in texts])
