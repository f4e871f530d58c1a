"""Long depthwise convolutions as matrix products, which a CPU trains many times faster."""

import torch
from torch import Tensor
from torch.nn.functional import pad

BLOCK = 32  # days of output that share one window of input


def correlate(signals: Tensor, kernels: Tensor, before: int = 0) -> Tensor:
    """out[g, r, d] = sum(kernels[g, k] * signals[g, r, d + k - before] for k), with zeros beyond the ends.

    Signals are [group, row, day], and kernels [group, tap].
    """
    (groups, rows, days), taps = signals.shape, kernels.shape[1]
    blocks, spans = -(-days // BLOCK), -(-(taps - 1) // BLOCK) + 1
    padded = pad(signals, (before, (blocks + spans - 1) * BLOCK - days - before)).reshape(
        groups, rows, -1, BLOCK
    )
    windows = torch.cat([padded[:, :, first : first + blocks] for first in range(spans)], 3)
    # Read in rows that are one too short, copies of a kernel each start one place later than the last.
    length = spans * BLOCK
    copies = pad(kernels, (0, length + 1 - taps)).repeat(1, BLOCK)
    bands = copies[:, : BLOCK * length].reshape(groups, BLOCK, length)
    return (windows.flatten(1, 2) @ bands.mT).reshape(groups, rows, -1)[..., :days]
