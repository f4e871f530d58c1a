"""driver.hpp's twin for a network written as NumPy: `driver.py FILE NAME INPUTS OUTPUTS`, with no heurika."""

import sys
from ast import literal_eval
from runpy import run_path
from timeit import repeat

import numpy as np

TYPES: dict[str, type[np.generic]] = {"float": np.float32, "int": np.intc, "bool": np.bool_}


def main(file: str, name: str, inputs: str, outputs: str) -> None:
    forward = run_path(file)["forward"]
    whole, first = [], []
    for number, (kind, shape, axis, is_shared) in enumerate(literal_eval(inputs)):
        rows = np.fromfile(f"{name}.{number}", TYPES[kind]).reshape(-1, *shape)
        whole.append(rows[0] if is_shared else np.moveaxis(rows, 0, axis))
        first.append(rows[0] if is_shared else np.moveaxis(rows[:1], 0, axis))
    results = forward(*whole)
    results = results if isinstance(results, tuple) else (results,)
    for number, (port, result) in enumerate(zip(literal_eval(outputs), results, strict=True), len(whole)):
        kind, _, axis, _ = port
        np.moveaxis(result, axis or 0, 0).astype(TYPES[kind]).tofile(f"{name}.{number}")
    print(min(repeat(lambda: forward(*first), number=1, repeat=5)))


if __name__ == "__main__":
    main(*sys.argv[1:])
