"""Finds what a user names as MODULE:NAME."""

import inspect
import sys
from collections.abc import Callable
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from heurika.config import find_root
from heurika.errors import HeurikaError


def resolve(reference: str, what: str) -> Any:
    """A class or a function, from an installed module or one in the project or the working folder."""
    for folder in map(str, (find_root(), Path.cwd())):
        if folder not in sys.path:
            sys.path.insert(0, folder)
    module, _, name = reference.rpartition(":")
    try:
        found = resolve_name(f"{module.removesuffix('.py').removeprefix('./').replace('/', '.')}:{name}")
    except Exception as error:
        raise HeurikaError(
            f"Cannot load the {what} {reference}: {type(error).__name__}: {error}. "
            "Give MODULE:NAME, with MODULE.py in this folder."
        ) from error
    if not callable(found):
        raise HeurikaError(f"The {what} {reference} is a {type(found).__name__}. Name a class or a function.")
    return found


def require_call(function: Callable[..., Any], remedy: str, /, *args: Any, **kwargs: Any) -> None:
    """Checks the signature alone, so that a TypeError within the user's code keeps its traceback."""
    try:
        inspect.signature(function, follow_wrapped=False).bind(*args, **kwargs)
    except TypeError as error:
        name = getattr(function, "__qualname__", function)
        raise HeurikaError(f"Cannot call {name}: {error}. {remedy}") from None
