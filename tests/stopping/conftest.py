import numpy as np
import pytest
from scipy.special import softmax


@pytest.fixture(scope="session")
def evidence():
    """Exact posteriors over five classes, after each of four noisy looks; and the labels."""

    def make(count, seed, signal=0.9):
        rng = np.random.default_rng(seed)
        labels = rng.integers(5, size=count)
        looks = rng.normal(size=(count, 4, 5)) + signal * np.eye(5)[labels][:, None]
        return softmax(signal * looks.cumsum(axis=1), axis=2), labels

    return make
