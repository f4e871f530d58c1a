import runpy

import numpy as np
import pytest
import torch

from heurika.policies.exporting import Deciding, examples, export_policy
from heurika.policies.settings import DESIGNS


@pytest.mark.parametrize("encoder", ["mlp", "transformer"])
@pytest.mark.parametrize("design", [design for design in DESIGNS if design != "rerank"])
def test_what_is_exported_decides_as_the_policy_does_without_a_shadow(scene, design, encoder):
    shop = scene(design, 20, encoder=encoder, active=(True, False, True))
    shop.seen.features.normal_(std=3)
    shop.turn = shop.turn._replace(shadow=None)
    masks = torch.tensor(shop.turn.masks & shop.turn.active[..., None])
    intents, _ = Deciding(shop.policy, list(examples(shop.policy)))(*shop.seen[:3], masks)
    assert intents.tolist() == shop.sample(greedy=True).intents.tolist()


def test_an_exported_file_samples_as_the_policy_does(scene, tmp_path):
    shop = scene("autoregressive", 4000, layers=1)
    shop.policy.greedy, shop.turn = False, shop.turn._replace(shadow=None)
    export_policy(shop.policy, tmp_path / "policy.py")
    inputs = dict(zip(["features", "entities", "present", "masks"], shop.observation, strict=False))
    noise = np.random.default_rng(0).gumbel(size=shop.turn.masks.shape)
    intents, _ = runpy.run_path(tmp_path / "policy.py")["forward"](**inputs, noise=noise)
    found, expected = (
        np.bincount(own @ [8, 4, 1], minlength=24) / 4000 for own in (intents, shop.sample().intents)
    )
    assert found == pytest.approx(expected, abs=0.03)
