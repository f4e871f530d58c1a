"""The score-weighted loss over several teachers' answers to one input, after thun-c."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn.functional import cross_entropy

from heurika.distill.network import Network, as_tensor, mask_illegal
from heurika.distill.samples import Replay
from heurika.distill.state import State
from heurika.problem import Objective, Score

EVEN_SHARE = 0.2  # of the weight, which the teachers share whatever their scores


def teacher_weights(scores: Sequence[Score], objective: Objective, scale: float) -> NDArray[np.float64]:
    """An answer that is better by `scale` gets e times as much of the rest."""
    merits = np.array(scores, float) / (scale if objective == "max" else -scale)
    odds = np.exp(merits - merits.max())
    return np.asarray((1 - EVEN_SHARE) * odds / odds.sum() + EVEN_SHARE / len(scores))


def imitation_loss(
    network: Network, start: State, replays: Sequence[Replay], weights: Sequence[float]
) -> Tensor:
    """The weighted mean of the answers' cross-entropies, divided by the steps of the longest."""
    device, steps = network.device, max(len(own.actions) for own in replays)
    # A shorter answer repeats its last step, with no weight.
    padding = [steps - len(own.actions) for own in replays]
    padded = [
        [column + column[-1:] * extra for column in (own.observations, own.legal, own.actions)]
        for own, extra in zip(replays, padding, strict=True)
    ]
    observations, legal, actions = zip(*padded, strict=True)
    step_weights = (np.arange(steps) < steps - np.array(padding)[:, None]) * np.array(weights)[:, None]

    logits = network(as_tensor(start.features(), device), as_tensor(observations, device))
    logits = mask_illegal(logits.flatten(0, 1), [own for answer in legal for own in answer])
    losses = cross_entropy(logits, torch.tensor(actions, device=device).flatten(), reduction="none")
    return losses @ as_tensor(step_weights.ravel(), device) / steps
