"""Convolutions and pooling: folds over views that show an element many times."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from heurika.export.network.lazy import Lazy, Unsupported, constant
from heurika.export.network.operators.products import sum_of_products
from heurika.export.network.operators.shapes import full, pad
from heurika.export.network.program import Shape

WINOGRAD_CHANNELS = 16  # with fewer, its transforms cost about what it saves
_SPREAD_INPUT = ((1, 0, -1, 0), (0, 1, 1, 0), (0, -1, 1, 0), (0, 1, 0, -1))
_SPREAD_KERNEL = ((1, 0, 0), (0.5, 0.5, 0.5), (0.5, -0.5, 0.5), (0, 0, 1))
_GATHER = ((1, 1, 1, 0), (0, 1, -1, -1))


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
    outputs, inputs, *kernel = weight.shape
    if transposed or len(kernel) > 2:
        raise Unsupported("when transposed, or in three dimensions")
    is_plain = {groups, *stride, *dilation} == {1}
    if is_plain and kernel[1:] == [3] and min(outputs, inputs) >= WINOGRAD_CHANNELS and x.shape[-1] >= 4:
        product = _winograd(x, weight, padding)
    else:
        product = _direct(_windows(x, kernel, stride, padding, dilation), weight, groups)
    return product if bias is None else product + bias.reshape((outputs, *[1] * len(kernel)))


def _direct(windows: Lazy, weight: Lazy, groups: int) -> Lazy:
    """Vectors run along the output's channels, or along the input's if those are too few to fill one."""
    outputs, inputs, *kernel = weight.shape
    spaces = len(kernel)
    # Both factors become [batch, group, output, *place, *tap, input].
    batch, places = windows.shape[0], windows.shape[2:-spaces]
    windows = windows.reshape((batch, groups, 1, inputs, *places, *kernel)).moved_last(3)
    taps = range(2, weight.rank)
    weight = weight.stored().copied([*taps, 1, 0] if outputs >= 4 else [0, *taps, 1])
    weight = weight.reshape((groups, outputs // groups, inputs, *[1] * spaces, *kernel)).moved_last(2)
    return sum_of_products(windows, weight, spaces + 1).reshape((batch, outputs, *places))


def _winograd(x: Lazy, weight: Lazy, padding: Sequence[int]) -> Lazy:
    """Winograd's F(2, 3) along the last axis: two places and three taps take four multiplications, not six.

    Axes are named b(atch), r(ow), p(air of places), t(erm of the four), k(ernel row), i(nput) and o(utput).
    """
    outputs, inputs, height, _ = weight.shape
    width = x.shape[-1] + 2 * padding[-1] - 2
    padded = pad(x, (padding[-1], padding[-1] + width % 2, padding[0], padding[0]))
    fours = _windows(padded, (1, 4), (1, 2), (0,))  # b i r p 1 4
    terms = sum_of_products(constant(_SPREAD_INPUT), fours, 1).copied([0, 4, 2, 3, 1])  # b i r p t
    rows = _windows(terms.moved_last(2), (height,), (1,), (0,)).permute([0, 3, 4, 2, 5, 1])  # b t r p k i
    taps = sum_of_products(constant(_SPREAD_KERNEL), weight.unsqueeze(3), 1).copied([3, 2, 1, 0])  # o i k t
    taps = taps.permute([0, 3, 2, 1]).reshape((outputs, 4, 1, 1, height, inputs))
    sums = sum_of_products(rows.unsqueeze(1), taps, 2).copied([0, 2, 3, 4, 1])  # b o t r p
    pairs = sum_of_products(constant(_GATHER), sums.moved_last(2).unsqueeze(4), 1).copied([0, 2, 3, 4, 1])
    return pairs.reshape((*pairs.shape[:3], 2 * pairs.shape[3])).along(3, slice(width))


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


def _adaptive(pool: Callable[[Lazy, list[int]], Any], x: Lazy, output_size: Sequence[int]) -> Any:
    pairs = list(zip(x.shape[-2:], output_size, strict=True))
    if any(size % wanted for size, wanted in pairs):
        raise Unsupported("where the output's size does not divide the input's")
    return pool(x, [size // wanted for size, wanted in pairs])


def _unfold(x: Lazy, dimension: int, size: int, step: int) -> Lazy:
    windows = _windows(x.moved_last(dimension), (size,), (step,), (0,))
    return windows.moved_last(*range(dimension % x.rank, x.rank - 1), x.rank)


OPERATORS: dict[str, Callable[..., Any]] = {
    "convolution": _convolution,
    "max_pool2d_with_indices": _max_pool,
    "avg_pool2d": _average_pool,
    "_adaptive_avg_pool2d": partial(_adaptive, _average_pool),
    "adaptive_max_pool2d": partial(_adaptive, _max_pool),
    "unfold": _unfold,
}
