"""What schedules would have done, by the recorded results."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from heurika.selection.scenario import Scenario
from heurika.selection.terms import PENALTY, Bools, Floats, Ints, Schedule, Slice


class Outcomes(NamedTuple):
    results: Floats  # [case] PAR10 seconds, or the score
    solved: Bools  # [case]
    ranks: Ints  # [case] how many solvers beat the one that solved it; all that solve it, if it failed


def replay_choices(scenario: Scenario, choices: Ints | Sequence[int] | int) -> Outcomes:
    """Each case gets the solver at that position for the whole cutoff, and features are free."""
    picked = np.arange(len(scenario.cases)), np.asarray(choices)
    return _ranked(scenario, scenario.results[picked], scenario.solved[picked], scenario.losses[picked])


def replay(scenario: Scenario, schedules: Sequence[Schedule]) -> Outcomes:
    """One schedule for each case. Where scores count, its last entry is the choice."""
    solvers = {name: position for position, name in enumerate(scenario.solvers)}
    if scenario.goal != "time":
        return replay_choices(scenario, [solvers[schedule[-1][0]] for schedule in schedules])
    steps = {step.name: position for position, step in enumerate(scenario.steps)}
    cases = zip(schedules, scenario.times, scenario.step_seconds, scenario.presolved, strict=True)

    def finish(
        schedule: Schedule, times: Floats, step_seconds: Floats, presolved: Bools
    ) -> tuple[float, float]:
        """When the case was solved, and how long its last entry took."""
        spent = 0.0
        for entry in schedule:
            if isinstance(entry, str):
                took, solves = step_seconds[steps[entry]], presolved[steps[entry]]
            else:
                solver, budget = entry
                took, solves = min(times[solvers[solver]], budget), times[solvers[solver]] <= budget
            spent += took
            if solves:
                return spent, took
        return np.inf, np.inf

    ends, last = np.array([finish(*case) for case in cases]).T
    solved = ends <= scenario.cutoff
    return _ranked(scenario, np.where(solved, ends, PENALTY * scenario.cutoff), solved, last)


def losses_after(scenario: Scenario, steps: Schedule) -> Floats:
    """[case, solver] What `alone` would cost with each solver."""
    if scenario.goal != "time":
        return scenario.losses
    opening = replay(scenario, [steps] * len(scenario.cases))
    ends = scenario.seconds_of(steps)[:, None] + scenario.times
    return np.where(opening.solved[:, None] | (ends > scenario.cutoff), opening.results[:, None], ends)


def alone(scenario: Scenario, solver: int, steps: Sequence[str] = ()) -> Schedule:
    """These steps, then one solver for all the time that is left."""
    return (*steps, Slice(scenario.solvers[solver], scenario.cutoff))


def _ranked(scenario: Scenario, results: Floats, solved: Bools, own_losses: Floats) -> Outcomes:
    ahead = scenario.solved & ((scenario.losses < own_losses[:, None]) | ~solved[:, None])
    return Outcomes(results, solved, ahead.sum(axis=1))
