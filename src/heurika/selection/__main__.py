"""`python -m heurika.selection SELECTOR [INPUT] [--seed N]`: a selector as a solver's command."""

import os
import signal
import sys
from argparse import ArgumentParser
from pathlib import Path

from heurika.errors import HeurikaError


def main() -> int:
    parser = ArgumentParser("python -m heurika.selection", description="Solve one case with a selector.")
    parser.add_argument("selector", type=Path, help="a file that `heurika select train` wrote from runs")
    parser.add_argument("input", type=Path, nargs="?", help="the case's file; by default standard input")
    parser.add_argument("--seed", type=int, help="for solvers whose command has {seed}")
    given = parser.parse_args()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    # NumPy would start a thread for each core, on the solver's clock. The solver gets the setting as it was.
    before = dict(os.environ)
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    from heurika.selection.solving import solve

    del os.environ["OPENBLAS_NUM_THREADS"]
    os.environ.update(before)
    try:
        return solve(given.selector, given.input, given.seed)
    except (HeurikaError, OSError) as error:
        print(f"heurika: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130


if __name__ == "__main__":
    sys.exit(main())
