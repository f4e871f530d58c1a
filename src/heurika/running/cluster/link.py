"""A run's view of one station: what it holds, what it owes, and how much more it should be given."""

import math
import os
import sys

from heurika.running.cluster.machine import Machine
from heurika.running.cluster.mailbox import Mailbox
from heurika.running.cluster.messages import Blob, Hello, NewSetup, Order, Report
from heurika.running.job import Finished, Job, Setup
from heurika.store.blobs import Blobs

MOST_WAITING = 8
"""Jobs a slot. If cases turn slow, these are stuck on one machine, and were chosen on old results."""

_NEWEST_WEIGHT = 0.2


class Link:
    def __init__(self, hello: Hello, mail: Mailbox, blobs: Blobs) -> None:
        self.station, self.worker, self.machine, self.slots = hello[:4]
        self.owed: dict[int, Job] = {}
        self._mail, self._blobs, self._digests = mail, blobs, set(hello.digests)
        self._setups: dict[int, Setup] = {}  # by their ids, which stay theirs while they are held here
        self._tickets = 0
        self._job_seconds = math.inf

    def has_room(self, lead_seconds: float) -> bool:
        """Beyond a job for each slot, it holds only what it will start within `lead_seconds`."""
        waiting = min(lead_seconds / self._job_seconds, MOST_WAITING)
        return len(self.owed) < self.slots + round(self.slots * waiting)

    def load(self) -> float:
        return len(self.owed) / self.slots

    def give(self, job: Job) -> None:
        setup = job.setup
        if id(setup) not in self._setups:
            self._setups[id(setup)] = setup
            for file in (*setup.program.files, *setup.tools.files):
                self._provide(file.digest)
            self._mail.send(self.station, NewSetup(id(setup), setup, Machine.here()))
        if job.case.has_input:
            self._provide(job.case.digest)
        self._tickets += 1
        self.owed[self._tickets] = job
        order = Order(self._tickets, id(setup), dict(job.params), job.case, job.repeat, job.keep_streams)
        self._mail.send(self.station, order)

    def settle(self, report: Report) -> Finished:
        job = self.owed.pop(report.ticket)
        usual = report.seconds if self._job_seconds == math.inf else self._job_seconds
        self._job_seconds = usual + _NEWEST_WEIGHT * (report.seconds - usual)
        if job.live and report.streams:
            os.write(sys.stderr.fileno(), report.streams.stderr)
        return report.result._replace(run=job.run, machine=self.machine), report.streams

    def _provide(self, digest: str) -> None:
        if digest not in self._digests:
            self._digests.add(digest)
            self._mail.send(self.station, Blob(self._blobs.read(digest)))
