"""The words that every layer shares: problem, solver, parameter, contest."""

import math
import re
from collections.abc import Mapping
from typing import Literal, NamedTuple, Protocol

from heurika.errors import HeurikaError

Score = int | float
Value = int | float | str
Objective = Literal["max", "min"]
Scoring = Literal["absolute", "relative", "log", "rank"]

Command = tuple[str, ...]
"""Words with `{placeholders}`, run with no shell. The single word `MODULE:NAME` is a Python function."""

TOOLS = ("generator", "judge", "tester", "picture", "measure", "referee")
"""The fields of a problem that hold a command."""

_FUNCTION = re.compile(r"[A-Za-z_][\w.]*:[A-Za-z_]\w*")


def is_function(command: Command) -> bool:
    return len(command) == 1 and _FUNCTION.fullmatch(command[0]) is not None


class Channel(Protocol):
    """Lines to and from a running program. A read that passes the deadline ends the case."""

    def send(self, line: str) -> None: ...

    def receive(self, what: str) -> str:
        """The next line that is not blank. `what`, such as "query 7", names it if it never comes."""
        ...


class Problem(NamedTuple):
    """Where cases come from and how answers are scored. As Python functions, the tools are:

    generator(seed: int) -> str
    judge(input: str, output: str) -> Score         raises WrongAnswer or InputError
    tester(input: str, solver: Channel) -> Score    raises WrongAnswer or InputError
    picture(input: str, output: str) -> str         an SVG or HTML document
    measure(input: str, seed: int | None) -> dict   features that are not the input's first numbers
    """

    objective: Objective
    scoring: Scoring = "absolute"
    time_limit: float | None = None  # wall seconds
    memory_limit: float | None = None  # MB
    output_limit: float = 64.0  # MB a stream
    tool_time_limit: float = 60.0  # for a judge, or a tester while its solver is not at work
    zero_is_score: bool = False
    failure_score: float | None = None  # another score that means a wrong answer
    score_pattern: str | None = None  # in place of `Score = N`
    exit_codes: tuple[int, ...] = (0,)  # that a solver may end with
    inputs: str | None = None
    input_suffixes: tuple[str, ...] = ()  # if any, only such files are inputs, and they may be compressed
    seeds: str | None = None  # to run when the call names no cases
    build: tuple[Command, ...] = ()  # of the tools
    files: tuple[str, ...] = ()  # that the tools need, beside those that their commands name
    generator: Command = ()
    judge: Command = ()
    tester: Command = ()
    picture: Command = ()
    features: tuple[str, ...] = ()
    measure: Command = ()
    # A game has a referee in place of a judge, and its solvers are bots. See `heurika.game`.
    referee: Command = ()
    players: tuple[int, int] = (2, 2)  # the fewest and the most in one match
    turn_limit: float = 1.0  # wall seconds for a reply
    first_turn_limit: float = 10.0  # which includes a bot's start
    settings: Mapping[str, str] = {}  # for the referee
    path_settings: tuple[str, ...] = ()  # those that are paths, which reach it made absolute


class Param(NamedTuple):
    """A range or a list of choices. Integer bounds make an integer."""

    default: Value
    low: float | None = None
    high: float | None = None
    log: bool = False
    choices: tuple[Value, ...] = ()

    @property
    def is_integer(self) -> bool:
        return isinstance(self.low, int) and isinstance(self.high, int)

    @property
    def is_tunable(self) -> bool:
        return len(self.choices) > 1 or self.low != self.high

    def read(self, name: str, given: Value) -> Value:
        """`given` in this parameter's type. The range binds tuning, not a value chosen by hand."""
        if self.choices:
            for choice in self.choices:
                if given == choice or str(given) == str(choice):
                    return choice
            raise HeurikaError(f"{name} = {given}: choose one of {', '.join(map(str, self.choices))}.")
        if isinstance(self.default, str):
            return str(given)
        try:
            number = float(given)
        except ValueError:
            number = math.nan
        if not math.isfinite(number) or (self.is_integer and not number.is_integer()):
            raise HeurikaError(f"{name} = {given}: give {'an integer' if self.is_integer else 'a number'}.")
        if isinstance(self.default, int) and number.is_integer():
            return int(given) if str(given).lstrip("-").isdigit() else int(number)
        return number


class Solver(NamedTuple):
    """A command with parameters. As a Python function it is `solve(input: str, **params)`, and returns
    its answer as text or, where the problem has no judge, its score."""

    command: Command
    build: tuple[Command, ...] = ()
    files: tuple[str, ...] = ()
    params: Mapping[str, Param] = {}


class Contest(NamedTuple):
    """A problem with its solvers, of which the first is the default."""

    name: str
    problem: Problem
    solvers: Mapping[str, Solver]
    summary: str = ""
    commands: Mapping[str, str] = {}  # `heurika NAME KEY` calls the function MODULE:NAME
    # By solver: the function MODULE:NAME that `export` calls, as f(output, *, judge, params, precision).
    exporters: Mapping[str, str] = {}
