"""Scores for every choice, from which a solver picks a feasible combination."""

import math

import numpy as np
import torch
from torch import Tensor

from heurika.errors import HeurikaError
from heurika.policies.designs.base import Draw, Sample, Score, beside
from heurika.policies.designs.parallel import Executor
from heurika.policies.network.encoders import Encoded
from heurika.policies.settings import Architecture
from heurika.policies.spec import Spec
from heurika.policies.turn import Turn

_LOG_PEAK = -math.log(2 * math.pi) / 2  # of the standard normal density


class Matching(Executor):
    """What is drawn is the scores plus standard normal noise. The solver counts as part of the environment."""

    def __init__(self, spec: Spec, architecture: Architecture) -> None:
        super().__init__(spec, architecture)
        self.solver = architecture.solver

    def sample(self, encoded: Encoded, turn: Turn, *, greedy: bool = False) -> Sample:
        from heurika.policies.designs.solvers import solver_named  # loads Numba and SciPy

        scores = self.logits(encoded)
        # The score of an inactive slot's one choice decides nothing, so it is not part of the draw.
        masks = beside(encoded, turn.masks & turn.active[..., None])
        draw = Draw(scores if greedy else scores + torch.randn_like(scores), masks)
        offered = np.where(turn.masks, draw.drawn.double().cpu().numpy(), -np.inf)
        intents = np.asarray(solver_named(self.solver)(offered, turn.copy()))
        if intents.shape != turn.active.shape or intents.dtype.kind not in "iu":
            raise HeurikaError(
                f"The solver {self.solver} returned {intents.dtype} of the shape {list(intents.shape)}. "
                f"Return integers as [env, slot], which here is {list(turn.active.shape)}."
            )
        intents = np.where(turn.active, intents, self.spec.fallbacks)
        return Sample(draw, _normal(scores, draw).log_probs, intents, turn.execute(intents))

    def score(self, encoded: Encoded, draw: Draw) -> Score:
        return _normal(self.logits(encoded), draw)


def _normal(scores: Tensor, draw: Draw) -> Score:
    log_densities = _LOG_PEAK - (draw.drawn - scores).square() / 2
    return Score((log_densities * draw.masks).sum(2), (0.5 - _LOG_PEAK) * draw.masks.sum(2))
