"""What the store holds. The runner's small workers import this, so it must stay light."""

import zlib
from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

from heurika.problem import Score, Value

Status = Literal["ok", "wrong", "timeout", "memory", "crash", "output-limit", "judge-error"]

PLAIN = "run"
"""The kind of run that lists show."""
ARENA = "arena"
"""The kind whose results are seats, with each match of a case as a repeat."""


class Run(NamedTuple):
    id: int
    name: str
    kind: str
    parent: int | None
    contest: str  # empty for a project's own problem
    created: float
    note: str
    commit: str
    params: Mapping[str, Value]
    setup: Mapping[str, Any]  # the frozen problem and program, as `running.job.Setup.to_json` writes them


class Case(NamedTuple):
    name: str
    digest: str  # of the input's content, or "seed:N"; this is what matches cases between runs
    seed: int | None
    suffix: str = ".txt"

    @property
    def has_input(self) -> bool:
        return not self.digest.startswith("seed:")


class Result(NamedTuple):
    run: int
    case: str
    repeat: int
    seat: int
    digest: str
    solver: str
    params: Mapping[str, Value]
    status: Status
    score: Score | None  # None unless the status is "ok"
    wall_s: float
    cpu_s: float
    memory_mb: float
    message: str  # the cause of a failure
    columns: Mapping[str, Value]
    retried: bool  # passed its time limit beside other cases, and this is its try alone
    machine: str


class Streams(NamedTuple):
    """A case's standard output and error, packed by the worker so that they travel and rest small."""

    packed_output: bytes = b""
    packed_stderr: bytes = b""

    @classmethod
    def pack(cls, output: bytes | bytearray, stderr: bytes | bytearray) -> "Streams":
        return cls(_pack(output), _pack(stderr))

    @property
    def output(self) -> bytes:
        return _unpack(self.packed_output)

    @property
    def stderr(self) -> bytes:
        return _unpack(self.packed_stderr)

    @property
    def stderr_tail(self) -> str:
        stream = self.stderr
        return ("…" if len(stream) > _TAIL_BYTES else "") + stream[-_TAIL_BYTES:].decode(errors="replace")


_TAIL_BYTES = 2000
_RAW, _DEFLATED = b"r", b"z"
_WORTH_DEFLATING = 2048  # bytes; below this, setting up zlib costs more than the case


def _pack(stream: bytes | bytearray) -> bytes:
    return _RAW + stream if len(stream) < _WORTH_DEFLATING else _DEFLATED + zlib.compress(stream, 1)


def _unpack(packed: bytes) -> bytes:
    return zlib.decompress(packed[1:]) if packed.startswith(_DEFLATED) else packed[1:]
