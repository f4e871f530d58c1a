"""The Mersenne Twister (Matsumoto and Nishimura, 1998), seeded and drawn from as CPython's `random` does."""

import numpy as np

from heurika.contests.farm.compiling import compilable
from heurika.contests.farm.state import Array

WORDS, SHIFT = 624, 397
_MASK = 0xFFFFFFFF


def _unkeyed() -> Array:
    words = [19650218]
    for index in range(1, WORDS):
        words.append((1812433253 * (words[-1] ^ words[-1] >> 30) + index) & _MASK)
    return np.array([*words, 0])


_UNKEYED = _unkeyed()


@compilable
def seeded(seed: int) -> Array:
    """The state of `random.Random(seed)`, for |seed| < 2**63. Its last element is the next word's place."""
    twister = np.empty(WORDS + 1, np.int64)
    low, high = abs(seed) & _MASK, abs(seed) >> 32
    even_key = high + 1 if high else low
    word = _UNKEYED[0]
    for index in range(1, WORDS):
        word = ((_UNKEYED[index] ^ (word ^ word >> 30) * 1664525) + (low if index & 1 else even_key)) & _MASK
        twister[index] = word
    word = twister[1] = ((twister[1] ^ (word ^ word >> 30) * 1664525) + even_key) & _MASK
    for index in range(2, WORDS):
        word = twister[index] = ((twister[index] ^ (word ^ word >> 30) * 1566083941) - index) & _MASK
    twister[1] = ((twister[1] ^ (word ^ word >> 30) * 1566083941) - 1) & _MASK
    twister[0], twister[WORDS] = 0x80000000, 0
    return twister


@compilable
def next_word(twister: Array) -> int:
    """Twists one word at a time, since a night needs far fewer than all."""
    place = twister[WORDS]
    after = twister[WORDS] = place + 1 if place < WORDS - 1 else 0
    joined = twister[place] & 0x80000000 | twister[after] & 0x7FFFFFFF
    far = place + SHIFT if place < WORDS - SHIFT else place + SHIFT - WORDS
    word = twister[place] = twister[far] ^ joined >> 1 ^ (joined & 1) * 0x9908B0DF
    word ^= word >> 11
    word ^= word << 7 & 0x9D2C5680
    word ^= word << 15 & 0xEFC60000
    return int(word ^ word >> 18)


@compilable
def uniform(twister: Array) -> float:
    high = next_word(twister) >> 5
    return (high << 26 | next_word(twister) >> 6) / 2.0**53


@compilable
def one_of_eight(twister: Array) -> int:
    while True:
        drawn = next_word(twister) >> 28
        if drawn < 8:
            return drawn
