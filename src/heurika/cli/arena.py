from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from heurika.arena.formats import Format
from heurika.cli.options import Json, read_params
from heurika.errors import HeurikaError


def arena(
    *bots: str,
    against: str | None = None,
    format: Format | None = None,
    seats: int | None = None,
    contest: str | None = None,
    referee: str | None = None,
    seeds: str | None = None,
    inputs: Path | None = None,
    where: str | None = None,
    param: list[str] | None = None,
    settings: Annotated[list[str] | None, Parameter(name="--set")] = None,
    turn_limit: float | None = None,
    time_limit: float | None = None,
    jobs: int | None = None,
    cluster: str | None = None,
    name: str | None = None,
    note: str = "",
    resume: str | None = None,
    json: Json = False,
) -> int:
    """
    Parameters
    ----------
    bots
        Each a solver's name, a command, MODULE:NAME, or RUN/BOT for one that an earlier arena kept.
        LABEL=BOT gives it a name. By default all the solvers.
    against
        Duel with this bot, and stop as soon as one is shown to be better.
    format
        By default a round robin.
    seats
        Bots in a match. By default the fewest that the game takes.
    contest
        A contest's name, or MODULE:NAME, in place of heurika.toml.
    referee
        MODULE:NAME, or a command that starts the bots {p1} and {p2} and prints their scores.
    seeds
        Such as 0-99,200 (both ends included), or a file of seeds. The format is played once on each.
    inputs
        A folder of input files.
    where
        Only the cases that meet a condition on their features, such as "N < 40".
    param
        BOT.KEY=VALUE, for each parameter to set. A bare KEY is the first bot's.
    settings
        KEY=VALUE, for each of the referee's settings.
    turn_limit
        Wall seconds for each reply.
    time_limit
        Wall seconds for all of a bot's replies in a match.
    jobs
        Matches at a time. By default the physical cores.
    cluster
        The address of a Dask scheduler whose workers play the matches.
    name
        A name for the arena.
    note
        A few words to remember it by.
    resume
        Play what this arena still lacks, with the programs that it kept.
    """
    from heurika.arena.holding import run_arena
    from heurika.cli.arena_view import print_standings
    from heurika.config import load_project

    if against is not None:
        if format not in (None, "duel"):
            raise HeurikaError("--against is a duel. Leave out --format.")
        bots, format = (*(bots or load_project(contest=contest).solver()[:1]), against), "duel"
    standings = run_arena(
        bots,
        format=format,
        seats=seats,
        contest=contest,
        referee=referee,
        seeds=seeds,
        inputs=inputs,
        where=where,
        params=read_params(param),
        settings=read_params(settings, "--set"),
        turn_limit=turn_limit,
        time_limit=time_limit,
        jobs=jobs,
        cluster=cluster,
        name=name,
        note=note,
        resume=resume,
    )
    print_standings(standings, json=json)
    return int(any(match.faults for match in standings.matches))
