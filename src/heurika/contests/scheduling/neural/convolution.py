"""Long depthwise convolutions in two forms, both of which a CPU trains many times faster than `conv1d`."""

from typing import Any

import torch
from torch import Tensor
from torch.fft import irfft, rfft
from torch.nn.functional import pad

BLOCK = 32  # days of output that share one window of input


def correlate(signals: Tensor, kernels: Tensor, before: int = 0) -> Tensor:
    """out[g, r, d] = sum(kernels[g, k] * signals[g, r, d + k - before] for k), with zeros beyond the ends.

    Signals are [group, row, day], and kernels [group, tap]. As matrix products, this keeps small sums exact
    beside large ones, and can be exported.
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


def correlate_by_fft(signals: Tensor, kernels: Tensor, before: int = 0) -> Tensor:
    """The same, and faster still where there are many rows."""
    return _ByFft.apply(signals, kernels, before)  # type: ignore[no-any-return, no-untyped-call]


class _ByFft(torch.autograd.Function):
    """Autograd would take complex transforms for the gradients, where real ones do."""

    @staticmethod
    def forward(context: Any, signals: Tensor, kernels: Tensor, before: int) -> Tensor:
        days, taps = signals.shape[2], kernels.shape[1]
        # Long enough that the two ends do not meet, and with small factors.
        size = -(-max(days + before, days + taps - 1 - before, taps) // 48) * 48
        spectra = rfft(signals, size), rfft(pad(kernels, (0, size - taps)).roll(-before, 1))[:, None]
        context.save_for_backward(*spectra)
        context.sizes = days, taps, before, size
        return irfft(spectra[0] * spectra[1].conj(), size)[..., :days]  # type: ignore[no-any-return]

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, Tensor, None]:
        (signals, kernels), (days, taps, before, size) = context.saved_tensors, context.sizes
        spectrum = rfft(gradient, size)
        of_kernels = irfft((signals * spectrum.conj()).sum(1), size).roll(before, 1)
        return irfft(spectrum.mul_(kernels), size)[..., :days], of_kernels[:, :taps], None
