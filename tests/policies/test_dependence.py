import pytest

from heurika.policies.dependence import find_dependence

LOW, MIDDLE, HIGH, NOISY = [1, 1.1, 0.9], [5, 5.2, 4.9], [9, 9.1, 9.2], [1, 9, 14]


@pytest.mark.parametrize(
    ("rewards", "has_clashes", "dependence", "fits"),
    [
        (
            {"parallel": HIGH, "executor": HIGH, "autoregressive": [9.1, 9.2, 9.3]},
            False,
            "shared information",
            "parallel",
        ),
        ({"parallel": LOW, "executor": HIGH, "autoregressive": HIGH}, True, "feasibility", "executor"),
        ({"parallel": LOW, "joint": HIGH}, False, "strategy", "joint"),
        (
            {"parallel": LOW, "executor": MIDDLE, "autoregressive": HIGH},
            True,
            "feasibility and strategy",
            "autoregressive",
        ),
        ({"parallel": LOW, "autoregressive": HIGH}, True, "undecided", "autoregressive"),
        ({"executor": MIDDLE, "autoregressive": NOISY}, False, "undecided", "autoregressive"),
        ({"executor": [1], "autoregressive": [9]}, False, "undecided", "autoregressive"),
    ],
)
def test_a_dependence_is_named_only_on_evidence(rewards, has_clashes, dependence, fits):
    assert find_dependence(rewards, 0.3, has_clashes=has_clashes)[:2] == (dependence, fits)
