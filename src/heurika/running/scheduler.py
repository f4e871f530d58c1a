"""The one scheduler: it asks a plan for jobs, gives them to workers, and stores what comes back."""

from collections.abc import Callable, Iterable
from time import monotonic
from typing import Protocol

from heurika.running.job import Finished, Job
from heurika.store.database import Store
from heurika.store.rows import Result

SAVE_SECONDS = 0.1


class Plan(Protocol):
    """To resume a plan is to tell it its stored results before the first `next_job`."""

    def next_job(self) -> Job | None:
        """None means none yet; when nothing is running either, the plan is finished."""
        ...

    def tell(self, result: Result) -> None: ...


class Workers(Protocol):
    def has_room(self) -> bool:
        """Always true while they are not busy."""
        ...

    def is_busy(self) -> bool: ...

    def submit(self, job: Job) -> None: ...

    def collect(self, seconds: float) -> list[Finished]:
        """What finishes within `seconds`. Every submitted job comes back exactly once, all its seats together."""
        ...


class JobList:
    """The plainest plan: these jobs, but for those whose results it has been told."""

    def __init__(self, jobs: Iterable[Job]) -> None:
        self._jobs = iter(jobs)
        self._stored: set[tuple[int, str, int]] = set()
        self._begun = False

    def next_job(self) -> Job | None:
        self._begun = True
        return next(
            (job for job in self._jobs if (job.run, job.case.name, job.repeat) not in self._stored), None
        )

    def tell(self, result: Result) -> None:
        if not self._begun:
            self._stored.add(result[:3])


def execute(plan: Plan, workers: Workers, store: Store, on_result: Callable[[Result], None]) -> None:
    """Quick results are saved together, but none waits longer than `SAVE_SECONDS`."""
    unsaved: list[Finished] = []
    save_due = 0.0
    try:
        while True:
            while workers.has_room() and (job := plan.next_job()):
                workers.submit(job)
            if not workers.is_busy():
                return
            done = workers.collect(max(0.0, save_due - monotonic()) if unsaved else 1.0)
            unsaved += done
            if unsaved and monotonic() >= save_due:
                store.add_results(unsaved)
                unsaved, save_due = [], monotonic() + SAVE_SECONDS
            for result, _ in done:
                plan.tell(result)
                on_result(result)
    finally:
        if unsaved:
            store.add_results(unsaved)
