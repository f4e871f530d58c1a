import numpy as np
import pytest

from heurika.contests.shortest_paths.instance import read_input
from heurika.contests.shortest_paths.pace import Paced
from heurika.contests.shortest_paths.routes import cheapest_path


class Oracle:
    """Knows the lengths, and takes `seconds` of a made-up clock to learn nothing."""

    def __init__(self, case, seconds):
        self.lengths = np.array(read_input(case).lengths, float)
        self.seconds, self.now, self.hurries = seconds, 0.4, []

    def choose(self, source, target):
        return cheapest_path(self.lengths, source, target)

    def learn(self, edges, reported, hurried):
        self.now += self.seconds
        self.hurries.append(hurried)


def test_with_time_enough_nothing_is_given_up(qualities, case):
    oracle = Oracle(case, 0.0008)
    qualities(Paced(oracle, 0, 2, lambda: oracle.now), case)
    assert oracle.hurries == [False] * 1000


@pytest.mark.parametrize("seconds", [0.002, 0.005, 0.01])
def test_a_slow_learner_is_cut_short_and_its_estimates_still_serve(qualities, case, seconds):
    oracle = Oracle(case, seconds)
    assert (qualities(Paced(oracle, 0, 2, lambda: oracle.now), case) == 1).all()
    assert any(oracle.hurries)
    assert 1.5 < oracle.now < 1.9


def test_past_the_deadline_answers_are_still_valid(qualities, case):
    oracle = Oracle(case, 0)
    assert qualities(Paced(oracle, 0, 0.3, lambda: oracle.now), case).mean() < 0.9
    assert not oracle.hurries


def test_the_last_moments_go_to_learning_if_nothing_is_known(qualities, case):
    oracle = Oracle(case, 0.001)
    oracle.now = 1.75
    qualities(Paced(oracle, 0, 2, lambda: oracle.now), case)
    assert oracle.hurries[1:] == [True] * 99
    assert oracle.now < 1.9
