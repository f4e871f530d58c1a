"""A GRU for training on a CPU, where autograd spends longer on a day's bookkeeping than on its arithmetic."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import linear


def unroll(gru: nn.GRU, inputs: Tensor) -> Tensor:
    """What `gru(inputs)[0]` gives: the states [day, row, channel], from a start of zeros."""
    input_weight, state_weight, input_bias, state_bias = gru.parameters()
    gates = linear(inputs, input_weight, input_bias).view(*inputs.shape[:2], 3, -1)
    return _Unrolled.apply(gates, state_weight, state_bias)  # type: ignore[no-any-return, no-untyped-call]


class _Unrolled(torch.autograd.Function):
    """Gates are [day, row, gate, channel]: reset, update, candidate."""

    @staticmethod
    def forward(context: Any, gates: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
        days, rows, _, width = gates.shape
        gates, recalled, states = (
            gates.clone(),
            torch.empty_like(gates),
            gates.new_zeros(days + 1, rows, width),
        )
        by_day = (
            *gates.unbind(2),
            gates[:, :, :2],
            recalled.flatten(2),
            recalled[:, :, :2],
            recalled[:, :, 2],
        )
        state, transposed = states[0], weight.T.contiguous()
        for reset, update, new, both, memory, for_both, for_new, out in zip(*by_day, states[1:], strict=True):
            torch.addmm(bias, state, transposed, out=memory)
            both.add_(for_both).sigmoid_()
            state = torch.lerp(new.addcmul_(reset, for_new).tanh_(), state, update, out=out)
        context.save_for_backward(gates, recalled, states, weight)
        return states[1:]

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        gates, recalled, states, weight = context.saved_tensors
        (reset, update, new), before = gates.unbind(2), states[:-1]
        # How a state moves with each gate's argument is known for all days at once.
        by_new = (1 - update) * (1 - new * new)
        by_reset = by_new * reset * (1 - reset) * recalled[:, :, 2]
        of_gates = torch.stack((by_reset, (before - new) * update * (1 - update), by_new * reset), 2)
        totals, carried = gradient.clone(memory_format=torch.contiguous_format), torch.zeros_like(before[0])
        days = zip(totals, totals[:, :, None], of_gates, of_gates.flatten(2), update, strict=True)
        for total, spread, slopes, flat, kept in reversed(list(days)):
            total += carried
            slopes *= spread
            carried = (total * kept).addmm_(flat, weight)
        flat = of_gates.flatten(2).flatten(0, 1)
        of_weight, of_bias = flat.T @ before.flatten(0, 1), flat.sum(0)
        of_gates[:, :, 2] = by_new * totals  # the input's share of the candidate is not reset
        return of_gates, of_weight, of_bias
