"""A bot as its referee sees it: a line channel with a deadline for each reply, which closes at the first fault."""

import json
import math
import signal
from time import monotonic
from typing import NoReturn

from heurika.game import Forfeit
from heurika.problem import Problem, is_function
from heurika.running.bench import Bench, with_values
from heurika.running.channel import ObjectChannel, PipeChannel, Silence
from heurika.running.job import BINARY, Entrant, Outcome
from heurika.running.process import CannotStart, Child, Limits, python_calling
from heurika.running.scores import last_words, read_columns
from heurika.running.verdicts import failure_of, with_cause
from heurika.store.rows import Case, Streams

_LEAST_WAIT_SECONDS = 0.005  # for a reply that came in time while the referee was busy to be read
_HOSTS_KEPT = 8


def take_seat(bench: Bench, problem: Problem, bot: Entrant, number: int, case: Case, seed: int) -> "Seat":
    if is_function(bot.solver.command):
        return _HostedSeat(bench, problem, bot, number, seed)

    def start(stdin: int) -> Child:
        return start_bot(bench, problem, bot, number, case._replace(seed=seed), stdin)

    return Seat(bench, problem, number, PipeChannel(bench.supervisor, start))


def start_bot(
    bench: Bench,
    problem: Problem,
    bot: Entrant,
    number: int,
    case: Case,
    stdin: int,
    stdout: int | None = None,
) -> Child:
    words = bench.words(bot.solver.command, case, **{"binary": BINARY, "repeat": number, **bot.params})
    folder, environment = (
        bench.stage(f"seat {number}", bot.program),
        with_values(bench.environment, bot.params),
    )
    return bench.supervisor.start(words, folder, environment, _limits(problem), stdin=stdin, stdout=stdout)


def _limits(problem: Problem) -> Limits:
    return Limits(math.inf, problem.memory_limit or math.inf, problem.output_limit)


class Seat:
    """A command, started for this match. Its clock runs from the last line that passed either way."""

    def __init__(self, bench: Bench, problem: Problem, number: int, pipe: PipeChannel) -> None:
        self._supervisor, self._problem, self._number, self._pipe = bench.supervisor, problem, number, pipe
        self._replies: list[str] = []
        self._thought_s = self._slowest_s = 0.0
        self._clock_start = monotonic()
        self.last_spoke = 0.0
        self.fault: Outcome | None = None

    def send(self, line: str) -> None:
        if not self.fault:
            self._pipe.send(line)
            self._clock_start = monotonic()

    def receive(self, what: str) -> str:
        if self.fault:
            raise Forfeit(self._number, self.fault.message)
        referees_time = signal.setitimer(signal.ITIMER_REAL, 0)[0]
        try:
            self._replies.append(self._next_reply(what))
        finally:
            signal.setitimer(signal.ITIMER_REAL, referees_time)
        self.last_spoke = self._clock_start = monotonic()
        return self._replies[-1]

    def leave(self) -> Outcome:
        """What was measured, with the fault if there was one. The score is the referee's to add."""
        child = self._pipe.child
        if child.broken_limit and not self.fault:
            self.fault = failure_of(child)
        cpu_s, stderr = self._release(child)
        return (self.fault or Outcome("ok"))._replace(
            wall_s=round(self._thought_s, 5),
            cpu_s=round(cpu_s, 5),
            memory_mb=round(child.memory_mb, 1),
            columns={**read_columns(stderr), "slowest_turn_s": round(self._slowest_s, 5)},
            streams=Streams.pack("\n".join(self._replies).encode(errors="replace"), stderr),
        )

    def _next_reply(self, what: str) -> str:
        return self._await_line(what)

    def _release(self, child: Child) -> tuple[float, bytes]:
        self._pipe.stop()
        return child.cpu_s, bytes(child.stderr)

    def _await_line(self, what: str) -> str:
        problem, child, asked = self._problem, self._pipe.child, monotonic()
        limit = problem.turn_limit if self._replies else max(problem.turn_limit, problem.first_turn_limit)
        left = (problem.time_limit or math.inf) - self._thought_s
        child.deadline = max(self._clock_start + min(limit, left), asked + _LEAST_WAIT_SECONDS)
        try:
            line = self._pipe.receive(what)
        except Silence:
            line = None
        now = monotonic()
        is_late, child.deadline = now > child.deadline, math.inf
        self._thought_s += now - asked
        self._slowest_s = max(self._slowest_s, now - asked)
        if is_late and child.broken_limit in (None, "timeout"):
            passed = f"{limit:g} s for a turn" if limit <= left else f"{problem.time_limit:g} s for a match"
            self._forfeit(what, Outcome("timeout", message=f"passed the limit of {passed}"))
        if line is None:
            ending = with_cause("ended without a reply", last_words(child.stderr))
            self._forfeit(what, failure_of(child) or Outcome("crash", message=ending))
        return line

    def _forfeit(self, what: str, fault: Outcome) -> NoReturn:
        self.fault = fault._replace(message=f"at {what}, {fault.message}")
        self._pipe.stop()
        raise Forfeit(self._number, self.fault.message)


class _HostedSeat(Seat):
    """A Python object. It hears its lines, and its clock starts, only when a reply is wanted."""

    def __init__(self, bench: Bench, problem: Problem, bot: Entrant, number: int, seed: int) -> None:
        self._bench, self._key = bench, (bot.solver.command, bot.program, _limits(problem))
        self._folder, pipe = self._idle_host() or self._new_host(problem, bot)
        super().__init__(bench, problem, number, pipe)
        # At once, so that bots which are slow to load do it side by side.
        pipe.send(json.dumps({"params": dict(bot.params), "seed": f"seat {number} of {seed}"}))
        self._object = ObjectChannel(number, self._act)
        self._cpu_s = 0.0

    def send(self, line: str) -> None:
        self._object.send(line)

    def _next_reply(self, what: str) -> str:
        try:
            return self._object.receive(what)
        except Forfeit as forfeit:
            self.fault = self.fault or Outcome("wrong", message=str(forfeit))
            raise

    def _act(self, lines: list[str], what: str) -> object:
        super().send(json.dumps({"lines": lines}))
        answer = json.loads(self._await_line(what))
        if "refusal" in answer:
            raise CannotStart(answer["refusal"])
        self._cpu_s = answer["cpu_s"]
        return answer["reply"]

    def _release(self, child: Child) -> tuple[float, bytes]:
        stderr = bytes(child.stderr)
        self._pipe.forget()
        child.is_resident = True
        _idle_hosts.append((self._key, self._folder, self._pipe))
        for host in [*_idle_hosts]:
            _, folder, pipe = host
            if len(_idle_hosts) > _HOSTS_KEPT or pipe.child.code is not None:
                _idle_hosts.remove(host)
                pipe.stop()
                self._bench.remove_stage(folder)
        return self._cpu_s, stderr

    def _idle_host(self) -> tuple[str, PipeChannel] | None:
        for host in _idle_hosts:
            key, folder, pipe = host
            if key == self._key and pipe.child.code is None:
                _idle_hosts.remove(host)
                pipe.child.is_resident = False
                return folder, pipe
        return None

    def _new_host(self, problem: Problem, bot: Entrant) -> tuple[str, PipeChannel]:
        bench, words = self._bench, [*python_calling("heurika.running.host"), *bot.solver.command]
        folder = bench.fresh_stage(bot.program)

        def start(stdin: int) -> Child:
            return bench.supervisor.start(words, folder, bench.environment, _limits(problem), stdin=stdin)

        return folder, PipeChannel(bench.supervisor, start)


_idle_hosts: list[tuple[object, str, PipeChannel]] = []
"""This slot's, the longest idle first."""
