from itertools import product

import numpy as np
import pytest

from heurika.selection.planning import plan


def planned(times, weights=None):
    times = np.array(times, np.float32)
    weights = np.ones(len(times)) if weights is None else np.array(weights)
    solvers, budgets = plan(np.float32([weights / weights.sum()]), times)
    return [(solver, budget) for solver, budget in zip(solvers[0], budgets[0], strict=True) if budget]


def test_time_is_shared_between_solvers_that_solve_different_cases():
    slices = planned([[0.2, np.inf], [np.inf, 0.3]])
    assert [solver for solver, _ in slices] == [0, 1]
    assert all(budget > 0.35 for _, budget in slices)


def test_a_solver_that_only_repeats_another_gets_nothing():
    assert planned([[0.4, 0.5], [0.7, 0.9]]) == [(0, 1)]


def test_a_solver_that_is_quick_or_never_goes_first_and_briefly():
    (solver, budget), *_, (last, rest) = planned([[0.5, 0.001], [0.5, np.inf]])
    assert (solver, last) == (1, 0)
    assert 0.001 < budget < 0.1 < 0.85 < rest


def test_with_time_to_spare_the_fastest_goes_first():
    assert planned([[3e-5, 1e-5, 9e-5]] * 4)[0][0] == 1


@pytest.mark.parametrize("seed", range(5))
def test_budgets_are_nearly_as_safe_as_the_best_on_a_grid(seed):
    random = np.random.default_rng(seed)
    times = np.where(random.random((30, 3)) < 0.5, random.random((30, 3)) ** 2, np.inf)
    weights, budgets = random.dirichlet(np.ones(30)), np.zeros(3)
    for solver, budget in planned(times, weights):
        budgets[solver] += budget

    def failure(shares):
        return weights @ (1 / (1 + ((np.array(shares) / times) ** 2).sum(axis=1)))

    grid = [(a / 20, b / 20, (20 - a - b) / 20) for a, b in product(range(21), repeat=2) if a + b <= 20]
    assert budgets.sum() == pytest.approx(1)
    assert failure(budgets) < min(map(failure, grid)) + 0.01
