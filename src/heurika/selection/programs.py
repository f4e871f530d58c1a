"""The programs of a selector that was trained from runs. They travel in its file, as the runs kept them."""

import json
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
    path: Path
    runs: Mapping[str, Run]  # by name
    setups: Mapping[str, Setup]  # by name, for a project in the working folder

    @classmethod
    def of(cls, path: Path) -> "Programs":
        with opened(path) as archive:
            if _RUNS not in archive.namelist():
                raise HeurikaError(
                    f"{path} was trained from a table, so it has no programs and cannot read inputs. "
                    "Train it from runs, or give `heurika select pick` a CSV file of features."
                )
            runs = {run["name"]: Run(**run) for run in json.loads(archive.read(_RUNS))}
            return cls(
                path.resolve(), runs, {name: Setup.of(run, str(Path.cwd())) for name, run in runs.items()}
            )

    @property
    def newest(self) -> Setup:
        """Its problem and tools gave the features."""
        return [*self.setups.values()][-1]

    def unpack(self, bundle: Bundle, blobs: Blobs) -> None:
        with opened(self.path) as archive:
            for file in bundle.files:
                blobs.put(archive.read(f"files/{file.digest}"))


def attachments_of(setups: Iterable[tuple[Run, Setup]], blobs: Blobs, *, judges: bool) -> dict[str, bytes]:
    """The problem's tools come along only to measure features or, if `judges`, to tell whether a slice solved."""
    runs, files = [], dict[str, bytes]()
    for run, setup in setups:
        if not (setup.problem.measure or (judges and setup.problem.judge)):
            setup = setup._replace(tools=Bundle(setup.tools.home))
        runs.append(run._replace(setup=setup.to_json())._asdict())
        files |= {
            f"files/{file.digest}": blobs.read(file.digest)
            for file in setup.program.files + setup.tools.files
        }
    return {_RUNS: json.dumps(runs).encode(), **files}
