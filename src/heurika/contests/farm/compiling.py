"""One source, run two ways: as it stands in an agent, and inside a Numba kernel in training."""

from collections.abc import Callable
from hashlib import sha256
from pathlib import Path
from typing import Any, TypeVar, cast

from numba import njit
from numba.extending import register_jitable

Function = TypeVar("Function", bound=Callable[..., Any])


def compilable(function: Function) -> Function:
    """Leaves the function plain Python, and lets kernels call it."""
    register_jitable(function)
    return function


def kernel(function: Function) -> Function:
    """Compiles a function on its first call, and caches it until any compilable source changes.

    Numba's cache watches one file, but its key includes a closure's values. So the digest is one of them.
    """
    compilable(function)
    digest = _DIGEST

    def entry(*arguments: Any) -> Any:
        digest  # noqa: B018
        return function(*arguments)

    entry.__qualname__ = function.__qualname__  # which names the cache's files
    return cast(Function, njit(cache=True)(entry))


def _digest() -> str:
    """The tables in `rules` and `state` are compiled in as constants."""
    sources = sorted(Path(__file__).parent.rglob("*.py"))
    texts = [(path.stem, path.read_bytes()) for path in sources]
    compiled = (text for stem, text in texts if stem in ("rules", "state") or b"farm.compiling" in text)
    return sha256(b"".join(compiled)).hexdigest()


_DIGEST = _digest()
