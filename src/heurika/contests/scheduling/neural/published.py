"""The network of thun-c's record, after saitodevel01, with the settings that trained it.

The number of heads, the inner width, the activations and the places of the norms are not published. Those
chosen here give 165,157 parameters, against the record's 165,248.
"""

from typing import Any, ClassVar

import torch
from torch import Tensor, nn
from torch.nn.functional import gelu

from heurika.contests.scheduling.neural.convolution import correlate, correlate_by_fft
from heurika.contests.scheduling.neural.recurrence import unroll
from heurika.contests.scheduling.neural.state import DAY, LAST
from heurika.contests.scheduling.rules import MAX_DAYS, MAX_DECAY, MAX_GAIN, TYPES
from heurika.distill.layers import SetLayer
from heurika.distill.network import Network

BASE = 141  # a gain is embedded as two digits
TAPS = 99


class Published(Network):
    recipe: ClassVar[dict[str, Any]] = {
        "epochs": 120,
        "batch": 4,
        "rate": 3e-4,
        "decay": 1e-4,
        "warm_up": 0.026,
        "clip": 1.0,
        "score_scale": 5000.0,
        "held_out": 128,
    }

    def __init__(self, width: int = 32, depth: int = 7, heads: int = 4, hidden: int = 48) -> None:
        super().__init__(width=width, depth=depth, heads=heads, hidden=hidden)
        self.high, self.low = nn.Embedding(MAX_GAIN // BASE + 1, width), nn.Embedding(BASE, width)
        self.decay, self.day = nn.Embedding(MAX_DECAY + 1, width), nn.Embedding(MAX_DAYS, width)
        self.blocks = nn.Sequential(
            *(layer for _ in range(depth) for layer in (AlongDays(width), SetLayer(width, heads, hidden)))
        )
        self.held = nn.Embedding(2, 2)
        self.gru = nn.GRU(width + 2, width)
        self.decide = nn.Sequential(SetLayer(width, heads, hidden), nn.Linear(width, 1))

    def encode(self, features: Tensor) -> Tensor:
        """[day, type, channel]"""
        decay, gains = features[0].long(), features[1:].long()
        x = self.high(gains // BASE) + self.low(gains % BASE) + self.decay(decay)
        return self.blocks(x + self.day.weight[: len(gains), None])  # type: ignore[no-any-return]

    def focus(self, encoded: Tensor, depth: int) -> Tensor:
        return encoded[depth]

    def first_memory(self, encoded: Tensor) -> Tensor:
        return encoded.new_zeros(1, *encoded.shape[1:])

    def step(self, focused: Tensor, observations: Tensor, memory: Tensor) -> tuple[Tensor, Tensor]:
        memory = self._remember(focused[None], observations[None], memory.flatten(0, 1)[None])
        return self.decide(memory)[..., 0], memory

    def forward(self, features: Tensor, observations: Tensor) -> Tensor:
        by_day = observations.transpose(0, 1)
        logits: Tensor = self.decide(self._remember(self.encode(features), by_day, None))
        return logits.view(*by_day.shape[:2], TYPES).transpose(0, 1)

    def _remember(self, encoded: Tensor, observations: Tensor, memory: Tensor | None) -> Tensor:
        """From [day, type, channel] and [day, state, ...], the GRU's states [day and state, type, channel]."""
        day = observations[..., DAY, None]
        held_yesterday = self.held(((observations[..., LAST] == day) & (day > 0)).long())
        inputs = torch.cat((encoded[:, None].expand(-1, observations.shape[1], -1, -1), held_yesterday), 3)
        inputs = inputs.flatten(1, 2)
        states = unroll(self.gru, inputs) if memory is None and inputs.is_cpu else self.gru(inputs, memory)[0]
        return states.reshape(-1, TYPES, states.shape[2])


class AlongDays(nn.Module):
    """Widens [day, type, channel], convolves each channel along the days, and narrows it again."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.norm, self.widen, self.narrow = (
            nn.LayerNorm(width),
            nn.Linear(width, 2 * width),
            nn.Linear(2 * width, width),
        )
        self.depthwise = nn.Conv1d(2 * width, 2 * width, TAPS, padding="same", groups=2 * width)

    def forward(self, x: Tensor) -> Tensor:
        days, types, _ = x.shape
        # Products with transposed matrices put the days last, and first again, with no copy of the wide tensor.
        rows = self.norm(x).transpose(0, 1).flatten(0, 1)
        wide = torch.addmm(self.widen.bias[:, None], self.widen.weight, rows.T).view(-1, types, days)
        kernels, bias = self.depthwise.parameters()
        wide = (correlate_by_fft if self.training else correlate)(wide, kernels[:, 0], TAPS // 2).flatten(
            1
        ).T + bias
        return x + self.narrow(gelu(wide)).view(types, days, -1).transpose(0, 1)  # type: ignore[no-any-return]
