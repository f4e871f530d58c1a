from itertools import product

import numpy as np
import pytest

from heurika.errors import HeurikaError
from heurika.policies import Slot, Spec, budget, capacity, exclusive
from heurika.policies.designs import solvers
from heurika.policies.turn import Turn, batch_shadow

SPEC, COUNT = Spec([Slot(4), Slot(3), Slot(4), Slot(4)], features=1), 30
RANDOM = np.random.default_rng(0)
PRICES = RANDOM.integers(1, 5, (COUNT, 4, 4)) * (np.arange(4) > 0)


def puzzle(declared):
    random = np.random.default_rng(1)
    active = random.random((COUNT, 4)) < 0.9
    masks = np.where(active[..., None], (random.random((COUNT, 4, 4)) < 0.8) & SPEC.exists, False) | SPEC.idle
    scores = np.where(masks, random.normal(size=masks.shape), -np.inf)
    return scores, Turn(SPEC, masks, active, batch_shadow(declared, SPEC, COUNT))


def total(scores, choices):
    return np.take_along_axis(scores, choices[..., None], 2).sum((1, 2))


@pytest.mark.parametrize(
    ("solver", "limit"),
    [
        (solvers.assignment, exclusive([-1, 0, 1, 2])),
        (solvers.assignment, capacity([-1, 0, 1, 1], RANDOM.integers(3, size=(COUNT, 2)))),
        (solvers.knapsack, budget(PRICES, RANDOM.integers(7, size=COUNT))),
        (solvers.auto, exclusive([-1, 0, 0, 1])),
        (solvers.auto, budget(PRICES, 5.5)),
    ],
)
def test_exact_solvers_find_the_best_feasible_combination(solver, limit):
    scores, turn = puzzle(limit)
    every = (np.tile(own, (COUNT, 1)) for own in product(*map(range, SPEC.sizes)))
    best = np.max([total(scores, turn.execute(own)) for own in every], 0)
    choices = solver(scores, turn.copy())
    assert (turn.execute(choices) == choices).all()
    assert total(scores, choices) == pytest.approx(best)


def test_greedy_serves_the_highest_score_first_or_else_the_first_slot(purse):
    spec = Spec([Slot(4)] * 2, features=1)
    scores, turn = (
        np.array([[[0, 0, 1, 0], [0, 0, 0, 2.0]]]),
        Turn(spec, spec.exists[None], np.ones((1, 2), bool), None),
    )
    assert solvers.greedy(scores, turn).tolist() == [[2, 3]]
    assert solvers.greedy(
        scores, turn._replace(shadow=batch_shadow(budget(range(4), 3), spec, 1))
    ).tolist() == [[0, 3]]
    assert solvers.greedy(scores, turn._replace(shadow=purse(np.array([3])))).tolist() == [[2, 0]]


@pytest.mark.parametrize("solver", [solvers.assignment, solvers.knapsack])
def test_an_exact_solver_refuses_a_limit_that_it_cannot_solve(solver):
    with pytest.raises(HeurikaError, match="--solver greedy"):
        solver(*puzzle(budget([0, 0.5, 1, 2], 3)))


def test_a_users_own_solver_picks_and_the_executor_checks_it(scene, tmp_path, monkeypatch):
    (tmp_path / "own_solvers.py").write_text(
        "import numpy\ndef lavish(scores, turn): return numpy.array([[2, 1, 3]])"
    )
    monkeypatch.syspath_prepend(tmp_path)
    assert scene("matching", solver="own_solvers:lavish").sample().actions.tolist() == [[2, 1, 0]]
    with pytest.raises(HeurikaError, match=r"shape \[1, 3\].*\[2, 3\]"):
        scene("matching", 2, solver="own_solvers:lavish").sample()
