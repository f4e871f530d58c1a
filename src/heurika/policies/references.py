"""Finds what a user names as MODULE:NAME."""

import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Any

from heurika.config import find_root
from heurika.errors import HeurikaError
from heurika.references import import_from, load_reference


def resolve(reference: str, what: str) -> Any:
    """A class or a function, from an installed module or one in the project or the working folder."""
    import_from(find_root(), Path.cwd())
    found = load_reference(reference, what)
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
