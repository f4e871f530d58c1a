"""How a contest's program gets its parameters."""

import os
from collections.abc import Mapping
from typing import Any

from heurika.errors import HeurikaError
from heurika.problem import Solver

Bounds = tuple[int, int]
"""What a solver can work with, which is wider than what is worth tuning."""


def from_environment(solver: Solver, bounds: Mapping[str, Bounds], usual: Bounds) -> dict[str, Any]:
    """Named without their prefix: `beam_width` gives `width`."""
    params = {}
    for name, param in solver.params.items():
        value = param.read(name, os.environ.get(name, param.default))
        (low, high), whole = bounds.get(name, usual), isinstance(param.default, int)
        if not isinstance(value, str) and (
            not low <= value <= high or (whole and not isinstance(value, int))
        ):
            kind = "an integer" if whole else "a number"
            raise HeurikaError(f"{name} = {value}: give {kind} from {low} to {high:,}.")
        params[name.partition("_")[2]] = value
    return params
