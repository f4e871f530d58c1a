"""What a user asks for: which solver, on which cases, and where."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from types import MappingProxyType
from typing import NamedTuple

from heurika.problem import Value


class Request(NamedTuple):
    """The options that `run`, `tune` and `arena` share. Each means what it does on the command line."""

    folder: str | Path = "."
    contest: str | None = None
    solver: str | None = None
    command: str | None = None
    params: Mapping[str, Value] = MappingProxyType({})
    time_limit: float | None = None
    seeds: str | Iterable[int] | None = None
    inputs: str | Path | None = None
    where: str | None = None
    jobs: int | None = None
    cluster: str | None = None
    name: str | None = None
    note: str = ""
    resume: str | None = None
    # For a game:
    opponents: Sequence[str] = ()
    referee: str | None = None
    turn_limit: float | None = None
    settings: Mapping[str, str] = MappingProxyType({})

    @property
    def names_cases(self) -> bool:
        return (self.seeds, self.inputs, self.where) != (None, None, None)
