"""Reads a choice of seeds."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

from heurika.errors import HeurikaError

MOST_CASES = 1_000_000

_RANGE = re.compile(r"([0-9]{1,20})(?:-([0-9]{1,20}))?")


def read_seeds(seeds: str | int | Path | Iterable[int]) -> list[int]:
    """From numbers, from text such as `0-99,200`, or from a file of such text. Sorted, each once."""
    if isinstance(seeds, int | Path):
        seeds = str(seeds)
    if not isinstance(seeds, str):
        return _gather((range(seed, seed + 1) for seed in seeds), "seeds")
    if not _RANGE.fullmatch(seeds) and os.path.isfile(seeds):
        return _gather(_ranges(Path(seeds).read_text("utf-8-sig", errors="replace"), seeds), seeds)
    return _gather(_ranges(seeds, "--seeds"), "--seeds")


def case_name(seed: int) -> str:
    return f"{seed:04}"


def seed_of(name: str) -> int | None:
    return int(name) if name.isascii() and name.isdigit() else None


def _ranges(text: str, source: str) -> Iterable[range]:
    for part in re.findall(r"[^\s,;]+", re.sub(r"(?<=\d) *- *(?=\d)", "-", text)):
        match = _RANGE.fullmatch(part)
        if not match or int(match[1]) > int(match[2] or match[1]):
            raise HeurikaError(
                f"{source}: '{part[:40]}' is not a seed, a rising range or a file. Write 0-99,200."
            )
        yield range(int(match[1]), int(match[2] or match[1]) + 1)


def _gather(ranges: Iterable[range], source: str) -> list[int]:
    seeds: set[int] = set()
    count = 0
    for part in ranges:
        count += part.stop - part.start
        if count > MOST_CASES or part.start < 0:
            raise HeurikaError(
                f"{source}: a run takes at most {MOST_CASES:,} seeds, none negative. Ask for fewer."
            )
        seeds.update(part)
    if not seeds:
        raise HeurikaError(f"{source} names no seed. Write them as 0-99,200.")
    return sorted(seeds)
