"""The random numbers of the official generator: Rust's rand 0.7 on a ChaCha20 stream, bit for bit."""

from collections.abc import Iterator
from itertools import count

_WORD = 2**32 - 1
_CONSTANTS = [int.from_bytes(word, "little") for word in (b"expa", b"nd 3", b"2-by", b"te k")]
_COLUMNS = ((0, 4, 8, 12), (1, 5, 9, 13), (2, 6, 10, 14), (3, 7, 11, 15))
_DIAGONALS = ((0, 5, 10, 15), (1, 6, 11, 12), (2, 7, 8, 13), (3, 4, 9, 14))


class ChaCha:
    def __init__(self, seed: int) -> None:
        self._words = _stream(_key(seed))

    def integer(self, low: int, high: int) -> int:
        """Both ends are included. A word is scaled to the range, and drawn again if that would be biased."""
        size = high - low + 1
        unbiased = size << (32 - size.bit_length())
        while (scaled := next(self._words) * size) & _WORD >= unbiased:
            pass
        return low + (scaled >> 32)

    def real(self, low: float, high: float) -> float:
        """In [low, high), from the top 52 bits of two words."""
        while True:
            bits = next(self._words) | next(self._words) << 32
            if (value := (bits >> 12) / 2**52 * (high - low) + low) < high:
                return value


def _key(seed: int) -> list[int]:
    """A seed is stretched to eight words by PCG32."""
    key = []
    for _ in range(8):
        seed = (seed * 6364136223846793005 + 11634580027462260723) % 2**64
        word, turn = (seed >> 18 ^ seed) >> 27 & _WORD, seed >> 59
        key.append((word >> turn | word << 32 - turn) & _WORD)
    return key


def _stream(key: list[int]) -> Iterator[int]:
    for block in count():
        start = [*_CONSTANTS, *key, block, 0, 0, 0]
        state = start.copy()
        for a, b, c, d in (_COLUMNS + _DIAGONALS) * 10:
            state[a], state[b], state[c], state[d] = _quarter_round(state[a], state[b], state[c], state[d])
        yield from ((mixed + word) & _WORD for mixed, word in zip(state, start, strict=True))


def _quarter_round(a: int, b: int, c: int, d: int) -> tuple[int, int, int, int]:
    for first, second in (16, 12), (8, 7):
        a = a + b & _WORD
        d ^= a
        d = (d << first | d >> 32 - first) & _WORD
        c = c + d & _WORD
        b ^= c
        b = (b << second | b >> 32 - second) & _WORD
    return a, b, c, d
