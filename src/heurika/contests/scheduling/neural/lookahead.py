"""The shipped network: it values states, where the published one gives probabilities.

The encoder rates each (type, day) as a day on which to hold that type. The decoder lets each type attend from
its last holding to the coming days, and adds what it finds there to the true score. A beam that ranks by
this sum forgets a past misjudgement as soon as the true score shows it.

Tensors are [channel, type, day], with the virtual holdings of days 0 and D + 1 at the two ends.
"""

import math
from typing import Any, ClassVar

import torch
from torch import Tensor, nn
from torch.nn.functional import pad

from heurika.contests.scheduling.neural.convolution import correlate
from heurika.contests.scheduling.neural.state import LAST, TOTAL
from heurika.contests.scheduling.rules import MAX_DECAY, MAX_GAIN, TYPES
from heurika.distill.network import Network

POINTS = 1000.0  # of score in a logit, before training
KEY_SCALE = 4.0  # lets channels of about 1 make sharp choices
KEY_LIMIT = 30.0  # keeps a sum of exponentials within float32
TINY = 1e-30
INPUTS = 9


class Lookahead(Network):
    ranks_by = "value"
    recipe: ClassVar[dict[str, Any]] = {"rate": 6e-3, "batch": 1, "checks": 2}

    def __init__(
        self, width: int = 24, hidden: int = 48, heads: int = 4, depth: int = 12, reach: int = 64
    ) -> None:
        super().__init__(width=width, hidden=hidden, heads=heads, depth=depth, reach=reach)
        self.embed = nn.Sequential(Pointwise(INPUTS, hidden), nn.ReLU(), Pointwise(hidden, width))
        self.shortcut = Pointwise(INPUTS, width)
        self.blocks = nn.ModuleList(Block(width, hidden, heads, reach) for _ in range(depth))
        self.rate = Pointwise(width, 1, gain=0.1)
        self.window = Window()

    def encode(self, features: Tensor) -> Tensor:
        """[day, type, last]: what a type is worth from that day on, were it last held on `last`. The last
        column is for holding it on the day itself."""
        ratings, bias, held = self._read(features)
        days = held.shape[1]
        worth = _worth(ratings[:, None], bias[:, _gaps(torch.arange(days, device=bias.device), days)])
        return torch.cat((worth, held[:, None]), 1).permute(2, 0, 1)

    def focus(self, encoded: Tensor, depth: int) -> Tensor:
        return encoded[depth]

    def step(self, focused: Tensor, observations: Tensor, memory: Tensor) -> tuple[Tensor, Tensor]:
        waiting = focused.T.gather(0, observations[:, LAST].long())
        return self._values(observations, waiting, focused[:, -1]), memory

    def forward(self, features: Tensor, observations: Tensor) -> Tensor:
        """Works out only those rows of `encode`'s table that the answers visit: a 24th of them each."""
        ratings, bias, held = self._read(features)
        days = held.shape[1]
        rows = torch.arange(TYPES, device=bias.device) * days + observations[..., LAST].long()
        visited, row_of = torch.unique(rows, return_inverse=True)
        kinds, lasts = visited // days, visited % days
        worth = _worth(
            ratings.index_select(0, kinds), bias.index_select(0, kinds).gather(1, _gaps(lasts, days))
        )
        waiting = worth.T.expand(len(rows), -1, -1).gather(2, row_of)
        return self._values(observations, waiting, held.T)

    def _read(self, features: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Ratings [type, day 0 to D + 1], the window [type, gap], and the worth of a holding [type, day]."""
        roots, gains = features[0, :, None].sqrt(), features[1:].T
        inputs = _inputs(roots, gains)
        x = self.embed(inputs) + self.shortcut(inputs)
        for block in self.blocks:
            x = block(x, roots)
        ratings, bias = _keys(self.rate(x))[0], self.window(roots, x.shape[2])
        ahead = (correlate(ratings[:, None].exp(), pad(bias[:, 1:].exp(), (1, 0))) + TINY).log()
        return ratings, bias, ahead[:, 0, 1:-1] - bias[:, :1] + gains * self.window.sharpness()

    def _values(self, observations: Tensor, waiting: Tensor, held: Tensor) -> Tensor:
        """[..., type]: the true score so far, and the worth of all types once one of them is held."""
        earned = observations[..., TOTAL, None] * self.window.sharpness()
        return earned + waiting.sum(-1, keepdim=True) + (held - waiting)


class Window(nn.Module):
    """A positional bias: a bell over the gap between two days. Gaps cost c * gap ** 2 / 2, so they are
    measured in units of 1 / sqrt(c), and the bell's width says how many points make a logit."""

    def __init__(self) -> None:
        super().__init__()
        self.centre = nn.Parameter(torch.ones(()))
        self.log_sharpness = nn.Parameter(torch.zeros(()))

    def sharpness(self) -> Tensor:
        return self.log_sharpness.exp() / POINTS

    def forward(self, roots: Tensor, reach: int) -> Tensor:
        """[type, gap], for gaps from 0."""
        distance = roots * torch.arange(reach, device=roots.device) - self.centre * roots.sum()
        return distance.square() * (self.sharpness() / -2)


class Block(nn.Module):
    """Each (type, day) takes soft maxima over later days, earlier days and the other types; then an MLP."""

    def __init__(self, width: int, hidden: int, heads: int, reach: int) -> None:
        super().__init__()
        self.reach = reach
        self.keys, self.window = Pointwise(width, 3 * heads), Window()
        self.mix = nn.Sequential(
            Pointwise(width + 3 * heads, hidden), nn.ReLU(), Pointwise(hidden, width, gain=0.3)
        )

    def forward(self, x: Tensor, roots: Tensor) -> Tensor:
        later, earlier, rivals = _keys(self.keys(x)).exp().chunk(3)
        window = pad(self.window(roots, self.reach)[:, 1:].softmax(1), (1, 0))
        sums = (
            correlate(later.transpose(0, 1), window).transpose(0, 1),
            correlate(earlier.transpose(0, 1), window.flip(1), self.reach - 1).transpose(0, 1),
            rivals.sum(1, keepdim=True) * (1 + 1e-4) - rivals,  # a little over, for the sake of rounding
        )
        pooled = (torch.cat(sums) + 1e-9).log() / KEY_SCALE
        return x + self.mix(torch.cat((x, pooled)))  # type: ignore[no-any-return]


class Pointwise(nn.Module):
    """A linear layer on the channels of [channel, type, day]."""

    def __init__(self, inputs: int, outputs: int, gain: float = 1.0) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.randn(outputs, inputs) * gain / math.sqrt(2 * inputs))
        self.bias = nn.Parameter(torch.zeros(outputs))

    def forward(self, x: Tensor) -> Tensor:
        return torch.addmm(self.bias[:, None], self.weight, x.flatten(1)).view(-1, *x.shape[1:])


def _inputs(roots: Tensor, gains: Tensor) -> Tensor:
    """[input, type, day]: the gain, the decay rate, and the way to either end of the year, each near 1 in size."""
    days = torch.arange(gains.shape[1] + 2, device=gains.device)
    is_end = pad(torch.zeros_like(gains[:1]), (1, 1), value=1.0)
    usual_root = math.sqrt(MAX_DECAY) * 2 / 3
    since_start = roots * days / (TYPES * usual_root)
    inputs = (
        pad(gains / MAX_GAIN * 5 - 4, (1, 1)),
        is_end * 2,
        (roots - usual_root) / 3,
        2 / (1 + roots.square()),
        (roots.mean() - usual_root) * 2,
        2 * (-since_start).exp(),
        2 * (-since_start.flip(1)).exp(),
        (-since_start / 4).exp(),
        (-since_start.flip(1) / 4).exp(),
    )
    return torch.stack([own.expand_as(since_start) for own in inputs])


def _keys(x: Tensor) -> Tensor:
    return nn.functional.hardtanh(x * KEY_SCALE, -KEY_LIMIT, KEY_LIMIT)


def _gaps(lasts: Tensor, days: int) -> Tensor:
    """[last, day 0 to D + 1]: the days from one to the other, or 0 for those that come before."""
    return (torch.arange(days + 2, device=lasts.device) - lasts[:, None]).clamp(min=0)


def _worth(ratings: Tensor, bias: Tensor) -> Tensor:
    """[..., day 1 to D]: the soft maximum of `ratings + bias` over the days after, less the bias of the day itself,
    which stands for the part of the gap's cost that the true score already holds."""
    scores = (ratings + bias)[..., 2:]
    sums = scores.exp().flip(-1).cumsum(-1).flip(-1)
    # For a type that is far overdue the sum underflows, and its first term is all that counts.
    return torch.where(sums > TINY, (sums + TINY).log(), scores) - bias[..., 1:-1]
