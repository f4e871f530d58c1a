"""Messages between a run and its stations, by way of the scheduler's queues."""

import asyncio
import pickle
from collections.abc import Awaitable, Callable, Coroutine
from concurrent import futures
from queue import Empty, SimpleQueue
from typing import Any, Self

from distributed import Client, Queue

_BATCH_SECONDS = 0.02
"""A lone message leaves at once. Those that follow it within this time leave together."""

_ANSWER_SECONDS = 30.0
_FAREWELL_SECONDS = 1.0


class LineDown(Exception):
    """The scheduler is out of reach, and messages may have been lost."""


class Mailbox:
    """Sending never waits, and keeps the order. The carrying is done on the Dask client's event loop."""

    def __init__(self, client: Client, name: str) -> None:
        self.name, self._client, self._loop = name, client, client.loop.asyncio_loop  # type: ignore[union-attr]
        self._arrived: SimpleQueue[object] = SimpleQueue()
        self._leaving: dict[str, asyncio.Queue[object]] = {}
        self._errands: list[futures.Future[None]] = []
        self._open = True

    def __enter__(self) -> Self:
        self._start(self._fetch())
        return self

    def __exit__(self, *exception: object) -> None:
        self._open = False
        for name in {self.name, *self._leaving}:
            self.hang_up(name)
        futures.wait(self._errands, _FAREWELL_SECONDS)
        for errand in self._errands:
            errand.cancel()

    def send(self, to: str, message: object) -> None:
        if to not in self._leaving:
            self._leaving[to] = asyncio.Queue()
            self._start(self._carry(self._leaving[to], to))
        self._loop.call_soon_threadsafe(self._leaving[to].put_nowait, message)

    def hang_up(self, to: str) -> None:
        """The last message is None. It frees the scheduler's wait on behalf of a reader who is gone."""
        self.send(to, None)
        del self._leaving[to]

    def receive(self, seconds: float) -> list[object]:
        """All that has arrived, after waiting up to `seconds` for the first."""
        try:
            messages = [self._arrived.get(timeout=seconds)]
        except Empty:
            return []
        messages += [self._arrived.get() for _ in range(self._arrived.qsize())]
        for message in messages:
            if isinstance(message, Exception):
                raise LineDown from message
        return [message for message in messages if message is not None]

    def subscribe(self, ask: Callable[[], Awaitable[object]], every_seconds: float) -> None:
        """The answers to `ask` arrive as messages. One that never comes brings the line down."""

        async def keep_asking() -> None:
            while self._open:
                self._arrived.put(await asyncio.wait_for(ask(), _ANSWER_SECONDS))
                await asyncio.sleep(every_seconds)

        self._start(keep_asking())

    def _start(self, errand: Coroutine[Any, Any, None]) -> None:
        async def report_failure() -> None:
            try:
                await errand
            except Exception as error:
                self._arrived.put(error)

        self._errands.append(asyncio.run_coroutine_threadsafe(report_failure(), self._loop))

    async def _carry(self, leaving: asyncio.Queue[object], to: str) -> None:
        queue = await _joined(self._client, to)
        while True:
            batch = [await leaving.get()]
            batch += [leaving.get_nowait() for _ in range(leaving.qsize())]
            await queue.put(pickle.dumps(batch))
            if batch[-1] is None:
                break
            await asyncio.sleep(_BATCH_SECONDS)
        queue.close()

    async def _fetch(self) -> None:
        queue = await _joined(self._client, self.name)
        while self._open:
            self._unpack(await queue.get())
            for batch in await queue.get(batch=True):
                self._unpack(batch)
        queue.close()

    def _unpack(self, batch: bytes) -> None:
        for message in pickle.loads(batch):
            self._arrived.put(message)


async def _joined(client: Client, name: str) -> Queue:
    """Made off the loop: one that is awaited joins twice, and then closing it would not free it."""
    return await asyncio.to_thread(Queue, name, client)
