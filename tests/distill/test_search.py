from itertools import product
from typing import NamedTuple

import numpy as np
import pytest
import torch

from heurika import HeurikaError, Network
from heurika.distill.chooser import Chooser
from heurika.distill.loss import imitation_loss, teacher_weights
from heurika.distill.samples import replay
from heurika.distill.search import DeadEnd, beam_search

GOAL = 6


class Climb(NamedTuple):
    """Steps of 1, 2 or 3 up to GOAL exactly, never the same twice running; so lengths differ, and some paths die."""

    prizes: np.ndarray  # [height, action]
    path: tuple = ()

    @property
    def height(self):
        return sum(self.path) + len(self.path)

    def features(self):
        return self.prizes.T

    def observe(self):
        return np.column_stack([self.prizes[self.height], [self.height] * 3])

    def is_done(self):
        return self.height == GOAL

    def legal_actions(self):
        return [action for action in range(3) if self.height + action < GOAL and (action,) != self.path[-1:]]

    def advance(self, action):
        return self._replace(path=(*self.path, action))

    def score(self):
        return sum(self.prizes[Climb(self.prizes, self.path[:i]).height, a] for i, a in enumerate(self.path))


class Recurrent(Network):
    def __init__(self):
        super().__init__()
        self.cell, self.out = torch.nn.GRUCell(6, 4), torch.nn.Linear(4, 3)

    def encode(self, features):
        return features

    def first_memory(self, encoded):
        return encoded[:1, :4]

    def step(self, focused, observations, memory):
        memory = self.cell(observations.flatten(1), memory)
        return 5 * self.out(memory), memory


def climb(seed):
    torch.manual_seed(seed)
    return Climb(np.random.default_rng(seed).normal(size=(GOAL, 3)))


def naive_rank(network, start, path):
    """From the start each time, one state at a time."""
    states = [start._replace(path=path[:length]) for length in range(len(path))]
    features, observations = (
        torch.tensor(np.array(own)).float() for own in (start.features(), [[s.observe() for s in states]])
    )
    with torch.no_grad():
        logits = Network.forward(network, features, observations)[0]
    if network.ranks_by == "value":
        return logits[-1, path[-1]].item()
    steps = zip(logits, states, path, strict=True)
    return sum((own[action] - own[state.legal_actions()].logsumexp(0)).item() for own, state, action in steps)


def naive_beam(network, start, width):
    beam, finished = [start], []
    while beam:
        children = [state.advance(action) for state in beam for action in state.legal_actions()]
        children = sorted(children, key=lambda state: -naive_rank(network, start, state.path))[:width]
        finished += [state for state in children if state.is_done()]
        beam = [state for state in children if not state.is_done()]
    return finished


@pytest.mark.parametrize(("width", "ranks_by"), list(product((1, 2, 3, 100), ("probability", "value"))))
def test_the_beam_is_its_naive_twin(width, ranks_by):
    for seed in range(5):
        start, network = climb(seed), Recurrent()
        network.ranks_by = ranks_by
        finished = naive_beam(network, start, width)
        for objective, best in (("max", max), ("min", min)):
            if finished:
                expected = best(finished, key=Climb.score)
                assert beam_search(network, start, width, objective) == (
                    list(expected.path),
                    expected.score(),
                )
            else:
                with pytest.raises(DeadEnd):
                    beam_search(network, start, width, objective)


def test_one_call_serves_the_whole_beam_and_equal_states_are_merged():
    class Merging(Climb):
        def key(self):
            return self.height

        def legal_actions(self):
            return range(min(3, GOAL - self.height))

    class Counting(Recurrent):
        def encode(self, features):
            calls.append("encode")
            return features

        def step(self, focused, observations, memory):
            calls.append(len(observations))
            return super().step(focused, observations, memory)

    calls = []
    beam_search(Counting(), Merging(climb(0).prizes), 100, "max")
    assert calls == ["encode", 1, 3, 4, 3, 2, 1]


def test_an_action_without_a_logit_is_explained():
    class Wide(Climb):
        def legal_actions(self):
            return [3]

    with pytest.raises(HeurikaError, match="has 3 logits"):
        beam_search(Recurrent(), Wide(climb(0).prizes), 1, "max")


def test_the_weights_are_the_published_ones():
    odds = np.exp([0, -1])
    assert teacher_weights([2e6, 2e6 - 5000], "max", 5000) == pytest.approx(0.8 * odds / odds.sum() + 0.1)
    assert teacher_weights([7, 10**9], "min", 1) == pytest.approx([0.9, 0.1])


@pytest.mark.parametrize("make", [Recurrent, lambda: Chooser(GOAL, 2)])
def test_the_loss_weighs_whole_answers_of_any_length(make):
    start, network = climb(1), make()
    paths, weights = [(0, 1, 0, 1), (2, 1, 0)], [0.3, 0.7]
    replays = [replay(start, list(path), start._replace(path=path).score()) for path in paths]
    expected = -sum(
        weight * naive_rank(network, start, path) for weight, path in zip(weights, paths, strict=True)
    )
    assert imitation_loss(network, start, replays, weights).item() == pytest.approx(expected / 4, rel=1e-4)
