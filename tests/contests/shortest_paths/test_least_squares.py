import numpy as np
import pytest

from heurika.contests.shortest_paths.generator import generate
from heurika.contests.shortest_paths.grid import EDGES, LINES, MIDDLE, SPAN
from heurika.contests.shortest_paths.pace import Paced
from heurika.contests.shortest_paths.solve import new_learner


def test_conjugate_gradients_reach_the_dense_solution(walks, monkeypatch):
    monkeypatch.setenv("ls_cg_steps", "200")
    solver = new_learner("least-squares")
    taken = np.zeros((60, EDGES))
    for row, (edges, reported) in zip(taken, walks, strict=False):
        solver.learn(edges, reported, hurried=False)
        row[edges] = 1 / len(edges)
    means = np.sqrt(solver.settings.mean_pull) * np.kron(np.eye(LINES), np.full(SPAN, 1 / SPAN))
    neighbours = np.sqrt(solver.equations.ties[:-1, None]) * np.diff(np.eye(EDGES), axis=0)
    matrix = np.vstack([taken, means, neighbours])
    aims = [*(reported / len(edges) for edges, reported in walks[:60]), *(MIDDLE * means.sum(axis=1))]
    exact = np.linalg.solve(matrix.T @ matrix, matrix[: len(aims)].T @ aims)
    np.testing.assert_allclose(solver.lengths, exact, atol=0.5)


@pytest.mark.parametrize(("seed", "whole"), [(1002, True), (1013, False)])
def test_the_loss_tells_m(qualities, seed, whole):
    solver = new_learner("least-squares")
    qualities(Paced(solver, 0, 1, clock=lambda: 0), generate(seed))
    assert (solver.whole_chance > 0.5) == whole


def test_every_idea_can_be_off_at_once(qualities, case, monkeypatch):
    for idea in (
        "warm_start",
        "per_edge",
        "mean_pull",
        "neighbour_pull",
        "reweight",
        "guess_m",
        "clamp",
        "optimism",
    ):
        monkeypatch.setenv(f"ls_{idea}", "0")
    assert qualities(Paced(new_learner("least-squares"), 0, 1, clock=lambda: 0), case)[-200:].mean() > 0.8
