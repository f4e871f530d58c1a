"""The trainings of policies: their ranking, curves and diagnostics."""

from typing import Any

from heurika.policies.ranking import summarise
from heurika.policies.records import TRAINING, load_curve
from heurika.store.database import Store


def describe(store: Store) -> list[dict[str, Any]]:
    """The newest first. One that is still going has its curves so far."""
    trainings = []
    for run in reversed(store.runs(TRAINING)):
        curves = [
            {**trial.params, "points": [point._asdict() for point in curve]}
            for trial in store.children(run)
            if (curve := load_curve(store, trial))
        ]
        training = summarise(store, run)._replace(output="")  # a page may be shared, so it names no folder
        if curves or training.standings:
            trainings.append(training.to_json() | {"curves": curves})
    return trainings
