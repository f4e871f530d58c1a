"""A training's curve, as records of its run. Reading one does not need PyTorch."""

from typing import NamedTuple

from heurika.store.database import Store
from heurika.store.rows import Run

VERSION = 1


class Point(NamedTuple):
    step: int
    seconds: float
    loss: float | None  # the mean since the point before; None before any training
    score: float  # on data that the training does not see


def save_point(store: Store, run: Run, position: int, point: Point) -> None:
    store.put_record(run, "curve", point._asdict(), version=VERSION, position=position)


def load_curve(store: Store, run: Run) -> list[Point]:
    return [Point(**body) for body in store.records(run, "curve", version=VERSION)]
