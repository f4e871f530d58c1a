"""`heurika solve`. Its start-up is on the solver's clock, so it imports none of the runner."""

import os
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import NoReturn

from heurika import clock
from heurika.commands import fill
from heurika.config import Project
from heurika.problem import Contest, Value
from heurika.running.choices import checked_time_limit, chosen_params


def become_solver(
    contest: Contest, name: str | None, given: Mapping[str, Value], limit: float | None, input: Path | None
) -> NoReturn:
    """Replaces this process with the solver, whose clock has been running since this process began."""
    _, solver = Project(Path(), contest.problem, contest.solvers).solver(name)
    inherited = {key: os.environ[key] for key in solver.params if key in os.environ}
    params = chosen_params(solver, {**inherited, **given})
    os.environ.update({key: str(value) for key, value in params.items()})
    os.environ[clock.START_VARIABLE] = str(clock.process_start())
    if limit is not None:
        os.environ[clock.LIMIT_VARIABLE] = str(checked_time_limit(limit))
    words = fill(solver.command, {"python": sys.executable, "repeat": 0, **params})
    if input is not None:
        with open(input, "rb") as file:
            os.dup2(file.fileno(), 0)
    os.execvp(words[0], words)
