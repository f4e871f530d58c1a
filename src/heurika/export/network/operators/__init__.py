"""PyTorch's ATen operators on lazy tensors. Each function takes the arguments of its operator, in their order."""

from collections.abc import Callable
from typing import Any

from heurika.export.network.operators import elementwise, products, reductions, shapes, windows

OPERATORS: dict[str, Callable[..., Any]] = {
    **elementwise.OPERATORS,
    **products.OPERATORS,
    **reductions.OPERATORS,
    **shapes.OPERATORS,
    **windows.OPERATORS,
}
