"""Attention over tokens of which many are absent. Those cost nothing: layers see only the real ones."""

import torch
from torch import Tensor, nn
from torch.nn.functional import scaled_dot_product_attention


class Layout:
    """Moves tokens between [batch, place, channel], the form that layers work in, and the form that attends.

    Here all three are the same. That suits `export`, where no shape may depend on values.
    """

    def __init__(self, real: Tensor) -> None:
        self.real = self.lined_real = real

    def pack(self, dense: Tensor) -> Tensor:
        return dense

    def unpack(self, tokens: Tensor) -> Tensor:
        return tokens * self.real[..., None]

    def line_up(self, tokens: Tensor) -> Tensor:
        return tokens

    def pick(self, lined: Tensor) -> Tensor:
        return lined


class Packed(Layout):
    """Layers work on [token, channel]. To attend, each row's tokens move to the front of a short line."""

    def __init__(self, real: Tensor) -> None:
        counts = real.sum(1, keepdim=True)
        self.real = real
        self.lined_real = torch.arange(max(1, int(counts.max())), device=real.device) < counts
        self._places = real.flatten().nonzero()[:, 0]
        self._lined_places = self.lined_real.flatten().nonzero()[:, 0]

    def pack(self, dense: Tensor) -> Tensor:
        return dense.flatten(0, 1).index_select(0, self._places)

    def unpack(self, tokens: Tensor) -> Tensor:
        return _spread(tokens, self._places, self.real)

    def line_up(self, tokens: Tensor) -> Tensor:
        return _spread(tokens, self._lined_places, self.lined_real)

    def pick(self, lined: Tensor) -> Tensor:
        return lined.flatten(0, 1).index_select(0, self._lined_places)


def layout_of(real: Tensor) -> Layout:
    return Layout(real) if torch.compiler.is_exporting() or real.all() else Packed(real)


def _spread(tokens: Tensor, places: Tensor, real: Tensor) -> Tensor:
    empty = tokens.new_zeros(real.numel(), tokens.shape[1])
    return empty.index_copy_(0, places, tokens).view(*real.shape, -1)


class Attention(nn.Module):
    """A pre-norm transformer layer. Tokens attend to each other and, if it `reads`, to a memory as well."""

    def __init__(self, width: int, heads: int, *, reads: bool = False) -> None:
        super().__init__()
        self.heads = heads
        self.project = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, 3 * width))
        self.recall = nn.Linear(width, 2 * width) if reads else None
        self.merge = nn.Linear(width, width)
        self.mix = nn.Sequential(
            nn.LayerNorm(width), nn.Linear(width, 2 * width), nn.ReLU(), nn.Linear(2 * width, width)
        )

    def forward(self, tokens: Tensor, layout: Layout, memory: tuple[Tensor, Layout] | None = None) -> Tensor:
        width = tokens.shape[-1]
        queries, sources = layout.line_up(self.project(tokens)).tensor_split([width], 2)
        visible = layout.lined_real
        if self.recall is not None and memory is not None:
            remembered, own_layout = memory
            sources = torch.cat([own_layout.line_up(self.recall(remembered)), sources], 1)
            visible = torch.cat([own_layout.lined_real, visible], 1)
        asked, keys, values = (
            torch.unflatten(part, 2, (self.heads, -1)).transpose(1, 2)
            for part in (queries, *sources.chunk(2, 2))
        )
        attended = scaled_dot_product_attention(asked, keys, values, visible[:, None, None])
        tokens = tokens + self.merge(layout.pick(attended.transpose(1, 2).flatten(2)))
        return tokens + self.mix(tokens)  # type: ignore[no-any-return]
