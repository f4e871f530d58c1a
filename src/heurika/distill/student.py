"""A trained network with the state that it knows: one safetensors file, which is a solver by itself."""

import sys
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple, Self

from heurika.distill.network import Network
from heurika.distill.search import beam_search
from heurika.distill.state import load_class, load_state
from heurika.errors import HeurikaError
from heurika.learning.device import choose_device
from heurika.learning.files import Unreadable, pack, unpack
from heurika.problem import Objective, Score

KIND, VERSION = "student", 1


class Student(NamedTuple):
    network: Network
    state: str  # MODULE:NAME
    objective: Objective
    provenance: Mapping[str, Any]  # who taught it, on what, and how

    def solve(self, input: str, width: int) -> tuple[str, Score]:
        """The answer and its score."""
        start = load_state(self.state).start(input)
        actions, score = beam_search(self.network, start, width, self.objective)
        return start.write_answer(actions), score

    def to_bytes(self) -> bytes:
        kind = type(self.network)
        named = {"network": f"{kind.__module__}:{kind.__qualname__}", "config": self.network.config}
        return pack(self.network.state_dict(), self._asdict() | named, kind=KIND, version=VERSION)

    @classmethod
    def load(cls, path: str | Path) -> Self:
        """On the CPU. The file holds no code: the modules that it names must be importable."""
        try:
            tensors, about = unpack(Path(path), kind=KIND, version=VERSION)
        except Unreadable as error:
            raise Unreadable(
                f"{error} `heurika distill train --resume STUDENT -o FILE` writes one."
            ) from None
        kind = load_network(about["network"])
        try:
            network = kind(**about["config"])
            network.load_state_dict(tensors)
        except (TypeError, RuntimeError) as error:
            raise HeurikaError(
                f"{path} does not fit {about['network']} as it is now: {' '.join(str(error).split()):.300} "
                "Restore the class, or train again."
            ) from None
        return cls(network.eval(), about["state"], about["objective"], about["provenance"])


def load_network(reference: str) -> type[Network]:
    found: type = load_class(reference, "network")
    if not issubclass(found, Network):
        raise HeurikaError(f"The network {reference} must be a subclass of heurika.Network.")
    return found


def solve(input: str, weights: str, width: int = 1) -> str:
    """A student as a solver of a run, in which each case has one core."""
    answer, score = _loaded(Path(weights).resolve()).solve(input, width)
    print(f"Score = {score}", file=sys.stderr)  # for a problem with no judge
    return answer


@cache
def _loaded(path: Path) -> Student:
    choose_device("cpu", threads=1)
    return Student.load(path)
