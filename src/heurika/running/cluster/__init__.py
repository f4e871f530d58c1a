"""Runs jobs on the workers of a Dask scheduler.

A Dask task costs about 10 ms and cannot be stopped, so a case is not a task. A run gives each worker
one task, its *station*, which lasts as long as the run and feeds that machine's `LocalWorkers`. Jobs and
results pass in batches through Dask's queues, so everybody talks to the scheduler alone.
"""

from importlib.util import find_spec

from heurika.errors import HeurikaError

if not all(map(find_spec, ("distributed", "cryptography"))):
    raise HeurikaError(
        'A cluster needs the extra `cluster`. In your clone of heurika, run: pip install ".[cluster]"'
    )
