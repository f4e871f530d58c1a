"""What a run would give a solver from outside, and a judge will not: variables and arguments."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Protocol

from heurika.clock import LIMIT_VARIABLE
from heurika.commands import fill
from heurika.errors import HeurikaError
from heurika.problem import Command, Problem, Solver, Value
from heurika.running.building import build_params
from heurika.running.choices import chosen_params

RANGE_COLUMN = "heurika_range"
"""A file with several settings says on standard error which it took, so that the check can tell."""

STAND_INS = {"seed": 0, "repeat": 0}
"""For the placeholders that mean nothing on a judge."""


class Tuned(Protocol):
    """A finished search, as `heurika.tune` returns it."""

    @property
    def best(self) -> Mapping[str, Value]: ...

    @property
    def feature(self) -> str | None: ...

    @property
    def rules(self) -> Sequence[tuple[float | None, Mapping[str, Value]]]: ...


class Baking(NamedTuple):
    """A setting for each range of a feature. With one setting there is no feature."""

    settings: Sequence[Mapping[str, Value]]
    time_limit: float | None
    feature: str | None = None
    position: int = 0  # of the feature, among the input's first numbers
    bounds: Sequence[float] = ()  # the top of each range but the last, included
    notes: tuple[str, ...] = ()

    def range_of(self, features: Mapping[str, Value]) -> int:
        value = float(features.get(self.feature or "", "inf"))
        return sum(value > bound for bound in self.bounds)

    def conditions(self) -> list[str]:
        """Each range as `--where` would have it."""
        lows = ["", *(f"{bound} < " for bound in self.bounds)]
        highs = [*(f" <= {bound}" for bound in self.bounds), ""]
        return [f"{low}{self.feature or ''}{high}" for low, high in zip(lows, highs, strict=True)]

    def variables(self) -> list[dict[str, str]]:
        limit = {LIMIT_VARIABLE: f"{self.time_limit:g}"} if self.time_limit else {}
        return [{name: str(value) for name, value in setting.items()} | limit for setting in self.settings]

    def arguments(self, words: Command) -> list[list[str]]:
        return [fill(words, {**STAND_INS, "input": "/dev/stdin", **setting}) for setting in self.settings]


def choose_baking(
    problem: Problem, solver: Solver, given: Mapping[str, Value], tuned: Tuned | None, *, obstacle: str = ""
) -> Baking:
    """The defaults, then what the search found, then the `given` values. An `obstacle` rules out ranges."""

    def setting(found: Mapping[str, Value]) -> dict[str, Value]:
        return chosen_params(solver, {**found, **given})

    if tuned and solver.params and (foreign := tuned.best.keys() - solver.params.keys()):
        raise HeurikaError(
            f"The search set {min(foreign)}, which this solver does not have. "
            "Name the solver that was tuned with --solver, or tune this one."
        )
    single = Baking([setting(tuned.best if tuned else {})], problem.time_limit)
    settings = [setting(found) for _, found in tuned.rules] if tuned else []
    if tuned is None or tuned.feature is None or not settings:
        return single
    compiled = [name for name in build_params(solver) if len({each[name] for each in settings}) > 1]
    if tuned.feature not in problem.features:
        obstacle = f"{tuned.feature} is not among the input's first numbers, which `features` names"
    elif compiled:
        obstacle = f"{compiled[0]} is fixed when the file is compiled"
    elif not obstacle:
        bounds = [bound for bound, _ in tuned.rules if bound is not None]
        return Baking(
            settings, problem.time_limit, tuned.feature, problem.features.index(tuned.feature), bounds
        )
    return single._replace(notes=(f"The best single setting stands in for the rules, because {obstacle}.",))
