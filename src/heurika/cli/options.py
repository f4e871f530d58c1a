"""The options that several commands share."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter

from heurika.errors import HeurikaError

Json = Annotated[bool, Parameter(help="Print one JSON document.", show_default=False)]
Flag = Annotated[bool, Parameter(show_default=False)]


@Parameter(name="*")
@dataclass(kw_only=True)
class RunOptions:
    """
    Parameters
    ----------
    contest
        A contest's name, or MODULE:NAME, in place of heurika.toml.
    solver
        A solver of the project or the contest. By default the first.
    command
        A command to run as the solver.
    seeds
        Such as 0-99,200 (both ends included), or a file of seeds.
    inputs
        A folder of input files.
    where
        Only the cases that meet a condition on their features, such as "N < 40".
    param
        KEY=VALUE, for each parameter to set.
    opponent
        In a game, each bot to play against. By default the other solvers, or else itself at its defaults.
    set
        In a game, KEY=VALUE for each of the referee's settings.
    time_limit
        Wall seconds for each case.
    jobs
        Cases at a time. By default the physical cores.
    cluster
        The address of a Dask scheduler whose workers run the cases.
    name
        A name for the run.
    note
        A few words to remember it by.
    resume
        Do what this run still lacks, with the program that it kept.
    """

    contest: str | None = None
    solver: str | None = None
    command: str | None = None
    seeds: str | None = None
    inputs: Path | None = None
    where: str | None = None
    param: list[str] | None = None
    opponent: list[str] | None = None
    set: list[str] | None = None
    time_limit: float | None = None
    jobs: int | None = None
    cluster: str | None = None
    name: str | None = None
    note: str | None = None
    resume: str | None = None

    def given(self) -> dict[str, Any]:
        """As the Python functions take them."""
        options = {key: value for key, value in vars(self).items() if value is not None}
        return {
            "params": read_params(options.pop("param", None)),
            "opponents": options.pop("opponent", ()),
            "settings": read_params(options.pop("set", None), "--set"),
            **options,
        }


def read_params(assignments: list[str] | None, option: str = "--param") -> dict[str, str]:
    params = {}
    for assignment in assignments or ():
        name, equals, value = assignment.partition("=")
        if not equals:
            raise HeurikaError(f"{option} {assignment} has no value. Write {option} {assignment}=VALUE.")
        params[name.strip()] = value.strip()
    return params
