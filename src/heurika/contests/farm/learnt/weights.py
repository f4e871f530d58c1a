"""A saved policy, checked against the game and ready to decide."""

from pathlib import Path

import torch

from heurika.contests.farm.environment import SPEC
from heurika.contests.farm.state import Array
from heurika.errors import HeurikaError
from heurika.policies.exporting import Deciding
from heurika.policies.policy import Policy

SHIPPED = Path(__file__).with_name("policy.safetensors")
DESIGNS = ("parallel", "executor", "partial")


def load_policy(path: str | Path = "") -> Policy:
    policy = Policy.load(path or SHIPPED)
    if policy.spec != SPEC:
        raise HeurikaError(f"{path} was not trained on the farm. Give a policy that was.")
    check_design(policy.design_name)
    return policy


def check_design(design: str) -> None:
    if design not in DESIGNS:
        raise HeurikaError(
            f"A farm agent cannot play the design '{design}'. Train one of: {', '.join(DESIGNS)}."
        )


class Decider(torch.nn.Module):
    """Each slot's likeliest choice, from what `network_inputs` gives."""

    def __init__(self, policy: Policy) -> None:
        super().__init__()
        self.deciding = Deciding(policy, ["features", "entities", "present", "masks"])
        self.is_sequential = policy.design_name == "partial"

    def forward(self, features: torch.Tensor, tiles: torch.Tensor, masks: torch.Tensor) -> Array:
        return self.deciding(features, tiles, torch.ones_like(tiles[..., 0], dtype=torch.bool), masks)

    @torch.inference_mode()
    def on_arrays(self, *inputs: Array) -> tuple[Array, Array]:
        intents, logits = self(*map(torch.from_numpy, inputs))
        return intents.numpy(), logits.numpy()
