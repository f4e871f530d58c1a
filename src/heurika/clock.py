"""A solver's view of its time limit. Imports next to nothing, because it runs on the solver's clock."""

import os
import time

LIMIT_VARIABLE = "HEURIKA_TIME_LIMIT"
START_VARIABLE = "HEURIKA_START"


def time_limit(default: float) -> float:
    """The seconds that the whole process may take: the run's limit, or `default` outside a run."""
    return float(os.environ.get(LIMIT_VARIABLE, default))


def process_start() -> float:
    """When this process began, on the scale of `time.monotonic`, so that start-up and imports count."""
    if START_VARIABLE in os.environ:
        return float(os.environ[START_VARIABLE])
    return time.monotonic() - time.process_time()
