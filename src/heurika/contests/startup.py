"""The start and the end of a contest program that uses Numba, on whose clock both count.

Importing this module imports neither NumPy nor Numba: `run_program` must come before them.
"""

import gc
import os
import sys
import time
from collections.abc import Callable
from typing import NoReturn

from heurika.clock import process_start
from heurika.errors import HeurikaError


def _prepare() -> None:
    """Set up a short, single-threaded process. It can no longer import SciPy, so kernels cannot use BLAS."""
    for variable in ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"):
        os.environ[variable] = "1"
    # Imports make many objects and no garbage, and arrays are freed by their reference counts.
    gc.disable()
    # SciPy is optional to Numba, which otherwise imports its linear algebra before the first call.
    sys.modules.setdefault("scipy", None)  # type: ignore[arg-type]


def load_kernels(rehearse: Callable[[], object], compile_all: Callable[[], object]) -> float:
    """Load the kernels that `rehearse` calls, and return when the clock started, by `time.monotonic`.

    If they were not in Numba's cache the limit is lost anyway. Then `compile_all` fills the cache for every
    later process, and the clock starts again, so that this one still gives a good answer.
    """
    from numba.core.event import install_recorder

    with install_recorder("numba:compile") as compilations:
        rehearse()
    if not compilations.buffer:
        return process_start()
    compile_all()
    return time.monotonic()


def run_program(main: Callable[[list[str]], object]) -> NoReturn:
    """Call `main` with the arguments, and exit without the interpreter's slow teardown of Numba and LLVM."""
    _prepare()
    try:
        status = main(sys.argv[1:])
    except HeurikaError as error:
        print(error, file=sys.stderr)
        sys.exit(2)
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(status if isinstance(status, int) else 0)
