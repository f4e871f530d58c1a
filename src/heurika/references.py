"""Finds a class or a function that a user names as MODULE:NAME."""

import sys
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from heurika.errors import HeurikaError


def import_from(*folders: Path) -> None:
    """Lets `MODULE:NAME` find the modules in these folders."""
    for folder in map(str, folders):
        if folder not in sys.path:
            sys.path.insert(0, folder)


def load_reference(reference: str, what: str) -> Any:
    """The module may also be written as its file, as in `envs/game.py:Game`."""
    module, colon, name = reference.rpartition(":")
    try:
        return resolve_name(module.removesuffix(".py").removeprefix("./").replace("/", ".") + colon + name)
    except Exception as error:
        raise HeurikaError(
            f"Cannot load the {what} {reference}: {type(error).__name__}: {error}. "
            "Give MODULE:NAME, with MODULE.py in the project."
        ) from error
