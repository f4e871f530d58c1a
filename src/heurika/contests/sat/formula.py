"""A formula in conjunctive normal form, as two arrays."""

from collections.abc import Iterator, Sequence
from itertools import chain, pairwise
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

_CLAUSES_AT_ONCE = 1 << 16  # as Python lists they take ten times the room


class Formula(NamedTuple):
    """Clause `c` is `literals[starts[c] : starts[c + 1]]`. A literal is a variable, from 1, or its negative."""

    variables: int
    literals: Array  # int32
    starts: Array  # int32, [clauses + 1]

    @classmethod
    def of(cls, clauses: Sequence[Sequence[int]]) -> Self:
        literals = np.fromiter(chain.from_iterable(clauses), np.int32)
        starts = np.cumsum([0, *map(len, clauses)], dtype=np.int32)
        return cls(int(np.abs(literals).max(initial=0)), literals, starts)

    @property
    def size(self) -> int:
        """The number of clauses."""
        return len(self.starts) - 1

    @property
    def lengths(self) -> Array:
        return np.diff(self.starts)

    @property
    def owners(self) -> Array:
        """The clause of each of `literals`."""
        return np.repeat(np.arange(self.size, dtype=np.int32), self.lengths)

    def clauses(self) -> Iterator[list[int]]:
        for first in range(0, self.size, _CLAUSES_AT_ONCE):
            starts = self.starts[first : first + _CLAUSES_AT_ONCE + 1]
            literals = self.literals[starts[0] : starts[-1]].tolist()
            yield from [literals[start:end] for start, end in pairwise((starts - starts[0]).tolist())]

    def falsified(self, signs: Array) -> Array:
        """The clauses with no true literal. `signs[v]` is 1 for true, -1 for false and 0 for no value."""
        is_true = signs[np.abs(self.literals)] == np.sign(self.literals)
        satisfied = np.zeros(self.size, bool)
        satisfied[self.owners[is_true]] = True
        return np.flatnonzero(~satisfied)

    def text(self, comment: str = "") -> str:
        """As DIMACS."""
        head = [f"c {comment}"] * bool(comment) + [f"p cnf {self.variables} {self.size}"]
        return "\n".join([*head, *(" ".join(map(str, [*clause, 0])) for clause in self.clauses())]) + "\n"
