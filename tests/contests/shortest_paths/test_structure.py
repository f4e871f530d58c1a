import numpy as np
import pytest

from heurika.contests.shortest_paths.belief import Belief
from heurika.contests.shortest_paths.chacha import ChaCha
from heurika.contests.shortest_paths.generator import draw_terrain
from heurika.contests.shortest_paths.grid import LINES, SPAN
from heurika.contests.shortest_paths.kalman import Likelihood
from heurika.contests.shortest_paths.structure import _two_bases, infer_structure, measurement


def grid(low, high, count):
    return np.linspace(low, high, 2 * count + 1)[1::2]


@pytest.mark.parametrize("centre", [(0, 0), (2800, -1000), (-3500, 3300)])
@pytest.mark.parametrize("deviation", [200, 1500, 20_000])
def test_two_bases_against_a_fine_grid(centre, deviation):
    precision = np.array([[1, 0.4], [0.4, 0.8]]) / deviation**2
    shift = precision @ centre
    points = np.stack(np.meshgrid(*[grid(-3000, 3000, 600)] * 2), axis=-1).reshape(-1, 2)
    logs = points @ shift - np.vecdot(points @ precision, points) / 2
    weights = np.exp(logs - logs.max())
    evidence, *means = _two_bases(*shift, precision[0, 0], precision[0, 1], precision[1, 1], 3000.0)
    assert evidence == pytest.approx(logs.max() + np.log(weights.mean()), abs=0.3)
    assert means == pytest.approx(weights @ points / weights.sum(), abs=60)


@pytest.mark.parametrize("mean", [80_000.0, 93_000.0, 100_000.0, 112_000.0])
@pytest.mark.parametrize("deviation", [2000.0, 15_000.0])
def test_a_measurement_gives_the_exact_posterior_mean(mean, deviation):
    lengths = grid(100_000 / 1.1, 100_000 / 0.9, 10_000)
    weights = np.exp(-(((lengths - mean) / deviation) ** 2) / 2) / lengths
    value, noise = measurement(100_000.0, mean, deviation**2)
    updated = mean + (value - mean) * deviation**2 / (deviation**2 + noise)
    assert updated == pytest.approx(weights @ lengths / weights.sum(), abs=40)


def test_a_clear_view_gives_the_splits():
    rng = np.random.default_rng(0)
    splits = rng.integers(1, SPAN, LINES)
    lengths = np.where(np.arange(SPAN) < splits[:, None], 3000, 7000) + rng.uniform(-700, 700, (LINES, SPAN))
    found = infer_structure(Likelihood(lengths / 100**2, np.tile(np.eye(SPAN) / 100**2, (LINES, 1, 1))))
    assert found.split_chance > 0.999
    assert found.spread == pytest.approx(700, abs=50)
    assert (found.shape_chances.argmax(axis=1) + 1 == splits).all()


@pytest.mark.parametrize("seed", [1000, 1001, 1003, 1013])
def test_reports_reveal_d_and_m(walks, seed):
    terrain, rng, belief = draw_terrain(ChaCha(seed)), np.random.default_rng(0), Belief()
    for edges, _ in walks:
        belief.observe(edges, round(np.take(terrain.lengths, edges).sum() * rng.uniform(0.9, 1.1)))
        if belief.is_stale(0.5):
            belief.refit()
    assert belief.structure.split_chance == pytest.approx(terrain.parts - 1, abs=0.05)
    assert belief.structure.spread == pytest.approx(terrain.spread, abs=300)
