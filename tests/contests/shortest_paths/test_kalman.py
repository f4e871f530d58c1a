import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.linalg import block_diag

from heurika.contests.shortest_paths.grid import EDGES, SPAN
from heurika.contests.shortest_paths.kalman import STRETCH_OF, STRETCHES, Filter
from heurika.contests.shortest_paths.structure import unknown_structure

COUNT = 150


@pytest.fixture(params=["one by one", "in batches"])
def filter(request, walks):
    filter = Filter(unknown_structure().prior)
    for edges, reported in walks[:COUNT]:
        filter.add(edges, reported, reported**2 / 300)
    if request.param == "in batches":
        filter.restart(filter.prior)
    return filter


def dense(filter):
    taken = np.zeros((COUNT, EDGES))
    for path in range(COUNT):
        taken[path, filter.paths.path(path)] = 1
    return (
        taken,
        filter.prior.mean.ravel(),
        block_diag(*filter.prior.covariance),
        np.diag(filter.noises[:COUNT]),
    )


def test_the_posterior_is_the_textbook_one(filter):
    taken, mean, prior, noise = dense(filter)
    gain = np.linalg.solve(taken @ prior @ taken.T + noise, taken @ prior).T
    mean, covariance = mean + gain @ (filter.values[:COUNT] - taken @ mean), prior - gain @ taken @ prior
    average = (np.eye(STRETCHES) / np.bincount(STRETCH_OF))[STRETCH_OF]
    paths = filter.paths.select(slice(COUNT))
    forecast = filter.forecast(paths)
    assert_allclose(filter.mean, mean, atol=0.5)
    assert_allclose(filter.stretch_means(), mean @ average, atol=0.5)
    assert_allclose(filter.stretch_variance, np.diag(average.T @ covariance @ average), rtol=1e-3)
    assert_allclose(forecast.mean, taken @ mean, rtol=1e-4)
    assert_allclose(forecast.variance, np.diag(taken @ covariance @ taken.T), rtol=1e-3)
    assert_allclose(filter.stretch_covariance(paths, forecast), taken @ covariance @ average, atol=200)


@pytest.mark.parametrize("line", [14, 45])
def test_a_lines_likelihood_treats_the_other_lines_as_noise(filter, line):
    taken, mean, prior, noise = dense(filter)
    own = taken[:, SPAN * line : SPAN * (line + 1)].copy()
    taken[:, SPAN * line : SPAN * (line + 1)] = 0
    weighted = np.linalg.solve(taken @ prior @ taken.T + noise, own).T
    shift, precision = filter.likelihoods()
    assert own.any()
    assert_allclose(precision[line], weighted @ own, atol=1e-3 * precision[line].max())
    assert_allclose(
        shift[line], weighted @ (filter.values[:COUNT] - taken @ mean), atol=1e-3 * shift[line].max()
    )
