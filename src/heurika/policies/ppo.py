"""Proximal policy optimisation (Schulman et al., 2017), the same for every design."""

import math
import os
import time
from collections.abc import Callable
from dataclasses import asdict, dataclass
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from heurika.errors import HeurikaError
from heurika.learning.budget import Budget
from heurika.learning.checkpoints import Checkpoints, optimizer_tensors, restore_optimizer
from heurika.learning.device import seed_torch
from heurika.learning.fit import SAVE_SECONDS
from heurika.policies.environment import Environment, seed_from
from heurika.policies.policy import Policy
from heurika.policies.records import Effort, Point, save_point
from heurika.policies.rollouts import Collector, Experience
from heurika.policies.settings import PPOSettings
from heurika.policies.tables import rows_of
from heurika.progress import Progress
from heurika.running.system import memory_mb
from heurika.store.database import Store
from heurika.store.rows import Run

VALUE_WEIGHT = 0.5
LONGEST_GRADIENT = 0.5
POINTS = 50  # on the curve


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
    ratios = (log_ratios.sum(1, keepdim=True) if settings.joint_ratio else log_ratios).clamp(max=20).exp()
    clipped, advantages = ratios.clamp(1 - settings.clip, 1 + settings.clip), batch.advantages[:, None]
    gain = torch.minimum(ratios * advantages, clipped * advantages).sum()
    entropy = entropies.sum()
    value_error = policy.value.errors(encoded.appraisal, batch.returns, batch.ages).sum()
    loss = (VALUE_WEIGHT * value_error - policy_weight * (gain + entropy_weight * entropy)) / len(ratios)
    with torch.no_grad():
        terms = batch.log_probs.count_nonzero().clamp(min=1)
        kl = (log_ratios.expm1() - log_ratios).sum() / terms
        clip_fraction = (ratios != clipped).sum() / (len(ratios) if settings.joint_ratio else terms)
    health = Health(kl, clip_fraction, entropy.detach() / terms)
    return loss + policy.design.side_loss(encoded, batch.actions, batch.advantages), health


def update(
    policy: Policy,
    optimizer: torch.optim.Optimizer,
    experience: Experience,
    settings: PPOSettings,
    **weights: float,
) -> Health:
    """A few passes over the experience. It stops early once the policy has moved far from the one that played."""
    advantages, count = experience.advantages, len(experience.advantages)
    spread = advantages.std(correction=0) + 1e-6 * policy.value.moments.scale
    experience = experience._replace(advantages=(advantages - advantages.mean()) / spread)
    parameters = optimizer.param_groups[0]["params"]
    for _ in range(settings.epochs):
        for rows in torch.randperm(count).tensor_split(max(1, round(count / settings.batch))):
            loss, health = loss_of(policy, rows_of(experience, rows), settings, **weights)
            if health.kl > settings.target_kl:
                return health
            optimizer.zero_grad()
            loss.backward()  # type: ignore[no-untyped-call]
            if not torch.nn.utils.clip_grad_norm_(parameters, LONGEST_GRADIENT, foreach=True).isfinite():
                raise HeurikaError(
                    "The gradient is not finite. Look for huge rewards or features, or lower --rate."
                )
            optimizer.step()
    return health


@dataclass
class _Place:
    """How far a training has come."""

    rate: float
    steps: int = 0
    seconds: float = 0.0
    updates: int = 0
    update_seconds: float = 0.0
    peak_memory_mb: float = 0.0
    points: int = 0
    reward: float | None = None

    def __str__(self) -> str:
        reward = "" if self.reward is None else f"  reward {self.reward:,.5g}"
        return f"step {self.steps:,}{reward}  {self.steps / (self.seconds or 1):,.0f} steps/s"


def improve(
    policy: Policy,
    env: Environment,
    settings: PPOSettings,
    *,
    store: Store,
    run: Run,
    seed: int = 0,
    after_update: Callable[[int], None] | None = None,
    clock: Callable[[], float] = time.monotonic,
) -> Effort:
    """Trains `policy` within the budget, going on from the run's last checkpoint if it has one.

    `after_update` is told the number of updates so far. It may, say, give the environment a new opponent.
    """
    if not settings.has_budget:
        raise HeurikaError("Training needs a budget. Give --steps or --time.")
    optimizer, checkpoints = (
        torch.optim.Adam(policy.parameters(), eps=1e-5, fused=True),
        Checkpoints(store, run),
    )
    place = _Place(settings.rate or _suitable_rate(policy))
    if saved := checkpoints.latest():
        policy.load_state_dict(saved[0]["model"])
        restore_optimizer(optimizer, saved[0]["optimizer"])
        place, policy.is_new = _Place(**saved[1]), False
    # Loads the kernels off the clock, or the first of several designs would pay for all.
    Collector(env, seed).collect(policy, settings, 1)
    collector = Collector(env, seed_from(seed, place.steps))
    budget, saved_at = Budget(settings.steps, settings.time, spent=place.seconds, clock=clock), place.seconds
    share = budget.share(place.steps)
    try:
        with Progress(f"{run.name} (%)", 100, done=int(100 * share), remark=place.__str__) as bar:
            while share < 1:
                seed_torch(seed, place.steps)
                horizon = min(
                    settings.horizon,
                    math.ceil(min((settings.steps or math.inf) - place.steps, 1e9) / env.num_envs),
                )
                experience = collector.collect(policy, settings, horizon)
                place.steps += horizon * env.num_envs
                if experience is not None:
                    optimizer.param_groups[0]["lr"], began = place.rate * (1 - share), budget.spent()
                    health = _learn(policy, optimizer, experience, settings, share, place.updates)
                    place.updates, place.seconds = place.updates + 1, budget.spent()
                    place.update_seconds += place.seconds - began
                    if after_update:
                        after_update(place.updates)
                earlier, share = share, budget.share(place.steps)
                if experience is not None and (not earlier or int(POINTS * share) > int(POINTS * earlier)):
                    _note(store, run, place, collector.finished, experience, health)
                if place.seconds > saved_at + SAVE_SECONDS:
                    saved_at = _save(checkpoints, policy, optimizer, place)
                bar.advance(int(100 * share) - int(100 * earlier))
    finally:
        if place.updates:
            _save(checkpoints, policy, optimizer, place)
    return Effort(place.steps, place.seconds, place.updates, place.update_seconds, place.peak_memory_mb)


def _learn(
    policy: Policy,
    optimizer: torch.optim.Optimizer,
    experience: Experience,
    settings: PPOSettings,
    share: float,
    updates: int,
) -> Health:
    """Inputs are rescaled only after an update, or stored probabilities would not be the policy's.

    A new policy is uniform whatever its inputs, so it can learn their scale first.
    """
    if is_new := policy.is_new:
        policy.encoder.absorb(experience.seen)
        policy.is_new = False
    policy.value.absorb(experience.returns)
    policy.value.ages.absorb(experience.ages[:, None])
    weights = {
        "entropy_weight": settings.entropy * (1 - share),
        "policy_weight": float(updates >= settings.value_warm_up),
    }
    health = update(policy, optimizer, experience, settings, **weights)
    if not is_new:
        policy.encoder.absorb(experience.seen)
    return health


def _suitable_rate(policy: Policy) -> float:
    """Attention needs smaller steps, and so does a policy that has something to lose."""
    return (1e-3 if policy.architecture.slot_layers else 3e-3) / (1 if policy.is_new else 10)


def _save(checkpoints: Checkpoints, policy: Policy, optimizer: torch.optim.Optimizer, place: _Place) -> float:
    groups = {"model": policy.state_dict(), "optimizer": optimizer_tensors(optimizer)}
    checkpoints.save(place.steps, groups, asdict(place))
    return place.seconds


def _note(
    store: Store, run: Run, place: _Place, finished: list[float], experience: Experience, health: Health
) -> None:
    reward = float(np.mean(finished)) if finished else None
    finished.clear()
    unexplained = experience.advantages.var(correction=0) / experience.returns.var(correction=0)
    correction_rate = experience.corrected.sum() / experience.seen.active.sum()
    figures = (
        round(float(own.nan_to_num(0, 0, 0)), 6) for own in (*health, 1 - unexplained, correction_rate)
    )
    save_point(store, run, place.points, Point(place.steps, round(place.seconds, 3), reward, *figures))
    place.points, place.reward = place.points + 1, place.reward if reward is None else reward
    place.peak_memory_mb = max(place.peak_memory_mb, memory_mb(os.getpid())[0])
