"""The study's protocol: five folds as 3:1:1, repeated. Each training is stored as it ends, so a study resumes."""

import json
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from heurika.contests.sat.formula import Array
from heurika.errors import HeurikaError
from heurika.progress import Progress
from heurika.selection.replay import Outcomes
from heurika.selection.scenario import Scenario
from heurika.selection.validation import random_folds
from heurika.store.blobs import digest_of
from heurika.store.database import Store
from heurika.store.rows import Run

FOLDS = 5
KIND, RECORD, VERSION = "study", "trial", 1
RANDOM, HELD_OUT = "random folds", "families held out"


class Parts(NamedTuple):
    """Positions of cases."""

    training: Array
    validation: Array
    test: Array


class Row(NamedTuple):
    """A line of the study's tables."""

    split: str
    method: str
    label: str = ""


Trial = Callable[[Parts, int], Outcomes]
"""Learns with this seed, and says how the test cases fared."""


def family_folds(families: Sequence[str], seed: int) -> Array:
    """Whole families, in random order, each to the fold that is smallest so far."""
    sizes, loads, homes = Counter(families), np.zeros(FOLDS), {}
    for family in np.random.default_rng(seed).permutation(sorted(sizes)).tolist():
        homes[family] = loads.argmin()
        loads[homes[family]] += sizes[family]
    return np.array([homes[family] for family in families])


def parts_of(folds: Array, test: int) -> Parts:
    turned = (folds - test) % FOLDS
    return Parts(*map(np.flatnonzero, (turned > 1, turned == 1, turned == 0)))


def carry_out(
    trials: Mapping[Row, Trial],
    scenario: Scenario,
    families: Sequence[str],
    repeats: int,
    store: Store,
    settings: Mapping[str, int],
) -> dict[Row, Outcomes]:
    """Each case's outcome as a test case, averaged over the repeats. Every row ends a repeat before the next."""
    if len(scenario.cases) < 2 * FOLDS:
        raise HeurikaError(f"{scenario.name} has too few cases for {FOLDS} folds. Give {2 * FOLDS} or more.")
    run = _study_run(store, scenario, settings)
    stored = {tuple(body["key"]): body["outcomes"] for body in store.records(run, RECORD, version=VERSION)}
    totals = {row: np.zeros((len(Outcomes._fields), len(scenario.cases))) for row in trials}
    with Progress("Trainings", repeats * len(trials) * FOLDS) as bar:
        for position, (repeat, row, fold) in enumerate(product(range(repeats), trials, range(FOLDS))):
            is_random = row.split == RANDOM
            folds = (
                random_folds(len(scenario.cases), FOLDS, repeat)
                if is_random
                else family_folds(families, repeat)
            )
            parts, key = parts_of(folds, fold), (*row, repeat, fold)
            if key not in stored:
                stored[key] = [own.tolist() for own in trials[row](parts, repeat * FOLDS + fold)]
                body = {"key": key, "outcomes": stored[key]}
                store.put_record(run, RECORD, body, version=VERSION, position=position)
            totals[row][:, parts.test] += stored[key]
            bar.advance()
    return {row: Outcomes(*total / repeats) for row, total in totals.items()}


def _study_run(store: Store, scenario: Scenario, settings: Mapping[str, int]) -> Run:
    """Named by all that decides its results, so that the same call finds it again."""
    identity = json.dumps([scenario.cases, scenario.solvers, scenario.results.tolist(), settings])
    name = f"{KIND}-{digest_of(identity.encode())[:12]}"
    begun = [run for run in store.runs(KIND) if run.name == name]
    return begun[0] if begun else store.add_run(name, setup={}, params=settings, contest="sat", kind=KIND)
