"""Reads one of the input's first numbers, all of which stay for the solver to read."""

import math
import os
import time


def peek_number(position: int) -> float:
    """Infinite if there is none. A tester may write its first line in pieces, so a pipe gets some patience."""
    for patience in reversed(range(200)):
        try:
            head, is_whole = os.pread(0, 4096, 0), True
        except OSError:
            head = peek_pipe(4096)
            is_whole = not (head and patience)
        words = head.split() if is_whole or head[-1:].isspace() else head.split()[:-1]
        numbers = [float(word) for word in words if is_number(word)]
        if position < len(numbers):
            return numbers[position]
        if is_whole:
            break
        time.sleep(0.001)
    return math.inf


def peek_pipe(most: int) -> bytes:
    """Linux's tee copies what waits in a pipe, and leaves it there."""
    import ctypes

    tee = getattr(ctypes.CDLL(None), "tee", None)
    reader, writer = os.pipe()
    copied = tee(0, writer, ctypes.c_size_t(most), 0) if tee else 0
    os.close(writer)
    with open(reader, "rb") as copy:
        return copy.read() if copied > 0 else b""


def is_number(word: bytes) -> bool:
    try:
        return math.isfinite(float(word))
    except ValueError:
        return False
