import numpy as np
import pytest
from scipy import optimize

from heurika.tuning.evidence import Runs, evidence_of, worths
from heurika.tuning.surface import Shape, Surface

IS_CHOICE = np.array([False, True, False])


@pytest.fixture
def sample():
    rng = np.random.default_rng(0)
    points = np.column_stack([rng.random(9), rng.integers(0, 2, 9), rng.random(9)])
    setting, case = np.nonzero(rng.random((9, 12)) < 0.6)
    return points, Runs(
        setting, case, 30 * np.sin(case) - 4 * points[setting, 0] ** 2 + rng.normal(size=len(case))
    )


def test_a_setting_is_not_judged_by_the_cases_that_it_met():
    easy, hard = 1000.0, 0.0
    runs = Runs(np.array([0, 0, 1, 2]), np.array([0, 1, 0, 1]), np.array([easy, hard, easy - 1, hard + 2]))
    worth = worths(runs, 3)
    assert worth - worth[0] == pytest.approx([0, -1, 2], abs=1e-6)


def test_the_surface_is_a_textbook_process_with_a_free_level_for_each_case(sample):
    points, runs = sample
    surface = Surface(points, IS_CHOICE, evidence_of(runs, len(points)), Shape.expected(3))
    cross = surface._prior[:, runs.setting]
    covariance = cross[runs.setting] + 1e8 * np.equal.outer(runs.case, runs.case) + np.eye(len(runs.case))
    assert surface.known == pytest.approx(cross @ np.linalg.solve(covariance, runs.value), abs=1e-4)
    doubts = surface.doubts(None, 40_000, np.random.default_rng(1))
    expected = (surface._prior - cross @ np.linalg.solve(covariance, cross.T)) * surface._noise
    assert np.cov(doubts.T) == pytest.approx(expected, abs=0.04 * expected.max())
    moved = np.array([[0.3, *points[0, 1:]]])
    assert surface.mean_along(points[0], 0, np.array([0.3])) == pytest.approx(surface.mean(moved))


def test_the_gradient_is_the_likelihoods(sample):
    points, runs = sample
    start = Shape.expected(3).vector

    def surprise(vector):
        return Surface(points, IS_CHOICE, evidence_of(runs, len(points)), Shape(vector))._surprise()

    assert surprise(start)[1] == pytest.approx(
        optimize.approx_fprime(start, lambda v: surprise(v)[0], 1e-6), abs=1e-3
    )
