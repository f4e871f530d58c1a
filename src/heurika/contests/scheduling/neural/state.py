"""The contest as a state that `distill` can learn and search."""

from collections.abc import Hashable, Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from heurika.contests.scheduling.rules import TYPES, read_input, read_schedule, score, write_schedule

TOTAL, DAY, LAST = 0, 1, slice(2, None)
"""Where things stand in an observation."""

_ANY_TYPE = tuple(range(TYPES))


class Year(NamedTuple):
    """The evening of `day`. As in the statement, days count from 1, and every type was held on day 0."""

    table: NDArray[np.int16]  # [1 + day, type]: the decay rates, then each day's gains
    decay: list[int]
    day: int = 0
    last: tuple[int, ...] = (0,) * TYPES
    longing: int = 0  # sum(c * (day - last))
    total: int = 0

    @classmethod
    def start(cls, input: str) -> "Year":
        decay, gains = read_input(input)
        return cls(np.array([decay, *gains], np.int16), decay)

    def features(self) -> NDArray[np.int16]:
        return self.table

    def observe(self) -> tuple[int, ...]:
        return (self.total, self.day, *self.last)

    def is_done(self) -> bool:
        return self.day == len(self.table) - 1

    def legal_actions(self) -> Sequence[int]:
        return _ANY_TYPE

    def advance(self, action: int) -> "Year":
        table, decay, day, last, longing, total = self
        day += 1
        longing += sum(decay) - decay[action] * (day - last[action])
        last = (*last[:action], day, *last[action + 1 :])
        return Year(table, decay, day, last, longing, total + table.item(day, action) - longing)

    def score(self) -> int:
        return score(self.total)

    def key(self) -> Hashable:
        """Where c is 0, it does not matter when a type was held."""
        return tuple(compress(self.last, self.decay))

    def read_answer(self, answer: str) -> list[int]:
        return read_schedule(answer, len(self.table) - 1)

    def write_answer(self, actions: Sequence[int]) -> str:
        return write_schedule(actions)

    def augment(self, answers: list[list[int]], rng: np.random.Generator) -> tuple["Year", list[list[int]]]:
        """The types in another order and, half of the time, the year backwards."""
        order, days = rng.permutation(TYPES), slice(None, None, rng.choice((1, -1)))
        table = np.vstack((self.table[0], self.table[1:][days]))[:, order]
        return Year(table, table[0].tolist()), order.argsort()[np.array(answers)[:, days]].tolist()
