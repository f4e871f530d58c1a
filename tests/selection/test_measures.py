import numpy as np
import pytest

from heurika.selection.measures import measure, single_best
from heurika.selection.replay import replay_choices
from heurika.selection.scenario import make_scenario


def scenario_of(results, **fields):
    return make_scenario(
        cases=list(map(str, range(len(results)))), solvers=["a", "b"], results=results, **fields
    )


def test_measures_worked_by_hand():
    scenario = scenario_of([[1, 2], [3, 99], [99, 4], [99, 99], [6, 5]], cutoff=10)
    mean, ps, saal, gain, gap_closed, verdict = measure(scenario, replay_choices(scenario, [1, 0, 1, 0, 0]))
    assert (mean.mean, ps.mean, saal.mean, gain.mean) == (23, 0.8, 0.5, 19)
    assert gap_closed.mean == pytest.approx((42 - 23) / (42 - 22.6))
    assert (verdict, saal.cases, ps.high) == ("undecided", 4, 1)


def test_where_one_solver_always_wins_there_is_no_gap():
    scenario = scenario_of([[2, 1], [5, 3]], goal="max")
    assert measure(scenario, single_best(scenario)).gap_closed is None


def test_the_interval_of_the_gap_closed_covers_the_truth():
    random, covered = np.random.default_rng(0), 0
    for _ in range(200):
        # `a` leads by 1 on 70% of the cases. A choice that is right nine times in ten closes 2/3 of the gap.
        best = (random.random(300) > 0.7).astype(int)
        scenario = scenario_of(np.eye(2)[best], goal="max")
        found = measure(scenario, replay_choices(scenario, best ^ (random.random(300) < 0.1))).gap_closed
        covered += found.low < 2 / 3 < found.high
    assert 180 <= covered < 200
