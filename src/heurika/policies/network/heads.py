"""From slot queries to logits, and from choices back to vectors."""

from typing import cast

import torch
from torch import Tensor, nn
from torch.nn.functional import linear

from heurika.policies.network.encoders import Encoded
from heurika.policies.settings import Architecture
from heurika.policies.spec import NONE, Spec

Slots = slice | list[int]
EVERY = slice(None)


def silent(inputs: int, outputs: int) -> nn.Linear:
    """An output layer that starts at zero. A new policy is then uniform, whatever the scale of its inputs."""
    layer = nn.Linear(inputs, outputs)
    nn.init.zeros_(layer.weight)
    nn.init.zeros_(layer.bias)
    return layer


class Head(nn.Module):
    """The logits of all slots as one padded [batch, slot, choice]."""

    kinds: Tensor
    targets: Tensor  # [slot, choice]: places in `Encoded.rows`, or 0

    def __init__(self, spec: Spec, architecture: Architecture) -> None:
        super().__init__()
        width, knows_rows = architecture.width, architecture.encoder != "mlp"
        labels = [slot.kind if slot.kind and knows_rows else place for place, slot in enumerate(spec.slots)]
        distinct = list(dict.fromkeys(labels))
        targets = [[*slot.points_at, *[NONE] * (spec.shape[1] - len(slot.points_at))] for slot in spec.slots]
        self.register_buffer("kinds", torch.tensor([distinct.index(own) for own in labels]), persistent=False)
        self.register_buffer("targets", 1 + torch.tensor(targets), persistent=False)
        self.weight = nn.Parameter(torch.zeros(len(distinct), spec.shape[1], width))
        self.bias = nn.Parameter(torch.zeros(len(distinct), spec.shape[1]))
        self.point = silent(width, width) if knows_rows and self.targets.any() else None

    def forward(self, queries: Tensor, encoded: Encoded, slots: Slots = EVERY) -> Tensor:
        weight, bias, rows = cast(Tensor, self.weight), cast(Tensor, self.bias), encoded.rows
        if len(weight) < len(self.kinds):
            weight, bias = weight.index_select(0, self.kinds[slots]), bias.index_select(0, self.kinds[slots])
        elif slots != EVERY:
            weight, bias = weight[slots], bias[slots]
        if queries.shape[1] == 1:
            logits = linear(queries.flatten(1), weight.flatten(0, 1), bias.flatten()).view(-1, *bias.shape)
        else:
            logits = torch.einsum("bsw,scw->bsc", queries, weight) + bias
        if self.point is not None and rows is not None:
            targets = self.targets[slots]
            affinities = self.point(queries) @ rows.mT * rows.shape[2] ** -0.5
            logits = logits + affinities.gather(2, targets.expand(len(rows), -1, -1)) * (targets > 0)
        return logits if encoded.logits is None else logits + encoded.logits[:, slots]


class Choices(nn.Module):
    """A vector for each choice made: its own, and that of the entity that it points at."""

    offsets: Tensor

    def __init__(self, spec: Spec, head: Head) -> None:
        super().__init__()
        width, (slots, choices) = head.weight.shape[2], spec.shape
        self.own = nn.Embedding(slots * choices, width)
        nn.init.normal_(self.own.weight, std=0.5)
        self.pointed = None if head.point is None else nn.Linear(width, width)
        self.register_buffer("offsets", choices * torch.arange(slots), persistent=False)
        self.register_buffer("targets", head.targets.flatten().clone(), persistent=False)

    def forward(self, choices: Tensor, rows: Tensor | None, slots: Slots = EVERY) -> Tensor:
        """From [batch, slot] to [batch, slot, channel]."""
        places = choices + self.offsets[slots]
        vectors: Tensor = self.own(places)
        if self.pointed is not None and rows is not None:
            targets = self.get_buffer("targets")[places][..., None]
            vectors = vectors + self.pointed(rows.gather(1, targets.expand(-1, -1, rows.shape[2]))) * (
                targets > 0
            )
        return vectors
