"""Layers that students share."""

from torch import Tensor, nn
from torch.nn.functional import scaled_dot_product_attention


class SetLayer(nn.Module):
    """A pre-norm transformer layer over [batch, item, channel], which knows no order among the items."""

    def __init__(self, width: int, heads: int, hidden: int) -> None:
        super().__init__()
        self.heads = heads
        self.project = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, 3 * width))
        self.merge = nn.Linear(width, width)
        self.mix = nn.Sequential(
            nn.LayerNorm(width), nn.Linear(width, hidden), nn.ReLU(), nn.Linear(hidden, width)
        )

    def forward(self, x: Tensor) -> Tensor:
        queries, keys, values = (
            part.unflatten(2, (self.heads, -1)).transpose(1, 2) for part in self.project(x).chunk(3, 2)
        )
        x = x + self.merge(scaled_dot_product_attention(queries, keys, values).transpose(1, 2).flatten(2))
        return x + self.mix(x)  # type: ignore[no-any-return]
