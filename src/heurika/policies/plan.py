"""All that decides a training. It is stored with the run, so that resuming needs only a name."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

from heurika.errors import HeurikaError, suggestion
from heurika.learning.settings import require_positive
from heurika.policies.records import VERSION
from heurika.policies.settings import (
    DESIGNS,
    LONGEST_EPISODE,
    NUM_ENVS,
    Architecture,
    ImitationSettings,
    PPOSettings,
)
from heurika.store.database import Store
from heurika.store.rows import Run

ALL = "all"
MOST_SEEDS = 1000


@dataclass(frozen=True, kw_only=True)
class Plan:
    env: str
    designs: Sequence[str] = ()  # by default that of `start`, or executor
    seeds: Sequence[int] = ()  # by default 0, or 0 to 2 where designs are compared
    num_envs: int = NUM_ENVS
    groups: Sequence[Sequence[int]] = ()
    start: str | None = None  # the path of a policy to begin from
    teacher: str | None = None
    logs: str | None = None
    episodes: int | None = None  # of the evaluation
    longest: int = LONGEST_EPISODE
    output: str | None = None
    architecture: Architecture = field(default_factory=Architecture)
    ppo: PPOSettings = field(default_factory=PPOSettings)
    imitation: ImitationSettings = field(default_factory=ImitationSettings)

    def __post_init__(self) -> None:
        for design in self.designs:
            if design not in (*DESIGNS, ALL):
                raise HeurikaError(f"There is no design '{design}'. {suggestion(design, (*DESIGNS, ALL))}")
        require_positive(num_envs=self.num_envs, episodes=self.episodes, longest=self.longest)
        if len(self.seeds) > MOST_SEEDS or not all(0 <= seed < 2**32 for seed in self.seeds):
            raise HeurikaError(
                f"Give at most {MOST_SEEDS} seeds, each from 0 to 2 ** 32 - 1. Each is a training."
            )
        if not (self.ppo.has_budget or self.imitates):
            raise HeurikaError("Training needs a budget. Give --steps or --time.")
        if self.imitation.relabel and not self.teacher:
            raise HeurikaError(
                "--relabel asks a teacher about the learner's states. Name one with --teacher."
            )
        if self.start and self.architecture != Architecture():
            raise HeurikaError("With --start, the network is that of the file. Leave its options out.")

    @property
    def imitates(self) -> bool:
        return bool(self.teacher or self.logs)


def save_plan(store: Store, run: Run, plan: Plan) -> None:
    store.put_record(run, "plan", asdict(plan), version=VERSION)


def load_plan(store: Store, run: Run) -> Plan:
    body: dict[str, Any] = store.records(run, "plan", version=VERSION)[0]
    parts = {"architecture": Architecture, "ppo": PPOSettings, "imitation": ImitationSettings}
    return Plan(**body | {name: kind(**body[name]) for name, kind in parts.items()})
