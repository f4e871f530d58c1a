"""Trains a selector. Its few choices are made by trying each on cases that the trees in question never saw."""

from collections.abc import Iterator

import numpy as np
from threadpoolctl import threadpool_limits

from heurika.selection.forest import likeness_out_of_bag
from heurika.selection.growing import Grower, Grown
from heurika.selection.opening import opening_for, step_sets
from heurika.selection.replay import replay
from heurika.selection.scenario import Scenario
from heurika.selection.selector import Selector
from heurika.selection.terms import Floats, Schedule, Slice

TREES = 200
MOST_CASES = 5000

TRIAL_TREES = 60
_MOST_TRIED_CASES = 1500
CAUTIONS = {"time": (0.02,), "score": (0.02, 0.5, 0.8)}


def train(scenario: Scenario, *, trees: int = TREES, seed: int = 0) -> Selector:
    """Where features are of no use it returns one schedule for all cases, or the single best solver alone."""
    scenario = scenario.subset(np.random.default_rng(seed).permutation(len(scenario.cases))[:MOST_CASES])
    grower = Grower(scenario, seed)
    with threadpool_limits(1):  # the products are small, and threads would only wait for each other
        _, best = min(_trials(scenario, grower), key=lambda trial: trial[0])
    if not best.needed_features:
        return best
    steps = [entry for entry in best.opening if isinstance(entry, str)]
    forest = grower.grow(scenario.readable(steps), trees).forest
    return best._replace(forest=forest, leaves=forest.leaves(scenario.values))


def _trials(scenario: Scenario, grower: Grower) -> Iterator[tuple[float, Selector]]:
    """Small selectors with their mean loss, the simplest first."""
    tried = scenario.subset(np.arange(min(len(scenario.cases), _MOST_TRIED_CASES)))

    def trial(grown: Grown, opening: Schedule) -> Iterator[tuple[float, Selector]]:
        selector = _assemble(scenario, grown, opening)
        if not np.isfinite(selector.losses).any():
            return
        weights = likeness_out_of_bag(selector.leaves, grown.unseen, len(tried.cases))
        for caution in CAUTIONS["time" if scenario.goal == "time" else "score"]:
            schedules = selector._replace(caution=caution).schedules_by(weights)
            yield scenario.sign * replay(tried, schedules).results.mean(), selector._replace(caution=caution)

    blind, usual = grower.grow(np.arange(0), 1), scenario.single_best
    single = _assemble(scenario, blind, ())
    single = single._replace(solvers=(scenario.solvers[usual],), losses=np.zeros_like(single.losses[:, :1]))
    yield tried.losses[:, usual].mean(), single
    if scenario.goal == "time":
        yield from trial(blind, ())
    everything = np.arange(len(scenario.features))
    informed = grower.grow(everything, TRIAL_TREES)
    for steps in step_sets(scenario, informed.importance):
        columns = scenario.readable(steps)
        if steps or len(columns):
            grown = informed if len(columns) == len(everything) else grower.grow(columns, TRIAL_TREES)
            yield from trial(grown, opening_for(scenario, steps))


def _assemble(scenario: Scenario, grown: Grown, opening: Schedule) -> Selector:
    delays = np.zeros(len(scenario.cases))
    if scenario.goal == "time":
        losses, delays = _after(opening, scenario)
    else:
        shortfalls = scenario.losses - scenario.losses.min(axis=1, keepdims=True)
        losses = shortfalls / (shortfalls.max() or 1)
    return Selector(
        scenario.goal,
        scenario.cutoff,
        scenario.solvers,
        scenario.features,
        opening,
        grown.forest,
        grown.forest.leaves(scenario.values),
        losses.astype(np.float32),
        delays.astype(np.float32),
        caution=1.0,
    )


def _after(opening: Schedule, scenario: Scenario) -> tuple[Floats, Floats]:
    """Each time as a share of what the opening leaves, infinite where it is of no use; and the opening's seconds."""
    paid = [step.name in opening for step in scenario.steps]
    tries = sum(entry.seconds for entry in opening if isinstance(entry, Slice))
    delays = tries + scenario.step_seconds[:, paid].sum(axis=1)
    left = (scenario.cutoff - delays)[:, None]
    is_open = ~replay(scenario, [opening] * len(scenario.cases)).solved
    is_useful = is_open[:, None] & (scenario.times <= left) & (left > 0)
    return np.divide(scenario.times, left, out=np.full(is_useful.shape, np.inf), where=is_useful), delays
