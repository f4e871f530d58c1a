"""From the words that name a game's bots to frozen programs."""

import os
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from shutil import which

from heurika.config import Project
from heurika.errors import HeurikaError, suggestion
from heurika.problem import Problem, Value, is_function
from heurika.running.building import build_params, freeze_solver
from heurika.running.choices import chosen_params, chosen_solver, given_params
from heurika.running.job import Entrant, Setup
from heurika.running.request import Request
from heurika.store.database import Store

MOST_BOTS = 64

_LABELLED = re.compile(r"([\w-]+)=(.+)", re.DOTALL)


def freeze_entrants(request: Request, project: Project, store: Store) -> list[Entrant]:
    """The solver, then its opponents: by default the project's other bots, or else itself."""
    if request.command and request.solver:
        raise HeurikaError("--solver and --command both say what to run. Give one of them.")
    first = request.command or request.solver or project.solver()[0]
    specs = [first, *(request.opponents or [name for name in project.solvers if name != first] or [first])]
    if len(specs) > MOST_BOTS:
        raise HeurikaError(f"There are {len(specs)} bots, and the most is {MOST_BOTS}. Name fewer.")
    if request.turn_limit and not is_function(project.problem.referee):
        raise HeurikaError("A referee that is a command times the turns itself. Leave out --turn-limit.")
    names = names_of(specs)
    entrants = []
    for spec, name, given in zip(specs, names, params_by_bot(request.params, names), strict=True):
        labelled = _LABELLED.fullmatch(spec)
        bot = _entrant(labelled[2] if labelled else spec, given, request, project, store)
        _check_fit(project.problem, entrant := bot._replace(name=name))
        entrants.append(entrant)
    return entrants


def names_of(specs: Sequence[str]) -> list[str]:
    """`LABEL=BOT` is called by its label. A name's second use gets `#2`."""
    uses: Counter[str] = Counter()
    names = []
    for spec in specs:
        name = labelled[1] if (labelled := _LABELLED.fullmatch(spec)) else spec
        uses[name] += 1
        names.append(name if uses[name] == 1 else f"{name}#{uses[name]}")
    return names


def params_by_bot(params: Mapping[str, Value], names: Sequence[str]) -> list[dict[str, Value]]:
    """`BOT.KEY` is that bot's, and a bare key the first's."""
    given: dict[str, dict[str, Value]] = {name: {} for name in names}
    for key, value in params.items():
        bot, _, param = key.rpartition(".")
        if bot and bot not in given:
            raise HeurikaError(f"--param {key}: there is no bot '{bot}'. {suggestion(bot, names)}")
        given[bot or names[0]][param] = value
    return list(given.values())


def _entrant(
    spec: str, given: Mapping[str, Value], request: Request, project: Project, store: Store
) -> Entrant:
    if spec not in project.solvers and (kept := _kept(spec, store)):
        if fixed := given.keys() & build_params(kept.solver):
            raise HeurikaError(f"'{spec}' was built with its {min(fixed)}. Leave that parameter out.")
        return kept._replace(params={**kept.params, **given_params(kept.solver, given)})
    is_solver = spec in project.solvers
    is_file = os.path.isfile(Path(request.folder, spec))
    if not (is_solver or is_file or re.search(r"[\s:{'\"]", spec) or which(spec)):
        raise HeurikaError(f"There is no bot, run or program '{spec}'. {suggestion(spec, project.solvers)}")
    own = request._replace(
        solver=spec if is_solver else None, command=None if is_solver else spec, params=given
    )
    _, solver, home = chosen_solver(own, project)
    params = chosen_params(solver, given)
    return Entrant(spec, *freeze_solver(solver, params, home, store.blobs), params)


def _kept(spec: str, store: Store) -> Entrant | None:
    """`RUN` is the program that an earlier run or arena kept of its first bot, and `RUN/BOT` of another."""
    for run in store.runs(None):
        if (spec == run.name or spec.startswith(f"{run.name}/")) and "solver" in run.setup:
            bots = Setup.of(run, str(store.folder.parent)).entrants(run.params)
            by_spec = {f"{run.name}/{bot.name}": bot for bot in bots} | {run.name: bots[0]}
            if spec in by_spec:
                return by_spec[spec]
    return None


def _check_fit(problem: Problem, bot: Entrant) -> None:
    if is_function(bot.solver.command) and not is_function(problem.referee):
        raise HeurikaError(
            f"'{bot.name}' is a Python object, and a referee that is a command starts programs. "
            "Give the bot a command that reads and prints the game's lines."
        )
