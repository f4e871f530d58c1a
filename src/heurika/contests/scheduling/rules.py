"""The contest's rules: its generator, its two file formats and its score. Pure Python."""

import random
import re
from collections.abc import Sequence
from typing import NamedTuple

from heurika.errors import HeurikaError, InputError, WrongAnswer

TYPES = 26
MAX_DAYS = 365
MAX_DECAY = 100
MAX_GAIN = 20_000
BASE_SCORE = 1_000_000

Schedule = list[int]
"""The type held on each day. Days and types count from 0 in code, and from 1 in files."""


class Instance(NamedTuple):
    decay: list[int]  # [type], the statement's c
    gains: list[list[int]]  # [day][type], the statement's s


def generate(seed: int) -> str:
    """The input that the official generator makes from `seed`."""
    rng = random.Random(seed)
    decay = [rng.randrange(MAX_DECAY + 1) for _ in range(TYPES)]
    gains = [[rng.randrange(MAX_GAIN + 1) for _ in range(TYPES)] for _ in range(MAX_DAYS)]
    return write_input(Instance(decay, gains))


def judge(input: str, output: str) -> int:
    instance = read_input(input)
    return score(satisfaction(instance, read_schedule(output, len(instance.gains)))[-1])


def score(total: int) -> int:
    """The contest's score for the last day's satisfaction."""
    return max(BASE_SCORE + total, 0)


def satisfaction(instance: Instance, schedule: Sequence[int]) -> list[int]:
    """The running total at the end of each day."""
    last = [0] * TYPES
    daily_decay = sum(instance.decay)
    total = longing = 0  # longing is sum(c[i] * (day - last[i]))
    totals = []
    for day, (gains, held) in enumerate(zip(instance.gains, schedule, strict=True), 1):
        longing += daily_decay - instance.decay[held] * (day - last[held])
        last[held] = day
        total += gains[held] - longing
        totals.append(total)
    return totals


def write_input(instance: Instance) -> str:
    rows = [[len(instance.gains)], instance.decay, *instance.gains]
    return "".join(" ".join(map(str, row)) + "\n" for row in rows)


def write_schedule(schedule: Sequence[int]) -> str:
    return "".join(f"{held + 1}\n" for held in schedule)


def read_input(text: str) -> Instance:
    """Lines of one or two numbers may follow the table: the statement's tasks B and C put a schedule and
    queries there. They are ignored."""
    lines = _lines(text)
    if not lines:
        raise InputError("The input is empty. Its first line must be the number of days.")
    (days,) = _row(lines[0], "the number of days", 1, 1, MAX_DAYS)
    if len(lines) < days + 2:
        raise InputError(
            f"The input ends at line {lines[-1].number}, but D = {days} needs a line of decay rates and "
            f"{days} of gains. Add the {days + 2 - len(lines)} missing, or lower D."
        )
    decay = _row(lines[1], "the decay rates", TYPES, 0, MAX_DECAY)
    gains = [_row(lines[day + 1], f"day {day}'s gains", TYPES, 0, MAX_GAIN) for day in range(1, days + 1)]
    for line in lines[days + 2 :]:
        if len(line.words) > 2:
            raise InputError(
                f"Input line {line.number}: the table goes on after day {days}. Remove the line, or raise D."
            )
    return Instance(decay, gains)


def read_schedule(text: str, days: int) -> Schedule:
    """Any white space may part the days, as in the official judge."""
    schedule = []
    for line in _lines(text):
        place = f"Answer line {line.number}"
        schedule += [held - 1 for held in _integers(line.words, place, 1, TYPES, WrongAnswer)]
        if len(schedule) > days:
            raise WrongAnswer(f"{place}: the answer goes on after day {days}. Print one type for each day.")
    if len(schedule) < days:
        raise WrongAnswer(
            f"The answer ends after {len(schedule)} of {days} days. Print one type for each day."
        )
    return schedule


class _Line(NamedTuple):
    number: int
    words: list[str]


_is_integer = re.compile(r"[+-]?[0-9]{1,18}").fullmatch


def _lines(text: str) -> list[_Line]:
    """The lines that are not blank."""
    numbered = enumerate(text.removeprefix("\ufeff").splitlines(), 1)
    return [_Line(number, words) for number, line in numbered if (words := line.split())]


def _row(line: _Line, what: str, count: int, low: int, high: int) -> list[int]:
    place = f"Input line {line.number} ({what})"
    if len(line.words) != count:
        wanted = "one integer alone" if count == 1 else f"{count} integers with spaces between"
        raise InputError(f"{place}: the number of values is {len(line.words)}. Write {wanted}.")
    return _integers(line.words, place, low, high, InputError)


def _integers(words: list[str], place: str, low: int, high: int, error: type[HeurikaError]) -> list[int]:
    numbers = []
    for word in words:
        if not (_is_integer(word) and low <= (number := int(word)) <= high):
            raise error(f"{place}: {word[:20]!r} is not allowed. Write an integer from {low} to {high}.")
        numbers.append(number)
    return numbers
