"""The batched environment: what a fast simulator implements, and what Gymnasium's are turned into."""

from typing import Any, NamedTuple, Protocol

import numpy as np

from heurika.errors import HeurikaError
from heurika.policies.spec import Bools, Floats, Ints, Spec


class Observation(NamedTuple):
    """Leave out what does not apply. Arrays are copied, so a simulator may fill the same ones at every step."""

    features: Any = None  # [env, feature]
    entities: Any = None  # [env, entity, feature]
    present: Any = None  # [env, entity]; by default all
    masks: Any = None  # [env, slot, choice], true where legal, padded to the largest slot; by default all
    active: Any = None  # [env, slot]; by default all


class Step(NamedTuple):
    observation: Observation  # where an episode has ended, the first of the next
    rewards: Floats  # [env]
    terminated: Bools  # [env]
    truncated: Any = None  # [env]: cut short, though it could have gone on
    final: Observation | None = None  # needed with `truncated`: in those rows, the state that was cut off
    ignored: Any = None  # [env]: the step only began a new episode, and took no notice of its action


class Environment(Protocol):
    """Many copies of one game, which start again by themselves. It may also have a method `shadow()`."""

    spec: Spec
    num_envs: int

    def reset(self, seed: int) -> Observation: ...

    def step(self, actions: Ints) -> Step:
        """`actions` is [env, slot]."""
        ...


def completed(observation: Observation, spec: Spec, count: int) -> Observation:
    """A checked copy with every field. An inactive slot is left with its fallback as its one legal choice."""
    features, entities, present, _, _ = state_of(observation, spec, count)
    active = _shaped("active", observation.active, (count, len(spec.slots)), bool)
    masks = _shaped("masks", observation.masks, (count, *spec.shape), bool)
    masks &= spec.exists
    if observation.active is not None:
        np.copyto(masks, spec.idle, where=~active[..., None])
    if observation.masks is not None and not (has_choice := masks.any(2)).all():
        raise nothing_legal(spec, int(has_choice.all(0).argmin()), "its mask forbids every choice")
    return Observation(features, entities, present, masks, active)


def state_of(observation: Observation, spec: Spec, count: int, rows: Any = slice(None)) -> Observation:
    """A checked copy of what the encoder reads, in the given rows."""
    if not isinstance(observation, Observation):
        raise HeurikaError(
            f"The environment gave a {type(observation).__name__} as its observation. "
            "A batched one gives a heurika.policies.Observation."
        )
    shape = (count, spec.entities, spec.entity_features)
    features = _numbers("features", observation.features, (count, spec.features))[rows]
    entities = _numbers("entities", observation.entities, shape)[rows]
    present = _shaped("present", observation.present, shape[:2], bool)[rows]
    if observation.present is not None:
        entities[~present] = 0
    if not (np.isfinite(features).all() and np.isfinite(entities).all()):
        raise HeurikaError("An observation holds nan or inf. Make the environment give finite numbers.")
    return Observation(features, entities, present)


def nothing_legal(spec: Spec, slot: int, cause: str) -> HeurikaError:
    return HeurikaError(
        f"Nothing is legal for {spec.names[slot]}: {cause}. Keep one choice always legal, such as doing "
        "nothing, or mark the slot inactive."
    )


def checked_step(env: Environment, actions: Ints) -> Step:
    """Steps, and completes the outcome. Its `final` has just the truncated rows."""
    step, shape = env.step(actions.copy()), (env.num_envs,)
    if not isinstance(step, Step):
        raise HeurikaError(f"step() returned a {type(step).__name__}. Return a heurika.policies.Step.")
    rewards = _shaped("rewards", step.rewards, shape, np.float64)
    if not (is_finite := np.isfinite(rewards)).all():
        row = is_finite.argmin()
        raise HeurikaError(
            f"The environment gave the reward {rewards[row]} for the action {actions[row].tolist()}. "
            "Make every reward a finite number: a NaN would spoil all the weights."
        )
    terminated, truncated, ignored = (
        np.zeros(shape, bool) if flags is None else _shaped(name, flags, shape, bool)
        for name, flags in (("terminated", step[2]), ("truncated", step[3]), ("ignored", step[5]))
    )
    truncated &= ~terminated
    final = None
    if truncated.any():
        if step.final is None:
            raise HeurikaError("A Step with `truncated` needs `final`: the observation that was cut off.")
        final = state_of(step.final, env.spec, env.num_envs, truncated)
    observation = completed(step.observation, env.spec, env.num_envs)
    return Step(observation, rewards, terminated, truncated, final, ignored)


def checked_reset(env: Environment, seed: int) -> Observation:
    return completed(env.reset(seed), env.spec, env.num_envs)


def as_flags(name: str, given: Any) -> Bools:
    """A mask to add to logits would read as its opposite, since its 0 means legal."""
    array = np.array(given, order="C")
    if array.dtype.kind in "if" and not (array >= 0).all():
        raise HeurikaError(
            f"The environment's `{name}` holds {array.min()}. Give true or false, with true where a choice is "
            "legal, and not numbers to add to logits."
        )
    return array.astype(bool, copy=False)


def seed_from(*parts: int) -> int:
    """Seeds that lie far apart, since copies of an environment take the numbers that follow theirs."""
    return int(np.random.SeedSequence(parts).generate_state(1)[0]) >> 2


def _numbers(name: str, given: Any, shape: tuple[int, ...]) -> Any:
    """Small types stay small, which lets more steps fit in memory."""
    is_small = isinstance(given, np.ndarray) and given.dtype in (np.uint8, np.int8, np.int16, np.float16)
    return _shaped(name, given, shape, given.dtype.type if is_small else np.float32)


def _shaped(name: str, given: Any, shape: tuple[int, ...], dtype: type) -> Any:
    if given is None and (dtype is bool or 0 in shape):
        return np.ones(shape, dtype)
    array: Any = as_flags(name, given) if dtype is bool else np.array(given, dtype, order="C")
    if array.shape != shape:
        found = "is missing" if given is None else f"has the shape {list(array.shape)}"
        raise HeurikaError(f"The environment's `{name}` {found}, but its Spec calls for {list(shape)}.")
    return array
