"""The programs of a selector that was trained from runs. They travel in its file, as the runs kept them."""

import json
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from heurika.errors import HeurikaError
from heurika.running.job import Bundle, Setup
from heurika.selection.files import opened
from heurika.store.blobs import Blobs
from heurika.store.rows import Run

PROGRAM = "heurika.selection"
"""The module that runs a selector as a solver."""

_RUNS = "runs.json"


class Programs(NamedTuple):
    path: str | Path
    runs: Mapping[str, Run]  # by name

    @classmethod
    def of(cls, path: str | Path) -> "Programs":
        with opened(path) as archive:
            if _RUNS not in archive.namelist():
                raise HeurikaError(
                    f"{path} was trained from a table, so it has no programs and cannot read inputs. "
                    "Train it from runs, or give `heurika select pick` a CSV file of features."
                )
            return cls(path, {run["name"]: Run(**run) for run in json.loads(archive.read(_RUNS))})

    def unpack(self, name: str, blobs: Blobs) -> Setup:
        """The run's setup for a project in the working folder, with its program put among `blobs`."""
        setup = Setup.of(self.runs[name], os.getcwd())
        self._put(setup.program, blobs)
        return setup

    def unpack_measure(self, blobs: Blobs) -> Setup:
        """The setup that says how to find an input's features."""
        setup = Setup.of([*self.runs.values()][-1], os.getcwd())
        self._put(_measuring_tools(setup), blobs)
        return setup

    def _put(self, bundle: Bundle, blobs: Blobs) -> None:
        with opened(self.path) as archive:
            for file in bundle.files:
                blobs.put(archive.read(f"files/{file.digest}"))


def attachments_of(setups: Iterable[tuple[Run, Setup]], blobs: Blobs) -> dict[str, bytes]:
    runs, bundles = [], []
    for run, setup in setups:
        runs.append(run._replace(setup=setup.to_json())._asdict())
        bundles += [setup.program, _measuring_tools(setup)]
    digests = {file.digest for bundle in bundles for file in bundle.files}
    return {_RUNS: json.dumps(runs).encode()} | {
        f"files/{digest}": blobs.read(digest) for digest in sorted(digests)
    }


def _measuring_tools(setup: Setup) -> Bundle:
    return setup.tools if setup.problem.measure else Bundle(setup.tools.home)
