"""A solver's answer, in the SAT competitions' format."""

import re
from typing import Literal, NamedTuple

import numpy as np

from heurika.contests.sat.formula import Array
from heurika.errors import WrongAnswer

Verdict = Literal["SATISFIABLE", "UNSATISFIABLE", "UNKNOWN"]

EXIT_CODES: dict[Verdict, int] = {"SATISFIABLE": 10, "UNSATISFIABLE": 20, "UNKNOWN": 0}

_PER_LINE = 12
_STATUS = re.compile(r"^[ \t]*s[ \t]+(.*?)\s*?$", re.MULTILINE | re.IGNORECASE)
_VALUES = re.compile(r"^[ \t]*v[ \t](.*)", re.MULTILINE | re.IGNORECASE)
_NOT_A_LITERAL = re.compile(r"(?<!\S)(?!-?[0-9]{1,10}(?!\S))\S+")


class Answer(NamedTuple):
    verdict: Verdict
    signs: Array | None = None  # [variables + 1]: 1 for true, -1 for false, 0 for no value

    def text(self) -> str:
        lines = [f"s {self.verdict}"]
        if self.signs is not None:
            literals = np.arange(len(self.signs)) * np.where(self.signs > 0, 1, -1)
            words = [*map(str, literals[1:].tolist()), "0"]
            lines += ["v " + " ".join(words[at : at + _PER_LINE]) for at in range(0, len(words), _PER_LINE)]
        return "\n".join(lines) + "\n"


UNSATISFIABLE, UNKNOWN = Answer("UNSATISFIABLE"), Answer("UNKNOWN")


def read_verdict(output: str) -> Verdict:
    said = {status.upper() for status in _STATUS.findall(output)}
    if len(said) > 1:
        raise WrongAnswer(f"the `s` lines differ: {', '.join(sorted(said))[:80]}. Print one.")
    for verdict in EXIT_CODES:
        if verdict in said:
            return verdict
    raise WrongAnswer("there is no line `s SATISFIABLE` or `s UNSATISFIABLE`. Print one.")


def read_answer(output: str, variables: int) -> Answer:
    """A model may leave variables out, and other lines are the solver's own."""
    verdict = read_verdict(output)
    if verdict != "SATISFIABLE":
        return Answer(verdict)
    words = " ".join(_VALUES.findall(output))
    if stray := _NOT_A_LITERAL.search(words):
        raise WrongAnswer(f"{stray[0][:40]!r} in a `v` line is not a literal.")
    numbers = np.array(words.split(), np.int64)
    if not len(numbers) or numbers[-1] or not numbers[:-1].all():
        raise WrongAnswer("a model is `v` lines of literals, with one 0 at the very end. Print it so.")
    literals = numbers[:-1]
    if len(beyond := literals[np.abs(literals) > variables]):
        raise WrongAnswer(f"the model has literal {beyond[0]}, but the formula has {variables} variables.")
    signs = signs_of(literals, variables)
    if len(twice := literals[signs[np.abs(literals)] != np.sign(literals)]):
        raise WrongAnswer(f"the model makes variable {abs(twice[0])} both true and false.")
    return Answer(verdict, signs)


def signs_of(literals: Array, variables: int) -> Array:
    signs = np.zeros(variables + 1, np.int8)
    signs[np.abs(literals)] = np.sign(literals)
    return signs
