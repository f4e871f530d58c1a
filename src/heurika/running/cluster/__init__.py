"""Runs jobs on the workers of a Dask scheduler.

A Dask task costs about 10 ms and cannot be stopped, so a case is not a task. A run gives each worker
one task, its *station*, which lasts as long as the run and feeds that machine's `LocalWorkers`. Jobs and
results pass in batches through Dask's queues, so everybody talks to the scheduler alone.
"""

from heurika.errors import require_modules

require_modules("distributed", "cryptography", extra="cluster", user="A cluster")
