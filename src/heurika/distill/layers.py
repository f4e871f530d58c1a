"""Layers that students share."""

from torch import Tensor, nn
from torch.nn.functional import scaled_dot_product_attention

SAFE_SCORE = 30.0  # up to which a softmax can skip its slow search for the greatest score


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
        projected = self.project(x).unflatten(2, (3, self.heads, -1))  # [batch, item, role, head, channel]
        attend = _attend_by_hand if self.training and x.is_cpu else _attend
        x = x + self.merge(attend(projected).flatten(2))
        return x + self.mix(x)  # type: ignore[no-any-return]


def _attend(projected: Tensor) -> Tensor:
    queries, keys, values = (part.transpose(1, 2) for part in projected.unbind(2))
    return scaled_dot_product_attention(queries, keys, values).transpose(1, 2)


def _attend_by_hand(projected: Tensor) -> Tensor:
    """The same, but on a CPU it trains about twice as fast where sets and heads are small."""
    queries, keys, values = projected.permute(2, 0, 3, 4, 1).contiguous()  # [batch, head, channel, item]
    scores = keys.mT @ (queries * queries.shape[2] ** -0.5)
    lowest, highest = scores.detach().aminmax()
    if max(-lowest.item(), highest.item()) > SAFE_SCORE:
        return _attend(projected)
    odds = scores.exp_()
    attended: Tensor = (values @ odds) / odds.sum(2, keepdim=True)
    return attended.permute(0, 3, 1, 2)
