"""Arithmetic, comparisons and activations, from the few functions that every writer knows."""

import math
from collections.abc import Callable
from functools import partial, reduce
from typing import Any

from heurika.export.network.lazy import Lazy, Operand, apply, lazy

exp, log, sqrt, tanh = (partial(apply, name) for name in ("exp", "log", "sqrt", "tanh"))
absolute, floor, where = (partial(apply, name) for name in ("abs", "floor", "where"))
larger, smaller = partial(apply, "max"), partial(apply, "min")
less, at_most, equal = (partial(apply, name) for name in ("less", "at_most", "equal"))


def reciprocal(x: Operand) -> Lazy:
    return apply("div", 1, x)


def negation(x: Operand) -> Lazy:
    return equal(x, 0)


def truth(x: Operand) -> Lazy:
    return where(x, 1, 0)


def truncate(x: Lazy) -> Lazy:
    return where(less(x, 0), -floor(-x), floor(x))


def scaled(x: Operand, factor: float) -> Lazy:
    return lazy(x) if factor == 1 else lazy(x) * factor


def _round(x: Lazy) -> Lazy:
    """Halves go to the even neighbour."""
    below = floor(x)
    rest = x - below
    return below + where(equal(rest, 0.5), _remainder(below, 2), less(0.5, rest))


def _divide(x: Operand, y: Operand, rounding_mode: str | None = None) -> Lazy:
    quotient = lazy(x) / y
    return {None: quotient, "floor": floor(quotient), "trunc": truncate(quotient)}[rounding_mode]


def _remainder(x: Operand, y: Operand, rounding_mode: str = "floor") -> Lazy:
    return lazy(x) - _divide(x, y, rounding_mode) * y


def power(x: Operand, exponent: Operand) -> Lazy:
    if isinstance(exponent, Lazy):
        size = where(exponent, exp(log(absolute(x)) * exponent), 1)
        return where(less(x, 0) * _remainder(exponent, 2), -size, size)
    if exponent < 0:
        return reciprocal(power(x, -exponent))
    if exponent == 0.5:
        return sqrt(x)
    if exponent in (1, 2, 3, 4):
        return reduce(Lazy.__mul__, [lazy(x)] * int(exponent))
    return power(x, lazy(exponent))


def _clamp(x: Lazy, min: Operand | None = None, max: Operand | None = None) -> Lazy:
    x = x if min is None else larger(x, min)
    return x if max is None else smaller(x, max)


def _erf(x: Lazy) -> Lazy:
    """Abramowitz and Stegun's formula 7.1.26, which errs by less than 2e-7."""
    t = reciprocal(absolute(x) * 0.3275911 + 1)
    series = (((t * 1.061405429 - 1.453152027) * t + 1.421413741) * t - 0.284496736) * t + 0.254829592
    size = lazy(1) - series * t * exp(-x * x)
    return where(less(x, 0), -size, size)


def _gelu(x: Lazy, approximate: str = "none") -> Lazy:
    if approximate == "tanh":
        return x * 0.5 * (tanh((x + power(x, 3) * 0.044715) * math.sqrt(2 / math.pi)) + 1)
    return x * 0.5 * (_erf(x * math.sqrt(0.5)) + 1)


def _elu(x: Lazy, alpha: float = 1, scale: float = 1, input_scale: float = 1) -> Lazy:
    return scaled(where(less(0, x), x, scaled(exp(scaled(x, input_scale)) - 1, alpha)), scale)


def _both(x: Operand, y: Operand) -> Lazy:
    return where(x, truth(y), 0)


def _either(x: Operand, y: Operand) -> Lazy:
    return where(x, 1, truth(y))


def _just_one(x: Operand, y: Operand) -> Lazy:
    return where(x, negation(y), truth(y))


ON_TRUTH_VALUES: dict[str, Callable[..., Any]] = {
    "bitwise_and": _both,
    "bitwise_or": _either,
    "bitwise_xor": _just_one,
    "bitwise_not": negation,
    "add": _either,
}
"""What these operators mean where their result is of type bool."""

OPERATORS: dict[str, Callable[..., Any]] = {
    "add": lambda x, y, alpha=1: lazy(x) + scaled(y, alpha),
    "sub": lambda x, y, alpha=1: lazy(x) - scaled(y, alpha),
    "mul": partial(apply, "mul"),
    "div": _divide,
    "remainder": _remainder,
    "fmod": partial(_remainder, rounding_mode="trunc"),
    "pow": power,
    "neg": Lazy.__neg__,
    "reciprocal": reciprocal,
    "abs": absolute,
    "sign": lambda x: less(0, x) - less(x, 0),
    "floor": floor,
    "ceil": lambda x: -floor(-x),
    "trunc": truncate,
    "round": _round,
    "maximum": larger,
    "minimum": smaller,
    "clamp": _clamp,
    "sqrt": sqrt,
    "rsqrt": lambda x: reciprocal(sqrt(x)),
    "exp": exp,
    "expm1": lambda x: exp(x) - 1,
    "log": log,
    "log1p": lambda x: log(x + 1),
    "log2": lambda x: log(x) / math.log(2),
    "log10": lambda x: log(x) / math.log(10),
    "sin": partial(apply, "sin"),
    "cos": partial(apply, "cos"),
    "erf": _erf,
    "tanh": tanh,
    "sigmoid": lambda x: reciprocal(exp(-x) + 1),
    "relu": lambda x: larger(x, 0),
    "hardtanh": lambda x, low=-1, high=1: _clamp(x, low, high),
    "leaky_relu": lambda x, slope=0.01: where(less(0, x), x, x * slope),
    "elu": _elu,
    "gelu": _gelu,
    "lt": less,
    "le": at_most,
    "gt": lambda x, y: less(y, x),
    "ge": lambda x, y: at_most(y, x),
    "eq": equal,
    "ne": lambda x, y: negation(equal(x, y)),
    "isnan": lambda x: negation(equal(x, x)),
    "isinf": lambda x: equal(absolute(x), math.inf),
    "logical_and": _both,
    "logical_or": _either,
    "logical_xor": _just_one,
    "logical_not": negation,
    "where": where,
}
