"""Keeps a station's task going on each of the scheduler's workers."""

import operator
import pkgutil
from collections.abc import Collection

from distributed import Client, Future, KilledWorker

from heurika.errors import HeurikaError
from heurika.running.cluster.machine import runner_edition

_STATION = "heurika.running.cluster.station:serve"


class Leases:
    def __init__(self, client: Client, run: str, most_slots: int | None) -> None:
        self._client, self._terms = client, (run, runner_edition(), most_slots)
        self.held: dict[str, Future[None]] = {}
        self.unfit: dict[str, str] = {}
        """The workers that cannot do this run's jobs, each with the reason."""

    def renew(self, workers: Collection[str]) -> list[str]:
        """Takes the workers that there are now, and returns those whose stations have ended."""
        ended = [worker for worker, task in self.held.items() if task.done() or worker not in workers]
        for worker in ended:
            # To drop a future is to cancel its task.
            if reason := _complaint(self.held.pop(worker)):
                self.unfit[worker] = reason
        self.unfit = {worker: reason for worker, reason in self.unfit.items() if worker in workers}
        for worker in {*workers} - {*self.held, *self.unfit}:
            self.held[worker] = self._lease(worker)
        return ended

    def _lease(self, worker: str) -> "Future[None]":
        # The scheduler unpickles each task and may lack heurika, so the function travels as its name.
        serve = self._client.submit(pkgutil.resolve_name, _STATION, workers=[worker], pure=False)
        return self._client.submit(operator.call, serve, *self._terms, workers=[worker], pure=False)


def _complaint(task: "Future[None]") -> str | None:
    match task.exception() if task.status == "error" else None:
        case None | KilledWorker():
            return None
        case HeurikaError() as error:
            return str(error)
        case ImportError() as error:
            return f'{error}. Install your heurika there, with pip install ".[cluster]" in a clone.'
        case error:
            return repr(error)
