"""A run's view of one station: what it holds, what it owes, and how much more it should be given."""

import os
import sys
from itertools import count
from time import monotonic

from heurika.running.cluster.machine import Machine
from heurika.running.cluster.mailbox import Mailbox
from heurika.running.cluster.messages import Blob, Hello, NewSetup, Order, Report
from heurika.running.job import Finished, Job, Setup
from heurika.store.blobs import Blobs

MOST_WAITING = 8
"""Jobs a slot. If cases turn slow, these are stuck on one machine, and were chosen on old results."""

_LEAST_LEAD_SECONDS = 0.1
_MOST_LEAD_SECONDS = 1.0
_NEWEST_WEIGHT = 0.2


class Link:
    def __init__(self, hello: Hello, mail: Mailbox, blobs: Blobs) -> None:
        self.station, self.worker, self.machine, self.slots = hello[:4]
        self.owed: dict[int, Job] = {}
        self._mail, self._blobs, self._digests = mail, blobs, set(hello.digests)
        self._setups: dict[int, Setup] = {}  # by their ids, which stay theirs while they are held here
        self._tickets = count()
        self._given: dict[int, float] = {}
        self._work_s: float | None = None
        self._travel_s = 0.0
        self._most_owed = self.slots

    def has_room(self) -> bool:
        return len(self.owed) < self._most_owed

    def load(self) -> float:
        return len(self.owed) / self.slots

    def give(self, job: Job) -> None:
        setup = job.setup
        if id(setup) not in self._setups:
            self._setups[id(setup)] = setup
            for bundle in (setup.tools, *(bot.program for bot in setup.entrants({}))):
                for file in bundle.files:
                    self._provide(file.digest)
            self._mail.send(self.station, NewSetup(id(setup), setup, Machine.here()))
        if job.case.has_input:
            self._provide(job.case.digest)
        ticket = next(self._tickets)
        self.owed[ticket], self._given[ticket] = job, monotonic()
        order = Order(
            ticket, id(setup), dict(job.params), job.case, job.repeat, job.keep_streams, job.fixture
        )
        self._mail.send(self.station, order)

    def settle(self, report: Report) -> list[Finished]:
        job = self.owed.pop(report.ticket)
        self._pace(report)
        if job.live and (streams := report.seats[0][1]):
            os.write(sys.stderr.fileno(), streams.stderr)
        return [(result._replace(run=job.run, machine=self.machine), kept) for result, kept in report.seats]

    def _pace(self, report: Report) -> None:
        """Beyond a job for each slot, a station holds what it starts while a report and an order travel."""
        away_s = monotonic() - self._given.pop(report.ticket)
        self._travel_s = _blend(self._travel_s, away_s - report.waited_s - report.worked_s)
        self._work_s = _blend(self._work_s or report.worked_s, report.worked_s)
        lead = min(max(_LEAST_LEAD_SECONDS, 2 * self._travel_s), _MOST_LEAD_SECONDS)
        self._most_owed = self.slots + round(self.slots * min(lead / self._work_s, MOST_WAITING))

    def _provide(self, digest: str) -> None:
        if digest not in self._digests:
            self._digests.add(digest)
            self._mail.send(self.station, Blob(self._blobs.read(digest)))


def _blend(usual: float, newest: float) -> float:
    return usual + _NEWEST_WEIGHT * (newest - usual)
