"""A policy as a plain module of tensors, which `heurika export` writes as C++ or NumPy."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from heurika.export.delivery import Exported
from heurika.export.network.exporting import export_module
from heurika.policies.environment import Observation
from heurika.policies.network.encoders import MLP, Transformer
from heurika.policies.network.moments import Moments
from heurika.policies.policy import Policy

EXAMPLES = 8


class Deciding(nn.Module):
    """From the inputs that `examples` names to the intents and the logits. A slot with no legal choice is inactive."""

    exists: Tensor
    idle: Tensor

    def __init__(self, policy: Policy, names: Sequence[str]) -> None:
        super().__init__()
        self.encoder, self.design, self.names = policy.encoder, policy.design, names
        self.register_buffer("exists", torch.from_numpy(policy.spec.exists))
        self.register_buffer("idle", torch.from_numpy(policy.spec.idle))

    def forward(self, *inputs: Tensor) -> tuple[Tensor, Tensor]:
        given = dict(zip(self.names, inputs, strict=True))
        masks = given["masks"] & self.exists
        active, nothing = masks.any(2), torch.empty(len(masks), 0)
        if "present" in given:
            given["entities"] = given["entities"] * given["present"][..., None]
        seen = Observation(*(given.get(name, nothing) for name in Observation._fields))._replace(
            active=active
        )
        masks = masks | (self.idle & ~active[..., None])
        return self.design.decide(self.encoder(seen), masks, given.get("noise", 0.0))


def examples(policy: Policy) -> dict[str, Tensor]:
    """Inputs like those that the policy was trained on, as far as its encoder's moments tell."""
    spec, encoder, generator = policy.spec, policy.encoder, torch.Generator().manual_seed(0)

    def uniform(*shape: int) -> Tensor:
        return torch.rand(EXAMPLES, *shape, generator=generator)

    def usual(moments: Moments, *shape: int) -> Tensor:
        return moments.mean + moments.scale * (2 * uniform(*shape, len(moments.mean)) - 1)

    features, entities = uniform(spec.features), uniform(spec.entities, spec.entity_features)
    if isinstance(encoder, Transformer):
        features, entities = usual(encoder.moments), usual(encoder.entity_moments, spec.entities)
    elif isinstance(encoder, MLP):
        features, rows, _ = torch.split(
            usual(encoder.moments), [spec.features, entities[0].numel(), spec.entities], 1
        )
        entities = rows.reshape(entities.shape)
    inputs = {"features": features} if spec.features else {}
    if spec.entities:
        inputs |= {"entities": entities, "present": uniform(spec.entities) < 0.8}
    inputs["masks"] = uniform(*spec.shape) < 0.8
    if shape := policy.design.noise_shape(greedy=policy.greedy):
        inputs["noise"] = -(-uniform(*shape).clamp(min=1e-6).log()).log()
    return inputs


def export_policy(policy: Policy | str | Path, output: str | Path, **options: Any) -> Exported:
    """`options` are `export_module`'s `judge`, `precision` and `into`. The C++ namespace is `policy`."""
    loaded = policy if isinstance(policy, Policy) else Policy.load(policy)
    inputs = examples(loaded)
    module, names = Deciding(loaded, list(inputs)), [*inputs, "intents", "logits"]
    return export_module(module, list(inputs.values()), output, name="policy", port_names=names, **options)
