"""Inputs that are packed by gzip, xz or bzip2."""

import io
import lzma
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import IO

from heurika.errors import InputError

PACKED_SUFFIXES = (".gz", ".xz", ".bz2")

_MODULES = {b"\x1f\x8b": "gzip", b"\xfd7": "lzma", b"BZ": "bz2"}


@contextmanager
def unpacked(file: io.BufferedReader) -> Iterator[IO[bytes]]:
    """The first bytes tell the format, since standard input has no name."""
    module = _MODULES.get(file.peek(2)[:2])
    if module is None:
        yield file
        return
    try:
        with import_module(module).open(file) as plain:
            yield plain
    except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
        raise InputError(f"the packed file is damaged ({error}). Fetch it again.") from None
