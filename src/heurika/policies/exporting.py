"""A policy as a plain module of tensors, which `heurika export` writes as C++ or NumPy."""

from collections.abc import Sequence
from pathlib import Path

import torch
from torch import Tensor, nn

from heurika.export.delivery import Exported
from heurika.export.network.exporting import export_module
from heurika.export.presets import DEFAULT_JUDGE
from heurika.policies.environment import Observation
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
        seen = Observation(*(given.get(name, nothing) for name in Observation._fields[:3]), None, active)
        masks = masks | (self.idle & ~active[..., None])
        return self.design.decide(self.encoder(seen), masks, given.get("noise", 0.0))


def examples(policy: Policy) -> dict[str, Tensor]:
    """Inputs like those that the policy was trained on, as far as its moments tell."""
    spec, generator = policy.spec, torch.Generator().manual_seed(0)

    def uniform(*shape: int) -> Tensor:
        return torch.rand(EXAMPLES, *shape, generator=generator)

    def like(name: str, start: int, *shape: int) -> Tensor:
        moments, numbers = getattr(policy.encoder, name, None), 2 * uniform(*shape) - 1
        if not isinstance(moments, Moments):
            return numbers
        own = slice(start, start + (shape[-1] if name == "entity_moments" else numbers[0].numel()))
        return numbers * moments.scale[own].view(-1, shape[-1]).squeeze(0) + moments.mean[own].view(
            -1, shape[-1]
        ).squeeze(0)

    inputs = {"features": like("moments", 0, spec.features)} if spec.features else {}
    if spec.entities:
        place = ("moments", spec.features) if policy.architecture.encoder == "mlp" else ("entity_moments", 0)
        inputs |= {
            "entities": like(*place, spec.entities, spec.entity_features),
            "present": uniform(spec.entities) < 0.8,
        }
    inputs["masks"] = uniform(*spec.shape) < 0.8
    if shape := policy.design.noise_shape(greedy=policy.greedy):
        inputs["noise"] = -(-uniform(*shape).clamp(min=1e-6).log()).log()
    return inputs


def export_policy(
    policy: Policy | str | Path,
    output: str | Path,
    *,
    judge: str = DEFAULT_JUDGE,
    precision: str | None = None,
    into: str | Path | None = None,
) -> Exported:
    """The C++ namespace is `policy`."""
    loaded = policy if isinstance(policy, Policy) else Policy.load(policy)
    inputs = examples(loaded)
    module = Deciding(loaded, list(inputs))
    return export_module(
        module, list(inputs.values()), output, name="policy", judge=judge, precision=precision, into=into
    )
