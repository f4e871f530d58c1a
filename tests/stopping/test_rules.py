from itertools import product

import numpy as np
import pytest
from sklearn.base import clone

from heurika.stopping import CumulativeAccuracy, Equilibrium, FixedThreshold, Opponent, OptimalStopping

RULES = [FixedThreshold(0.6), CumulativeAccuracy(0.8), Equilibrium(), OptimalStopping(0.05)]


def two_classes(*stages):
    top = np.transpose(stages)
    return np.stack([top, 1 - top], axis=2)


def best_thresholds(X, y, **terms):
    """The best payoff of any thresholds on a grid, chosen with hindsight."""
    rule, payoffs = FixedThreshold().fit(X, y), []
    for thresholds in product([0.3, 0.45, 0.6, 0.75, 0.9], repeat=3):
        rule.thresholds_ = thresholds
        payoffs.append(rule.payoff(X, y, **terms))
    return max(payoffs)


def test_a_threshold_answers_at_the_first_stage_that_reaches_it_or_else_at_the_last():
    X = two_classes([0.8, 0.6, 0.6], [0.5, 0.1, 0.6], [0.1, 0.9, 0.4])
    rule = FixedThreshold(0.8).fit(X, ["no", "yes", "no"])
    assert rule.predict_stage(X).tolist() == [0, 1, 2]
    assert rule.predict(X).tolist() == ["no", "yes", "yes"]
    assert rule.payoff(X, ["no", "yes", "no"], cost=[0.1, 0.2]) == pytest.approx((1 + 0.9 - 0.3) / 3)


def test_cumulative_accuracy_takes_the_lowest_level_that_holds_and_never_splits_a_tie():
    top = [0.9, 0.8, 0.7, 0.6, 0.6, 0.6]
    assert CumulativeAccuracy(0.6).fit(two_classes(top), [1, 0, 0, 0, 1, 1]).thresholds_ == pytest.approx(
        [0.7]
    )
    assert CumulativeAccuracy(0.9).fit(two_classes(top), [1, 0, 0, 0, 1, 1]).thresholds_ == [np.inf]


def test_the_equilibrium_of_four_fifths_is_four_ninths():
    rule = Equilibrium().fit(two_classes([0.1] * 5, [0.9] * 5), [0, 0, 0, 0, 1])
    assert rule.thresholds_[0] == pytest.approx(4 / 9)


@pytest.mark.parametrize("rule", RULES, ids=repr)
def test_deciding_as_evidence_arrives_is_the_same_as_deciding_afterwards(rule, evidence):
    X, y = evidence(200, 0)
    rule = clone(rule).fit(X, y)
    online = [next(stage for stage in range(4) if rule.should_answer(stage, row[stage])) for row in X]
    assert online == rule.predict_stage(X).tolist() and len(set(online)) > 2


@pytest.mark.parametrize("cost", [0.02, 0.08, [0.0, 0.0, 0.3]])
def test_with_a_cost_induction_matches_the_best_thresholds_in_hindsight(cost, evidence):
    rule, (X, y) = OptimalStopping(cost).fit(*evidence(6000, 0)), evidence(2500, 1)
    assert rule.payoff(X, y, cost=cost) > best_thresholds(X, y, cost=cost) - 0.012
    assert rule.value_ == pytest.approx(rule.payoff(*evidence(6000, 0), cost=cost))


def test_induction_needs_no_calibration(evidence):
    (X, y), (new, labels) = evidence(6000, 0), evidence(6000, 1)
    payoffs = [
        OptimalStopping(0.05).fit(bend(X), y).payoff(bend(new), labels, cost=0.05)
        for bend in (lambda own: own, lambda own: own / 3 + 2 / 15)
    ]
    assert payoffs[1] == pytest.approx(payoffs[0], abs=0.01)


@pytest.mark.parametrize(
    ("threshold", "goes_first"), [(0.0, False), (0.45, True), (0.45, False), (0.8, True)]
)
def test_against_an_opponent_induction_matches_the_best_thresholds_in_hindsight(
    threshold, goes_first, evidence
):
    def opponent(X, y):
        return FixedThreshold(threshold).fit(X, y).play(X, y, goes_first=goes_first)

    seen, new = evidence(6000, 0), evidence(2500, 1)
    rule = OptimalStopping().fit(*seen, opponent=opponent(*seen))
    assert rule.payoff(*new, opponent=opponent(*new)) > best_thresholds(*new, opponent=opponent(*new)) - 0.025


def test_a_race_is_scored_as_a_referee_would(evidence):
    X, y = evidence(300, 0)
    rng, rule = np.random.default_rng(0), FixedThreshold(0.6).fit(X, y)
    for goes_first in (False, True):
        rival = Opponent(rng.integers(4, size=300), *(rng.random((2, 300)) < 0.5), goes_first)
        total = 0
        for row, ours in enumerate(rule.predict_stage(X)):
            if (ours, goes_first) < (rival.stage[row], not goes_first):
                total += 1 if X[row, ours].argmax() == y[row] else -int(rival.is_right_alone[row])
            else:
                total += -1 if rival.is_right[row] else X[row, -1].argmax() == y[row]
        assert rule.payoff(X, y, opponent=rival) == pytest.approx(total / 300)


def test_classes_name_the_columns_when_a_label_never_occurs():
    X = [[0.1, 0.2, 0.7], [0.1, 0.8, 0.1]]
    assert FixedThreshold().fit(X, [7, 2], classes=[1, 2, 7]).predict(X).tolist() == [7, 2]


@pytest.mark.parametrize(
    ("rule", "terms", "cause"),
    [
        (FixedThreshold(80), {}, "from 0 to 1"),
        (OptimalStopping(-1), {}, "from 0 up"),
        (OptimalStopping([0.1, 0.1]), {}, "3 of them"),
        (OptimalStopping(0.1), {"opponent": Opponent([0] * 9, [True] * 9, [True] * 9)}, "not both"),
        (OptimalStopping(), {"opponent": Opponent([4] * 9, [True] * 9, [True] * 9)}, "from 0 to 3"),
    ],
)
def test_bad_terms_are_refused(rule, terms, cause, evidence):
    with pytest.raises(ValueError, match=cause):
        rule.fit(*evidence(9, 0), **terms)
