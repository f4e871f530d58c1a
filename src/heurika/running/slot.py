"""The handle on one slot: a worker process that runs one case at a time."""

import os
import pickle
import signal
import subprocess
import tempfile
from collections.abc import Callable
from contextlib import suppress
from shutil import rmtree
from typing import Any

from heurika.errors import HeurikaError
from heurika.running.job import Job, Outcome, Setup
from heurika.running.process import python_calling
from heurika.store.blobs import Blobs
from heurika.store.rows import Streams

_SETUPS_KEPT = 16
_FAREWELL_SECONDS = 2.0


class SlotDied(HeurikaError):
    def __init__(self, code: int) -> None:
        super().__init__(f"the worker process ended with status {code}")
        self.code = code


class Slot:
    def __init__(self, blobs: Blobs) -> None:
        self._scratch = os.path.realpath(tempfile.mkdtemp(prefix="heurika-"))
        their_requests, requests = os.pipe()
        replies, their_replies = os.pipe()
        # In a session of its own, it survives whatever kills this process for long enough to clean up.
        self._process = subprocess.Popen(
            [
                *python_calling("heurika.running.serve"),
                str(their_requests),
                str(their_replies),
                blobs.folder,
                self._scratch,
            ],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            pass_fds=(their_requests, their_replies),
            start_new_session=True,
        )
        os.close(their_requests)
        os.close(their_replies)
        self._requests, self._replies = os.fdopen(requests, "wb"), os.fdopen(replies, "rb")
        self._setups: list[Setup | None] = [None] * _SETUPS_KEPT
        self._setups_sent = 0

    def fileno(self) -> int:
        return self._replies.fileno()

    def send(self, function: Callable[..., Any] | None, *arguments: object) -> None:
        """Has the slot call `function(bench, *arguments)`."""
        with suppress(BrokenPipeError):  # `receive` will report the death
            self._requests.write(pickle.dumps((function, arguments)))
            self._requests.flush()

    def send_job(self, job: Job) -> None:
        key = next((key for key, known in enumerate(self._setups) if known is job.setup), None)
        setup = None
        if key is None:
            key = self._setups_sent % _SETUPS_KEPT
            self._setups[key] = job.setup
            self._setups_sent += 1
            setup = job.setup
        self.send(None, key, setup, job.run, job.params, tuple(job.case), *job[4:])

    def receive(self) -> Any:
        try:
            reply = pickle.load(self._replies)
        except (EOFError, pickle.UnpicklingError):
            raise SlotDied(self._process.wait()) from None
        if isinstance(reply, Exception):
            raise reply
        return reply

    def receive_outcomes(self) -> list[Outcome]:
        return [
            Outcome._make((*outcome, streams and Streams(*streams))) for *outcome, streams in self.receive()
        ]

    def stop(self) -> None:
        self._process.terminate()
        self._replies.close()
        with suppress(BrokenPipeError):
            self._requests.close()

    def join(self) -> None:
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(_FAREWELL_SECONDS)
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()
        rmtree(self._scratch, ignore_errors=True)
