"""The line channel between a Python tester and a program, and its twin that replays a saved answer."""

import os
import select
from collections.abc import Callable, Iterator
from time import monotonic

from heurika.errors import WrongAnswer
from heurika.game import Forfeit
from heurika.running import system
from heurika.running.process import INSPECTION_SECONDS, Child, Supervisor


class Silence(WrongAnswer):
    """The line that the tester waited for never came."""

    def __init__(self, what: str) -> None:
        super().__init__(f"the output ends before the answer to {what}")
        self.what = what


class PipeChannel:
    """The program starts at first use, so that the tester's preparation is not on its clock."""

    def __init__(self, supervisor: Supervisor, start: Callable[[int], Child]) -> None:
        self._supervisor, self._start = supervisor, start
        self._child: Child | None = None
        self._stdin = -1
        self._unsent = bytearray()
        self._cursor = 0
        self._received_at = monotonic()

    @property
    def child(self) -> Child:
        if self._child is None:
            reader, self._stdin = os.pipe()
            os.set_blocking(self._stdin, False)
            try:
                self._child = self._start(reader)
            finally:
                os.close(reader)
            self._received_at = monotonic()
        return self._child

    @property
    def silence_s(self) -> float:
        """Since the last line, either way."""
        return monotonic() - self._received_at

    def send(self, line: str) -> None:
        child = self.child
        pause = self.silence_s
        if pause > INSPECTION_SECONDS and system.waits_for_input(self._supervisor.family(child)):
            child.excuse(pause)
        self._received_at += pause
        self._unsent += f"{line}\n".encode()
        self._flush()

    def receive(self, what: str) -> str:
        child = self.child
        searched = self._cursor
        while not child.broken_limit:
            end = child.output.find(b"\n", searched)
            if end < 0 and child.code is None:
                searched = len(child.output)
                self._supervisor.step()
                continue
            if end < 0 and self._cursor >= len(child.output):
                break
            end = len(child.output) if end < 0 else end
            line = child.output[self._cursor : end].strip()
            searched = self._cursor = end + 1
            if line:
                self._received_at = monotonic()
                return line.decode(errors="replace")
        raise Silence(what)

    def close(self) -> None:
        """Ends the program's input, once it has been given all that was sent."""
        while self._unsent and self._child and self._child.code is None:
            self._supervisor.step()
        if self._stdin >= 0:
            self._supervisor.unwatch(self._stdin)
            os.close(self._stdin)
            self._stdin = -1

    def stop(self) -> None:
        self._supervisor.kill(self.child)
        self._supervisor.wait(self.child)
        self.close()

    def forget(self) -> None:
        """Drops what was said so far, so that a program which stays does not grow."""
        del self.child.output[: self._cursor], self.child.stderr[:]
        self._cursor = 0

    def _flush(self) -> None:
        """Never blocks: a program that does not read must still meet its deadline."""
        try:
            del self._unsent[: os.write(self._stdin, self._unsent)]
        except BrokenPipeError:
            self._unsent.clear()
        except BlockingIOError:
            pass
        if self._unsent:
            self._supervisor.watch(self._stdin, self._flush, select.POLLOUT)
        else:
            self._supervisor.unwatch(self._stdin)


def spoken_lines(output: str) -> Iterator[str]:
    return filter(None, map(str.strip, output.split("\n")))


class ReplayChannel:
    def __init__(self, output: str) -> None:
        self._lines = spoken_lines(output)

    def send(self, line: str) -> None:
        """A saved answer cannot hear."""

    def receive(self, what: str) -> str:
        line = next(self._lines, None)
        if line is None:
            raise Silence(what)
        return line


class ObjectChannel:
    """To a Python bot's `act`, which hears the lines sent so far only when a reply is wanted."""

    def __init__(self, seat: int, act: Callable[[list[str], str], object]) -> None:
        """`act` also gets the name of what is awaited."""
        self._seat, self._act = seat, act
        self._unheard: list[str] = []
        self._unread: Iterator[str] = iter(())

    def send(self, line: str) -> None:
        self._unheard += str(line).split("\n")

    def receive(self, what: str) -> str:
        if line := next(self._unread, None):
            return line
        lines, self._unheard = self._unheard, []
        reply = self._act(lines, what)
        self._unread = spoken_lines("" if reply is None else str(reply))
        if line := next(self._unread, None):
            return line
        raise Forfeit(self._seat, f"at {what}, act() returned nothing")
