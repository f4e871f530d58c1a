"""Every design against the list of all that it could draw."""

from itertools import product

import numpy as np
import pytest
import torch
from scipy import stats

from heurika.errors import HeurikaError
from heurika.policies import Policy, PPOSettings, Slot, Spec
from heurika.policies.designs.base import Draw
from heurika.policies.ppo import loss_of
from heurika.policies.rollouts import Experience
from heurika.policies.settings import DESIGNS

COUNTABLE = [design for design in DESIGNS if design != "matching"]
COMBINATIONS = np.array(list(product(range(3), range(2), range(4))))
ACTIVE = [(True, True, True), (True, False, True)]


def executed(intents):
    """The shop's executor, by hand."""
    money, actions = 3, []
    for intent in intents:
        actions.append(intent if intent <= money else 0)
        money -= actions[-1]
    return actions


def every_draw(scene):
    """With the masks that each would have met, worked out by hand."""
    name = scene.policy.design_name
    drawn = np.array(list(product(COMBINATIONS, repeat=2))) if name == "rerank" else COMBINATIONS
    masks = scene.widen(len(drawn)).turn.masks.copy()
    if name == "joint":
        is_legal = masks[0][range(3), COMBINATIONS].all(1) & (COMBINATIONS.sum(1) <= 3)
        drawn, masks = np.arange(len(drawn))[:, None], np.tile(is_legal, (len(drawn), 1, 1))
    if name in ("partial", "autoregressive"):
        spent = drawn.cumsum(1) - drawn
        masks &= np.arange(4) <= np.maximum(3 - spent, 0)[..., None]
    return Draw(torch.tensor(drawn), torch.tensor(masks))


def exact(scene):
    draw = every_draw(scene)
    score = scene.design.score(scene.encoded(), draw)
    return draw, score.log_probs.sum(1).exp(), score.entropies.sum(1)


@pytest.mark.parametrize("active", ACTIVE)
@pytest.mark.parametrize("encoder", ["mlp", "transformer"])
@pytest.mark.parametrize("design", COUNTABLE)
@torch.no_grad()
def test_probabilities_sum_to_one_and_give_the_entropy(scene, design, encoder, active):
    _, chances, entropies = exact(scene(design, encoder=encoder, active=active, candidates=2))
    assert chances.sum() == pytest.approx(1, abs=1e-5)
    assert chances @ entropies == pytest.approx(torch.special.entr(chances).sum().item(), abs=1e-4)


@pytest.mark.parametrize("design", COUNTABLE)
@torch.no_grad()
def test_samples_follow_the_probabilities(scene, design):
    shop = scene(design, candidates=2)
    draw, chances, _ = exact(shop)
    places = {own.numpy().tobytes(): place for place, own in enumerate(draw.drawn)}
    drawn = shop.widen(20_000).sample().draw.drawn.numpy()
    counts = np.bincount([places[own.tobytes()] for own in drawn], minlength=len(places))
    is_possible, chances = chances.numpy() > 0, chances.double().numpy()
    assert not counts[~is_possible].any()
    assert stats.chisquare(counts[is_possible], 20_000 * chances[is_possible] / chances.sum()).pvalue > 1e-3


def test_matching_draws_from_the_density_that_it_reports(scene):
    shop = scene("matching", 2000, active=ACTIVE[1])
    sample, scores = shop.sample(), shop.design.logits(shop.encoded()).detach()
    counted = shop.turn.masks & shop.turn.active[..., None]
    noise = (sample.draw.drawn - scores).numpy()
    assert stats.kstest(noise[counted], "norm").pvalue > 1e-3
    assert sample.log_probs.numpy() == pytest.approx((stats.norm.logpdf(noise) * counted).sum(2), abs=1e-4)
    entropy = shop.design.score(shop.encoded(), sample.draw).entropies[0].sum()
    assert entropy == pytest.approx(counted[0].sum() * stats.norm.entropy())


@pytest.mark.parametrize("active", ACTIVE)
@pytest.mark.parametrize("encoder", ["mlp", "transformer"])
@pytest.mark.parametrize("design", DESIGNS)
def test_a_stored_draw_has_the_log_probability_that_it_was_drawn_with(scene, design, encoder, active):
    shop = scene(design, 100, encoder=encoder, active=active, slot_layers=1)
    sample = shop.sample()
    torch.testing.assert_close(shop.design.score(shop.encoded(), sample.draw).log_probs, sample.log_probs)
    assert shop.turn.masks[0][range(3), sample.actions].all()
    assert (sample.actions.sum(1) <= 3).all() == (design != "parallel")


@pytest.mark.parametrize(("drop_corrected", "joint_ratio"), [(False, False), (False, True), (True, False)])
def test_the_gradient_is_unbiased_through_the_executor_unless_corrected_slots_are_dropped(
    scene, shop, drop_corrected, joint_ratio
):
    made = scene("executor")
    draw, chances, _ = exact(made)
    actions = np.array([executed(intents) for intents in COMBINATIONS])
    assert (made.turn.execute(COMBINATIONS) == actions)[chances > 0].all()
    rewards = torch.tensor(shop.rewards(actions), dtype=torch.float32)
    [truth] = torch.autograd.grad(chances @ rewards, made.design.head.bias)

    # The loss is a mean, so weighting each advantage by its chance gives the estimate's expectation.
    log_probs = made.design.score(made.encoded(), draw).log_probs.detach()
    weighted, corrected = len(rewards) * chances.detach() * rewards, torch.tensor(actions != COMBINATIONS)
    batch = Experience(
        made.seen, draw, log_probs, torch.tensor(actions), corrected, weighted, *[0 * rewards] * 3
    )
    settings = PPOSettings(drop_corrected=drop_corrected, joint_ratio=joint_ratio)
    [estimate] = torch.autograd.grad(
        -loss_of(made.policy, batch, settings, entropy_weight=0)[0], made.design.head.bias
    )
    assert torch.allclose(estimate, truth, atol=1e-5) != drop_corrected


def test_the_executor_stores_the_intent_and_plays_what_is_feasible(scene):
    sample = scene("executor", 200).sample()
    assert (sample.draw.drawn.numpy() == sample.intents).all()
    assert (
        sample.actions.tolist()
        == [executed(intents) for intents in sample.intents]
        != sample.intents.tolist()
    )


@pytest.mark.parametrize("design", DESIGNS)
def test_masks_leave_entropy_and_gradients_finite(scene, design):
    shop = scene(design, 20, encoder="transformer", active=ACTIVE[1])
    score = shop.design.score(shop.encoded(), shop.sample().draw)
    (score.log_probs.sum() + score.entropies.sum()).backward()
    gradients = [weights.grad for weights in shop.policy.parameters() if weights.grad is not None]
    assert score.entropies.isfinite().all() and all(gradient.isfinite().all() for gradient in gradients)


@pytest.mark.parametrize("design", [design for design in DESIGNS if design != "joint"])
def test_an_inactive_slot_adds_no_entropy_and_no_probability(scene, design):
    shop = scene(design, 20, active=ACTIVE[1])
    sample = shop.sample()
    score = shop.design.score(shop.encoded(), sample.draw)
    assert (
        not score.entropies[:, 1].any() and not score.log_probs[:, 1].any() and not sample.actions[:, 1].any()
    )
    assert score.entropies[:, 0].all()


@pytest.mark.parametrize(("design", "sees"), [("autoregressive", [0, 1]), ("partial", [1]), ("executor", [])])
def test_the_last_slot_sees_the_stored_choices_that_its_design_lets_it(scene, design, sees):
    shop = scene(design, 3, encoder="transformer")
    draw = Draw(torch.tensor([[0, 0, 0], [1, 0, 0], [0, 1, 0]]), torch.tensor(shop.turn.masks))
    first, *others = shop.design.score(shop.encoded(), draw).entropies[:, 2].tolist()
    assert [slot for slot in (0, 1) if abs(others[slot] - first) > 1e-5] == sees


def test_groups_go_side_by_side_and_the_executor_mends_what_is_between_them(scene, shop):
    made = scene("partial", 500)
    made.design = Policy(shop.spec.grouped([[0, 1], [2]]), "partial", made.policy.architecture).design
    sample = made.sample()
    assert sample.draw.masks[:, 2, 3].all()
    assert (
        sample.actions.tolist()
        == [executed(intents) for intents in sample.intents]
        != sample.intents.tolist()
    )


def test_rerank_plays_the_feasible_candidate_that_the_simulation_likes_best(scene, purse):
    class Thrifty(purse):
        def worth(self):
            return self.state

    shop = scene("rerank", 200)
    shop.turn = shop.turn._replace(shadow=Thrifty(np.full(200, 3)))
    sample = shop.sample()
    least = sample.draw.drawn.sum(2).min(1).values.numpy()
    assert (sample.actions.sum(1) == least)[least <= 3].all() and (sample.actions.sum(1) <= 3).all()


@pytest.mark.parametrize("design", DESIGNS[1:])
def test_a_shadow_that_leaves_nothing_legal_is_an_error(scene, purse, design):
    shop = scene(design, 2)
    shop.turn = shop.turn._replace(shadow=purse(np.array([3, -1])))
    with pytest.raises(HeurikaError, match="Nothing is legal for slot 0"):
        shop.sample()


def test_a_joint_space_that_is_too_large_is_refused():
    with pytest.raises(HeurikaError, match=r"16,777,216 combinations.*autoregressive"):
        Policy(Spec([Slot(8)] * 8, features=1), "joint")
