"""Matches two runs' cases by their content."""

from collections import defaultdict
from typing import NamedTuple

from heurika.problem import Score
from heurika.store.database import Store
from heurika.store.rows import Run


class Pair(NamedTuple):
    case: str  # its name in run B
    digest: str
    a: Score | None
    b: Score | None


def pair_up(store: Store, a: Run, b: Run) -> list[Pair]:
    """Among inputs with the same content, those of the same name pair first."""
    unpaired = {(case, digest): score for case, digest, score in store.scores(a)}
    pairs, renamed = [], []
    for case, digest, score in store.scores(b):
        if (case, digest) in unpaired:
            pairs.append(Pair(case, digest, unpaired.pop((case, digest)), score))
        else:
            renamed.append((case, digest, score))
    by_content = defaultdict(list)
    for (_, digest), score in reversed(unpaired.items()) if renamed else ():
        by_content[digest].append(score)
    return pairs + [
        Pair(c, digest, by_content[digest].pop(), s) for c, digest, s in renamed if by_content[digest]
    ]
