"""Sums and extremes, and what is made of them: softmax and the normalisations."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from heurika.export.network.lazy import Lazy, Unsupported, counting, running_sum
from heurika.export.network.operators.elementwise import (
    absolute,
    equal,
    exp,
    larger,
    log,
    power,
    reciprocal,
    smaller,
    sqrt,
    truth,
    where,
)
from heurika.export.network.program import Reduction

Dims = int | Sequence[int] | None


def _axes(x: Lazy, dim: Dims) -> list[int]:
    dims = [dim] if isinstance(dim, int) else dim or range(x.rank)
    return sorted(own % x.rank for own in dims) if x.rank else []


def reduced(reduction: Reduction, x: Lazy, dim: Dims = None, keepdim: bool = False, **_: object) -> Lazy:
    axes = _axes(x, dim)
    result = x.moved_last(*axes).fold(reduction, len(axes))
    kept = tuple(1 if axis in axes else size for axis, size in enumerate(x.shape))
    return result.reshape(kept) if keepdim else result


def _mean(x: Lazy, dim: Dims = None, keepdim: bool = False, *, correction: float = 0, **_: object) -> Lazy:
    total = reduced("sum", x, dim, keepdim)
    count = x.size / total.size - correction
    return total * (1 / count if count > 0 else math.nan)


def _variance(x: Lazy, dim: Dims = None, *, correction: float | None = None, keepdim: bool = False) -> Lazy:
    squares = power(x.stored() - _mean(x.stored(), dim, keepdim=True), 2)
    return _mean(squares, dim, keepdim, correction=1 if correction is None else correction)


def _norm(x: Lazy, order: float = 2, dim: Dims = None, keepdim: bool = False, **_: object) -> Lazy:
    if math.isinf(order):
        return reduced("max" if order > 0 else "min", absolute(x), dim, keepdim)
    if order == 0:
        return reduced("sum", truth(x), dim, keepdim)
    return power(reduced("sum", power(absolute(x), order), dim, keepdim), 1 / order)


def _place_of(reduction: Reduction, x: Lazy, dim: int | None = None, keepdim: bool = False) -> Lazy:
    """The first place of the largest or the smallest element."""
    x = x.stored()
    axes = _axes(x, dim)
    shape = tuple(size if axis in axes else 1 for axis, size in enumerate(x.shape))
    count = math.prod(shape)
    is_extreme = equal(x, reduced(reduction, x, axes, keepdim=True))
    return reduced("min", where(is_extreme, counting(count).reshape(shape), count - 1), axes, keepdim)


def _extreme(reduction: Reduction, x: Lazy, dim: Any = None, keepdim: bool = False) -> Lazy | list[Lazy]:
    """`torch.max` and `torch.min`, which also take no axis, or a second tensor in its place."""
    if isinstance(dim, Lazy):
        return (larger if reduction == "max" else smaller)(x, dim)
    if dim is None:
        return reduced(reduction, x)
    return [reduced(reduction, x.stored(), dim, keepdim), _place_of(reduction, x, dim, keepdim)]


def _below_peak(x: Lazy, dim: int) -> Lazy:
    return x.stored() - reduced("max", x.stored(), dim, keepdim=True)


def _softmax(x: Lazy, dim: int, half_to_float: bool) -> Lazy:
    weights = exp(_below_peak(x, dim)).stored()
    return weights * reciprocal(reduced("sum", weights, dim, keepdim=True))


def _log_softmax(x: Lazy, dim: int, half_to_float: bool) -> Lazy:
    shifted = _below_peak(x, dim)
    return shifted - log(reduced("sum", exp(shifted), dim, keepdim=True).stored())


def _standardised(x: Lazy, count: int, eps: float) -> Lazy:
    """Over the last `count` axes."""
    x, axes = x.stored(), range(-count, 0)
    deviation = sqrt(_variance(x, axes, correction=0, keepdim=True).stored() + eps)
    return (x - _mean(x, axes, keepdim=True)) * reciprocal(deviation)


def _affine(x: Lazy, weight: Lazy | None, bias: Lazy | None) -> Lazy:
    x = x if weight is None else x * weight
    return x if bias is None else x + bias


def _by_channel(x: Lazy, *vectors: Lazy | None) -> list[Lazy | None]:
    return [vector and vector.reshape((x.shape[1], *[1] * (x.rank - 2))) for vector in vectors]


def _layer_norm(
    x: Lazy, shape: Sequence[int], weight: Lazy | None, bias: Lazy | None, eps: float
) -> list[Lazy]:
    return [_affine(_standardised(x, len(shape), eps), weight, bias)]


def _group_norm(x: Lazy, weight: Lazy | None, bias: Lazy | None, *numbers: Any) -> list[Lazy]:
    batch, channels, places, groups, eps = numbers
    grouped = _standardised(x.reshape((batch, groups, channels // groups, places)), 2, eps)
    return [_affine(grouped.reshape(x.shape), *_by_channel(x, weight, bias))]


def _batch_norm(
    x: Lazy, weight: Lazy | None, bias: Lazy | None, mean: Lazy, variance: Lazy, momentum: float, eps: float
) -> list[Lazy]:
    scale = _affine(reciprocal(sqrt(variance + eps)), weight, None).stored()
    return [_affine(x, *_by_channel(x, scale, _affine(-mean, scale, bias)))]


def _instance_norm(x: Lazy, weight: Lazy | None, bias: Lazy | None, *rest: Any) -> list[Lazy]:
    """PyTorch has it as a batch norm with no running statistics, of one row with all the batch's channels."""
    if len(rest) != 3 or x.shape[0] != 1:
        raise Unsupported("in training mode")
    return [_affine(_standardised(x, x.rank - 2, eps=rest[2]), *_by_channel(x, weight, bias))]


OPERATORS: dict[str, Callable[..., Any]] = {
    "sum": partial(reduced, "sum"),
    "amax": partial(reduced, "max"),
    "amin": partial(reduced, "min"),
    "max": partial(_extreme, "max"),
    "min": partial(_extreme, "min"),
    "argmax": partial(_place_of, "max"),
    "argmin": partial(_place_of, "min"),
    "any": lambda x, *where: reduced("max", truth(x), *where),
    "mean": _mean,
    "var": _variance,
    "linalg_vector_norm": _norm,
    "cumsum": lambda x, dim, **_: running_sum(x, dim),
    "_softmax": _softmax,
    "_log_softmax": _log_softmax,
    "native_layer_norm": _layer_norm,
    "native_group_norm": _group_norm,
    "_native_batch_norm_legit": _instance_norm,
    "_native_batch_norm_legit_no_training": _batch_norm,
}
