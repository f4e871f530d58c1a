"""Each representation's inputs, network and optimiser."""

from functools import partial

import numpy as np
import torch
from torch import nn

from heurika.contests.sat.corpus import Corpus
from heurika.contests.sat.study.graph import GraphNetwork, merged_graph
from heurika.contests.sat.study.picture import PictureNetwork, pictures
from heurika.contests.sat.study.settings import StudySettings
from heurika.contests.sat.study.training import Learner
from heurika.learning.settings import FitSettings
from heurika.selection.scenario import Scenario

_ADAM = partial(torch.optim.AdamW, fused=True)
_HIDDEN = 128


def picture_learner(corpus: Corpus, settings: StudySettings, device: torch.device) -> Learner:
    copies, random = max(1, round(settings.images / len(corpus.paths))), np.random.default_rng(0)
    images = torch.stack([pictures(formula, copies, random) for formula in corpus.formulas("Pictures")])
    return Learner(
        (images.to(device),),
        partial(PictureNetwork, len(corpus.scenario.solvers), settings.width, settings.stride),
        partial(torch.optim.SGD, momentum=0.9, nesterov=True, fused=True),
        FitSettings(steps=settings.picture_steps, rate=0.05),
    )


def unaugmented(learner: Learner) -> Learner:
    return learner._replace(inputs=tuple(part[:, :1] for part in learner.inputs))


def graph_learner(corpus: Corpus, settings: StudySettings, device: torch.device) -> Learner:
    parts = zip(*map(merged_graph, corpus.formulas("Graphs")), strict=True)
    return Learner(
        tuple(torch.stack(part)[:, None].to(device) for part in parts),
        partial(GraphNetwork, len(corpus.scenario.solvers)),
        _ADAM,
        FitSettings(steps=settings.steps, rate=5e-3),
    )


def feature_learner(scenario: Scenario, settings: StudySettings, device: torch.device) -> Learner:
    """Two dense layers. The network standardises its inputs itself, so by the training cases alone."""
    values = np.nan_to_num(np.sign(scenario.values) * np.log1p(np.abs(scenario.values)))

    def network() -> nn.Module:
        hidden = [
            nn.Linear(values.shape[1], _HIDDEN),
            nn.ReLU(),
            nn.Dropout(0.2),
            nn.Linear(_HIDDEN, _HIDDEN),
        ]
        standardise = nn.BatchNorm1d(values.shape[1], eps=1e-3, momentum=None, affine=False)
        return nn.Sequential(standardise, *hidden, nn.ReLU(), nn.Linear(_HIDDEN, len(scenario.solvers)))

    inputs = torch.tensor(values[:, None], dtype=torch.float32, device=device)
    return Learner((inputs,), network, _ADAM, FitSettings(steps=settings.steps, rate=3e-3))
