"""Where demonstrations come from: a function that a user names, or a file of logged episodes."""

import json
import math
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import torch

from heurika.errors import HeurikaError
from heurika.policies.demonstrations import Demonstrations, Teacher, label, returns_of
from heurika.policies.environment import Environment, checked_reset, checked_step
from heurika.policies.gym import Copies, Vector
from heurika.policies.policy import Policy
from heurika.policies.references import require_call, resolve
from heurika.policies.spaces import hook_of
from heurika.policies.spec import Ints
from heurika.policies.tables import joined
from heurika.policies.turn import Turn
from heurika.progress import Progress

OWN = "env"
"""As a teacher's name: the environment's own method `teacher()`."""

_FORM = 'Write each episode on one line, as {"seed": 7, "actions": [[0, 2], [1, 1]]}.'


def teacher_named(reference: str, env: Environment) -> Teacher:
    """For Gymnasium a function takes (observation, env) of one copy; for a batched environment, just env."""
    if isinstance(env, Vector):
        raise HeurikaError("--teacher cannot see into a vector environment. Name the single one with --env.")
    players: Sequence[Any] = env.envs if isinstance(env, Copies) else [env]
    advisers: list[Any]
    if reference == OWN:
        advisers = [hook_of(own, "teacher") for own in players]
        if not advisers[0]:
            raise HeurikaError(
                "--teacher env needs a method teacher() on the environment. Or give MODULE:NAME."
            )
        require_call(advisers[0], "Define it as teacher(self).")
    elif isinstance(env, Copies):
        advise = resolve(reference, "teacher")
        require_call(advise, "Under Gymnasium, a teacher takes (observation, env).", None, None)
        advisers = [partial(_advice, advise, env, place) for place in range(env.num_envs)]
    else:
        advise = resolve(reference, "teacher")
        require_call(advise, "For a batched environment, a teacher takes (env).", env)
        advisers = [partial(advise, env)]
    if not isinstance(env, Copies):
        return advisers[0]  # type: ignore[no-any-return]
    return lambda: _choices([adviser() for adviser in advisers], env, "The teacher")


def _advice(advise: Callable[[Any, Any], Any], env: Copies, place: int) -> Any:
    return advise(env.observations[place], env.envs[place].unwrapped)


class Episode(NamedTuple):
    place: str  # the file and line
    seed: int
    intents: Ints  # [step, slot]
    reward: float | None


def read_episodes(content: bytes, name: str, env: Environment) -> list[Episode]:
    """JSON Lines, or one JSON list of the same objects."""
    episodes = []
    for place, entry in _entries(content, name):
        fields = {key.lower(): value for key, value in entry.items()} if isinstance(entry, dict) else {}
        seed, actions, reward = map(fields.get, ("seed", "actions", "reward"))
        if not (type(seed) is int and seed >= 0 and isinstance(actions, list) and actions):
            raise HeurikaError(f"{place}: an episode needs its seed and its actions. {_FORM}")
        if not isinstance(reward, int | float | None):
            raise HeurikaError(f"{place}: the reward must be one number, the episode's total.")
        episodes.append(Episode(place, seed, _choices(actions, env, place), reward))
    if not episodes:
        raise HeurikaError(f"{name} holds no episodes. {_FORM}")
    return episodes


def replay(policy: Policy, env: Environment, episodes: list[Episode], gamma: float) -> Demonstrations:
    """Plays the episodes again, through the executor, on an environment of one copy."""
    if env.num_envs != 1:
        raise HeurikaError("Logs are replayed on one copy of the environment. Make it heed `num_envs`.")
    shown = []
    with Progress("replaying (episodes)", len(episodes)) as bar:
        for episode in episodes:
            shown.append(_replayed(policy, env, episode, gamma))
            bar.advance()
    return joined(shown)


def _replayed(policy: Policy, env: Environment, episode: Episode, gamma: float) -> Demonstrations:
    observation, labelled, outcomes = checked_reset(env, episode.seed), [], []
    for intents in episode.intents:
        labelled.append(label(policy, observation, Turn.of(env, observation), intents[None]))
        step = checked_step(env, labelled[-1].actions.numpy())
        observation = step.observation
        outcomes.append((step.rewards, step.terminated, step.truncated))
        if (step.terminated | step.truncated)[0] and len(labelled) < len(episode.intents):
            raise _strayed(episode, f"it ends after {len(labelled)} of its {len(episode.intents)} actions")
    earned = sum(float(outcome[0][0]) for outcome in outcomes)
    if episode.reward is not None and not math.isclose(earned, episode.reward, rel_tol=1e-4, abs_tol=1e-4):
        raise _strayed(episode, f"it earns {earned:g}, not {episode.reward:g}")
    return joined(labelled)._replace(returns=torch.from_numpy(returns_of(outcomes, gamma)[:, 0]))


def _strayed(episode: Episode, how: str) -> HeurikaError:
    return HeurikaError(
        f"{episode.place}: played again from seed {episode.seed}, {how}. Check that the log is of this "
        "environment, and that the seed decides all that is random in it."
    )


def _entries(content: bytes, name: str) -> Iterator[tuple[str, Any]]:
    try:
        text = content.decode(json.detect_encoding(content))
    except UnicodeDecodeError:
        raise HeurikaError(f"{name} is not UTF-8 text. {_FORM}") from None
    if text.lstrip().startswith("["):
        entries = _parsed(text, name)
        yield from ((f"{name}, episode {number}", entry) for number, entry in enumerate(entries, 1))
        return
    for number, line in enumerate(text.replace("\r\n", "\n").replace("\r", "\n").split("\n"), 1):
        if line.strip():
            yield (place := f"{name}, line {number}"), _parsed(line, place)


def _parsed(text: str, place: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise HeurikaError(f"{place} is not JSON ({getattr(error, 'msg', 'too large')}). {_FORM}") from None


def _choices(actions: Any, env: Environment, source: str) -> Ints:
    """[step, slot]. A number out of range stays so: it is an invalid intent, and no fault of the file."""
    slots = len(env.spec.slots)
    try:
        numbers = np.array(actions, np.float64).reshape(len(actions), slots)
    except (TypeError, ValueError, OverflowError):
        numbers = np.array(np.nan)
    if (numbers != numbers.round()).any():
        raise HeurikaError(f"{source}: each action must be {slots} whole numbers, one for each slot.")
    starts = env.spaces.action_starts if isinstance(env, Copies | Vector) else 0
    return (numbers.clip(-(2**40), 2**40) - starts).astype(np.int64)  # type: ignore[no-any-return]
