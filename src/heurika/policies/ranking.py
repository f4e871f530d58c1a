"""A training's designs in order of reward, with their diagnostics. This does not need PyTorch."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from statistics import fmean
from typing import Any, NamedTuple

from heurika.analysis.intervals import Estimate, estimate
from heurika.policies.dependence import Finding, find_dependence
from heurika.policies.plan import load_plan
from heurika.policies.records import Labels, Point, Trial, load_curve, load_facts, load_trial
from heurika.store.database import Store
from heurika.store.rows import Run

NEGLIGIBLE = 0.03  # of all that training gained


class Standing(NamedTuple):
    """A design over its seeds. The rates of training are None without PPO."""

    design: str
    reward: Estimate
    trials: Sequence[Trial]
    steps_per_s: float | None
    useful_steps_per_s: float | None
    update_s: float | None
    peak_memory_mb: float | None
    latency_ms: float
    invalid_rate: float
    correction_rate: float
    corrections: Sequence[float]  # by slot
    collisions: Sequence[
        tuple[int, int, float]
    ]  # earlier, later, and their share of all; the commonest first
    labels: Labels | None

    def to_json(self) -> dict[str, Any]:
        mean, low, high, _ = self.reward
        trials = [
            {"seed": own.seed, **own.effort._asdict(), **own.evaluation._asdict()} for own in self.trials
        ]
        return self._asdict() | {
            "reward": mean,
            "interval": [low, high] if math.isfinite(low) else None,
            "trials": trials,
            "labels": self.labels and self.labels._asdict(),
        }


class Training(NamedTuple):
    name: str
    env: str
    slots: Sequence[str]
    optimum: float | None
    output: str
    standings: Sequence[Standing]  # the best first; those with no finished trial are left out
    finding: Finding | None  # where designs are compared

    @property
    def best(self) -> Trial:
        """Of the design that fits."""
        fits = self.finding.fits if self.finding else self.standings[0].design
        trials = next(own.trials for own in self.standings if own.design == fits)
        return max(trials, key=lambda trial: trial.evaluation.reward)

    def to_json(self) -> dict[str, Any]:
        document = self._asdict() | {"finding": self.finding and self.finding._asdict()}
        return document | {"standings": [own.to_json() for own in self.standings]}


def summarise(store: Store, run: Run) -> Training:
    plan, facts, children = load_plan(store, run), load_facts(store, run), store.children(run)
    trials = [trial for child in children if (trial := load_trial(store, child))]
    by_design = {design: [own for own in trials if own.design == design] for design in plan.designs}
    standings = sorted(
        (_standing(own) for own in by_design.values() if own), key=lambda own: -own.reward.mean
    )
    finding = None
    if len(standings) > 1 and len(trials) == len(children):
        best, start = standings[0].reward.mean, _first_reward(load_curve(store, child) for child in children)
        rewards = {design: [own.evaluation.reward for own in by_design[design]] for design in plan.designs}
        clashes = any(own.invalid_rate for own in standings) or any(
            point.correction_rate for child in children for point in load_curve(store, child)
        )
        finding = find_dependence(rewards, NEGLIGIBLE * abs(best - start), has_clashes=clashes)
    return Training(run.name, plan.env, facts.slots, facts.optimum, plan.output or "", standings, finding)


def _first_reward(curves: Iterable[Sequence[Point]]) -> float:
    firsts = (next((point.reward for point in curve if point.reward is not None), None) for curve in curves)
    return min((first for first in firsts if first is not None), default=0.0)


def _standing(trials: Sequence[Trial]) -> Standing:
    plays, efforts = [own.evaluation for own in trials], [own.effort for own in trials if own.effort.updates]
    pace = fmean(own.steps / own.seconds for own in efforts) if efforts else None
    invalid_rate, collisions = fmean(own.invalid_rate for own in plays), Counter[tuple[int, int]]()
    for earlier, later, times in (collision for own in plays for collision in own.collisions):
        collisions[earlier, later] += times
    total = collisions.total()
    return Standing(
        trials[0].design,
        estimate([own.reward for own in plays]),
        trials,
        steps_per_s=pace,
        useful_steps_per_s=pace and pace * (1 - invalid_rate),
        update_s=fmean(own.update_seconds / own.updates for own in efforts) if efforts else None,
        peak_memory_mb=max((own.peak_memory_mb for own in efforts), default=None),
        latency_ms=fmean(own.latency_ms for own in plays),
        invalid_rate=invalid_rate,
        correction_rate=fmean(own.correction_rate for own in plays),
        corrections=list(map(fmean, zip(*(own.corrections for own in plays), strict=True))),
        collisions=[(*pair, times / total) for pair, times in collisions.most_common()],
        labels=trials[0].labels,
    )
