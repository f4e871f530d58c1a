"""Matrix products, attention, convolutions and pooling: folds over views that show an element many times."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from heurika.export.network.lazy import Lazy, Unsupported, counting
from heurika.export.network.operators.elementwise import at_most, exp, scaled, where
from heurika.export.network.operators.reductions import reduced
from heurika.export.network.operators.shapes import full, pad
from heurika.export.network.program import Apply, Fold, Shape, Stage

LANES = 16  # that a choice of layout plans for
LANE_SUM_COST = 6  # of adding up the lanes of a vector, in multiplications of vectors


def matmul(left: Lazy, right: Lazy) -> Lazy:
    """[..., m, k] by [..., k, n]. Vectors run along n, m or k: whichever costs least, copies included."""
    left, right = left.stored(), right.stored()
    (m, k), n = left.shape[-2:], right.shape[-1]
    batch = np.broadcast_shapes(left.shape[:-2], right.shape[:-2])
    count = math.prod(batch)
    costs = {
        "n": count * m * k * _vectors(n) + _copy_cost(right, -1),
        "m": count * n * k * _vectors(m) + _copy_cost(left, -2),
        "k": count * m * n * (2 * _vectors(k) + LANE_SUM_COST) + _copy_cost(left, -1) + _copy_cost(right, -2),
    }
    match min(costs, key=costs.__getitem__):
        case "n":
            right = _side_by_side(right, -1)
        case "m":
            left = _side_by_side(left, -2)
        case "k":
            left, right = _side_by_side(left, -1), _side_by_side(right, -2)
    left = left.unsqueeze(-2).expand((*batch, m, n, k))
    right = right.moved_last(-2).unsqueeze(-3).expand(left.shape)
    return _sum_of_products(right, left, 1) if costs["m"] < costs["n"] else _sum_of_products(left, right, 1)


def _vectors(length: int) -> int:
    return -(-length // min(LANES, 1 << length.bit_length() - 1)) if length >= 4 else length


def _copy_cost(x: Lazy, axis: int) -> int:
    return 0 if x.stage == Stage.CONSTANT or x.view.strides[axis] in (0, 1) else 2 * x.size


def _side_by_side(x: Lazy, axis: int) -> Lazy:
    """With this axis as the fastest in memory."""
    if x.view.strides[axis] in (0, 1):
        return x
    return x.copied(sorted(range(x.rank), key=lambda other: other == axis % x.rank))


def _sum_of_products(left: Lazy, right: Lazy, count: int) -> Lazy:
    return Lazy(left.shape[:-count], Fold("sum", Apply("mul", (left.view, right.view)), left.shape[-count:]))


def _linear(x: Lazy, weight: Lazy, bias: Lazy | None = None) -> Lazy:
    rows = x if x.rank > 1 else x.unsqueeze(0)
    columns = weight.moved_last(0) if weight.rank > 1 else weight.unsqueeze(1)
    product = matmul(rows, columns).reshape(x.shape[:-1] + weight.shape[:-1])
    return product if bias is None else product + bias


def _addmm(bias: Lazy, left: Lazy, right: Lazy, beta: float = 1, alpha: float = 1) -> Lazy:
    product = scaled(matmul(left, right), alpha)
    return product + scaled(bias, beta) if beta else product


def _attention(
    query: Lazy,
    key: Lazy,
    value: Lazy,
    attn_mask: Lazy | None = None,
    dropout_p: float = 0,
    is_causal: bool = False,
    scale: float | None = None,
    enable_gqa: bool = False,
) -> Lazy:
    """The mask is added to the scores. A query that may see nothing gives zeros, as in PyTorch."""
    if dropout_p or (enable_gqa and query.shape[-3] != key.shape[-3]):
        raise Unsupported("with dropout or with grouped queries")
    scores = matmul(query, key.moved_last(-2)) * (query.shape[-1] ** -0.5 if scale is None else scale)
    if is_causal:
        queries, keys = map(counting, scores.shape[-2:])
        attn_mask = where(at_most(keys, queries.unsqueeze(1)), 0, -math.inf)
    scores = (scores if attn_mask is None else scores + attn_mask).stored()
    peak = reduced("max", scores, -1, keepdim=True)
    if attn_mask is not None:
        peak = where(at_most(peak, -math.inf), 0, peak)
    weights = exp(scores - peak).stored()
    total = reduced("sum", weights, -1, keepdim=True)
    return matmul(weights, value) * where(total, full((), 1) / total, 0)


def _windows(
    x: Lazy,
    kernel: Sequence[int],
    stride: Sequence[int],
    padding: Sequence[int],
    dilation: Sequence[int] = (1,),
    *,
    beyond: float = 0,
    ceil_mode: bool = False,
) -> Lazy:
    """[..., *place, *tap] from [..., *place], for as many axes of places as the kernel has."""
    count = len(kernel)
    stride, padding, dilation = (np.broadcast_to(own, count).tolist() for own in (stride, padding, dilation))
    places: list[int] = []
    widths: list[int] = []
    for size, taps, step, margin, gap in zip(
        x.shape[-count:], kernel, stride, padding, dilation, strict=True
    ):
        reach = gap * (taps - 1) + 1
        last = (size + 2 * margin - reach + (step - 1) * ceil_mode) // step
        last -= ceil_mode and last * step >= size + margin  # a window may not start in the margin
        places.append(last + 1)
        widths[:0] = margin, max(0, last * step + reach - size - margin)

    def strides_from(strides: Shape) -> Shape:
        moves = (own * by for own, by in zip(strides[-count:] * 2, (*stride, *dilation), strict=True))
        return (*strides[:-count], *moves)

    return pad(x, widths, beyond).stored().restrided((*x.shape[:-count], *places, *kernel), strides_from)


def _convolution(
    x: Lazy,
    weight: Lazy,
    bias: Lazy | None,
    stride: Sequence[int],
    padding: Sequence[int],
    dilation: Sequence[int],
    transposed: bool,
    output_padding: Sequence[int],
    groups: int,
) -> Lazy:
    """Vectors run along the output's channels, or along the input's if those are too few to fill one."""
    outputs, inputs, *kernel = weight.shape
    if transposed or len(kernel) > 2:
        raise Unsupported("when transposed, or in three dimensions")
    spaces = len(kernel)
    # Both factors become [batch, group, output, *place, *tap, input].
    windows = _windows(x, kernel, stride, padding, dilation)
    batch, places = x.shape[0], windows.shape[2:-spaces]
    windows = windows.reshape((batch, groups, 1, inputs, *places, *kernel)).moved_last(3)
    taps = range(2, weight.rank)
    weight = weight.stored().copied([*taps, 1, 0] if outputs >= 4 else [0, *taps, 1])
    weight = weight.reshape((groups, outputs // groups, inputs, *[1] * spaces, *kernel)).moved_last(2)
    shape = (batch, groups, outputs // groups, *places, *kernel, inputs)
    product = _sum_of_products(windows.expand(shape), weight.expand(shape), count=spaces + 1)
    product = product.reshape((batch, outputs, *places))
    return product if bias is None else product + bias.reshape((outputs, *[1] * spaces))


def _max_pool(
    x: Lazy,
    kernel: Sequence[int],
    stride: Sequence[int] = (),
    padding: Sequence[int] = (0,),
    dilation: Sequence[int] = (1,),
    ceil_mode: bool = False,
) -> list[Lazy]:
    kernel = (kernel[0], kernel[-1])
    windows = _windows(x, kernel, stride or kernel, padding, dilation, beyond=-math.inf, ceil_mode=ceil_mode)
    return [windows.fold("max", 2)]


def _average_pool(
    x: Lazy,
    kernel: Sequence[int],
    stride: Sequence[int] = (),
    padding: Sequence[int] = (0,),
    ceil_mode: bool = False,
    count_include_pad: bool = True,
    divisor_override: int | None = None,
) -> Lazy:
    kernel = (kernel[0], kernel[-1])

    def sums(x: Lazy, padding: Sequence[int]) -> Lazy:
        return _windows(x, kernel, stride or kernel, padding, ceil_mode=ceil_mode).fold("sum", 2)

    if ceil_mode and count_include_pad and any(padding):
        raise Unsupported("with ceil_mode and a padding that counts")
    if divisor_override or (count_include_pad and not ceil_mode):
        return sums(x, padding) / (divisor_override or math.prod(kernel))
    return sums(x, padding) / sums(full(x.shape[-2:], 1), padding)


def _adaptive_average_pool(x: Lazy, output_size: Sequence[int]) -> Lazy:
    if any(size % wanted for size, wanted in zip(x.shape[-2:], output_size, strict=True)):
        raise Unsupported("where the output's size does not divide the input's")
    return _average_pool(x, [size // wanted for size, wanted in zip(x.shape[-2:], output_size, strict=True)])


OPERATORS: dict[str, Callable[..., Any]] = {
    "mm": matmul,
    "bmm": matmul,
    "addmm": _addmm,
    "linear": _linear,
    "scaled_dot_product_attention": _attention,
    "convolution": _convolution,
    "max_pool2d_with_indices": _max_pool,
    "avg_pool2d": _average_pool,
    "_adaptive_avg_pool2d": _adaptive_average_pool,
}
