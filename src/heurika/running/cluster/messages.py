"""What a run and its stations say to each other."""

from collections.abc import Mapping
from typing import NamedTuple

from heurika.problem import Value
from heurika.running.cluster.machine import Machine
from heurika.running.job import Finished, Fixture, Setup
from heurika.store.rows import Case


class Hello(NamedTuple):
    """A station's first message. A worker that comes back to life has a new station."""

    station: str  # the name of its mailbox
    worker: str  # Dask's address
    machine: str
    slots: int
    digests: frozenset[str]  # of the blobs that it already has


class Blob(NamedTuple):
    content: bytes


class NewSetup(NamedTuple):
    number: int
    setup: Setup
    built_on: Machine


class Order(NamedTuple):
    """A job. Its setup and its blobs have been sent before it."""

    ticket: int
    setup: int
    params: Mapping[str, Value]
    case: Case
    repeat: int
    keep_streams: bool
    fixture: Fixture | None


class Report(NamedTuple):
    station: str
    ticket: int
    waited_s: float  # for a free slot
    worked_s: float  # in the slot, the judge included
    seats: list[Finished]
