import numpy as np
import pytest

from heurika.selection.forest import likeness, likeness_out_of_bag
from heurika.selection.growing import Grower


@pytest.fixture(scope="module")
def grown(sized):
    values = sized().values ** [9, 1]
    values[::7, 1] = np.nan
    scenario = sized(values=values)
    return scenario, Grower(scenario, 0).grow(np.arange(2), 20, 0.7)


def test_descent_matches_a_naive_one_and_thresholds_keep_each_leaf_its_cases(grown):
    scenario, (forest, unseen, importance) = grown

    def descend(node, row):
        while (column := forest.columns[node]) >= 0:
            node += int(forest.rights[node]) if row[column] > forest.thresholds[node] else 1
        return node

    leaves = forest.leaves(scenario.values)
    assert leaves.tolist() == [
        [descend(root, row) - root for root in forest.roots] for row in scenario.values
    ]
    for own, is_unseen in zip(leaves.T, unseen.T, strict=True):
        assert np.unique(own[~is_unseen], return_counts=True)[1].min() >= 2
    assert importance[0] > 3 * importance[1]


def test_likeness_is_the_mean_share_of_a_leaf():
    known = np.array([[1, 4], [1, 5], [2, 5]])
    np.testing.assert_allclose(likeness(np.array([[1, 4]]), known), [[0.75, 0.25, 0]])
    unseen = np.array([[True, False], [True, True], [False, False]])
    np.testing.assert_allclose(likeness_out_of_bag(known, unseen, 3), [[0, 1, 0], [0.5, 0, 0.5], [0, 0, 0]])
