"""Proximal policy optimisation (Schulman et al., 2017), the same for every design."""

from typing import NamedTuple

import torch
from torch import Tensor

from heurika.errors import HeurikaError
from heurika.policies.policy import Policy
from heurika.policies.rollouts import Experience
from heurika.policies.settings import PPOSettings
from heurika.policies.tables import rows_of

VALUE_WEIGHT = 0.5
LONGEST_GRADIENT = 0.5


class Health(NamedTuple):
    """Of one gradient step, as means over the terms that had a choice."""

    kl: Tensor
    clip_fraction: Tensor
    entropy: Tensor


def loss_of(
    policy: Policy,
    batch: Experience,
    settings: PPOSettings,
    *,
    entropy_weight: float,
    policy_weight: float = 1.0,
) -> tuple[Tensor, Health]:
    encoded = policy.encode(batch.seen)
    log_probs, entropies = policy.design.score(encoded, batch.draw)
    log_ratios = log_probs - batch.log_probs
    if settings.drop_corrected and log_ratios.shape == batch.corrected.shape:
        log_ratios, entropies = log_ratios * ~batch.corrected, entropies * ~batch.corrected
    # At a ratio of 1 both ways have the same gradient. The joint ratio leaves the clip range far sooner.
    ratios = (log_ratios.sum(1, keepdim=True) if settings.joint_ratio else log_ratios).exp()
    # The gradient of min(ratio * A, clip(ratio) * A): a ratio that has gone far enough A's way is pushed no more.
    advantages = batch.advantages[:, None]
    is_clipped = (ratios.detach() - 1) * advantages.sign() > settings.clip
    gain = (ratios * advantages * ~is_clipped).sum()
    entropy = entropies.sum()
    value_error = policy.value.errors(encoded.appraisal, batch.returns, batch.ages).sum()
    loss = (VALUE_WEIGHT * value_error - policy_weight * (gain + entropy_weight * entropy)) / len(ratios)
    with torch.no_grad():
        terms = batch.log_probs.count_nonzero().clamp(min=1)
        kl = (log_ratios.expm1() - log_ratios).sum() / terms
        clip_fraction = is_clipped.sum() / (len(ratios) if settings.joint_ratio else terms)
    health = Health(kl, clip_fraction, entropy.detach() / terms)
    return loss + policy.design.side_loss(encoded, batch.actions, batch.advantages), health


class Learner:
    def __init__(self, policy: Policy, settings: PPOSettings) -> None:
        self.policy, self.settings, self._parameters = policy, settings, list(policy.parameters())
        # The data changes every few steps, so Adam's memory is short.
        self.optimizer = torch.optim.Adam(self._parameters, betas=(0.7, 0.99), eps=1e-5, fused=True)

    def update(self, experience: Experience, batch: int, *, rate: float, **weights: float) -> Health:
        """Inputs are rescaled only afterwards, or the stored probabilities would not be the policy's.

        A new policy is uniform whatever its inputs, so it can learn their scale first.
        """
        policy, was_new = self.policy, self.policy.is_new
        if was_new:
            policy.encoder.absorb(experience.seen)
            policy.is_new = False
        policy.value.absorb(experience.returns)
        spread = experience.advantages.std(correction=0) + 1e-6 * policy.value.moments.scale
        standard = (experience.advantages - experience.advantages.mean()) / spread
        self.optimizer.param_groups[0]["lr"] = rate
        health = self._descend(experience._replace(advantages=standard), batch, weights)
        if not was_new:
            policy.encoder.absorb(experience.seen)
        return health

    def _descend(self, experience: Experience, batch: int, weights: dict[str, float]) -> Health:
        """A few passes, which stop early once the policy has moved far from the one that played."""
        count = len(experience.returns)
        for _ in range(self.settings.epochs):
            for rows in torch.randperm(count).tensor_split(max(1, round(count / batch))):
                loss, health = loss_of(self.policy, rows_of(experience, rows), self.settings, **weights)
                if health.kl > self.settings.target_kl:
                    return health
                self.optimizer.zero_grad()
                loss.backward()  # type: ignore[no-untyped-call]
                length = torch.nn.utils.clip_grad_norm_(self._parameters, LONGEST_GRADIENT, foreach=True)
                if not length.isfinite():
                    raise HeurikaError(
                        "The gradient is not finite. Look for huge rewards or features, or lower --rate."
                    )
                self.optimizer.step()
        return health


def suitable_rate(policy: Policy) -> float:
    """Wide layers and attention need smaller steps, and so does a policy that has something to lose."""
    shape = policy.architecture
    return (2e-3 if shape.slot_layers else 7e-3) * min(1, 64 / shape.width) / (1 if policy.is_new else 10)
