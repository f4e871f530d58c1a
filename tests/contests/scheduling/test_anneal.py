import itertools
import math

import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment

from heurika.contests.scheduling import anneal, flow, greedy, moves
from heurika.contests.scheduling.solve import read_params


def arrays(instance):
    return np.array(instance.decay), np.array(instance.gains)


def solve(instance, **changes):
    return anneal.solve(instance, -math.inf, **read_params("anneal") | {"iterations": 200_000} | changes)


@pytest.mark.parametrize("days", [1, 2, 3, 30, 365])
@pytest.mark.parametrize("temperature", [0.0, 2000.0, 1e9])
def test_moves_are_priced_as_the_judge_prices_them(make, total, days, temperature):
    instance = make(days)
    calendar = moves.calendar(*arrays(instance), np.random.default_rng(0).integers(6, size=days))
    for seed in range(40):
        before = total(instance, calendar.schedule)
        change = moves.wander(calendar, 64, temperature, 12, seed)
        assert total(instance, calendar.schedule) == before + change
        assert temperature or change >= 0


@pytest.mark.parametrize("seed", range(5))
def test_no_type_has_two_freed_holdings_in_a_row(seed):
    rng = np.random.default_rng(seed)
    schedule = rng.integers(26, size=200)
    freed = flow.choose_days(schedule, rng.permutation(200))
    assert freed.sum() >= 200 / 3
    for kind in range(26):
        assert not any(a and b for a, b in itertools.pairwise(freed[schedule == kind]))


@pytest.mark.parametrize("seed", range(5))
def test_the_flow_matches_enumeration_where_a_gap_cannot_get_two_days(make, total, optimum, seed):
    instance = make(60, seed)
    schedule = np.array([0, *range(26), 0, *range(26), *range(6)])
    freed = np.isin(np.arange(60), [0, 27])
    options = [range(26) if free else [kind] for kind, free in zip(schedule, freed, strict=True)]
    assert total(instance, flow.reassign(*arrays(instance), schedule, freed)) == optimum(instance, options)


@pytest.mark.parametrize(("days", "decay"), [(1, None), (20, None), (365, None), (100, 0), (100, 100)])
def test_the_flow_matches_scipys_assignment(make, total, days, decay):
    instance = make(days, decay=decay)
    rng = np.random.default_rng(days)
    schedule = rng.integers(26, size=days)
    freed = flow.choose_days(schedule, rng.permutation(days))
    worths = np.full((freed.sum(), 26, days + 1), -1e9)  # [freed day, type, the day that opens the gap + 1]
    for (row, day), kind in itertools.product(enumerate(np.flatnonzero(freed)), range(26)):
        fixed = np.array([-1, *np.flatnonzero((schedule == kind) & ~freed), days])
        left, right = fixed[fixed < day].max(), fixed[fixed > day].min()
        saving = instance.decay[kind] * (day - left) * (right - day)
        worths[row, kind, left + 1] = instance.gains[day][kind] + saving
    present = worths[np.arange(len(worths)), schedule[freed]].max(axis=1).sum()
    matrix = worths.reshape(len(worths), -1)
    best = matrix[linear_sum_assignment(matrix, maximize=True)].sum()

    better = flow.reassign(*arrays(instance), schedule, freed)
    assert total(instance, better) - total(instance, schedule) == best - present
    assert (better[~freed] == schedule[~freed]).all()


def test_an_iteration_count_and_a_seed_fix_the_answer(make):
    instance = make(365)
    assert solve(instance) == solve(instance) != solve(instance, seed=1)


def test_annealing_and_the_flow_each_help(make, total):
    instance = make(365)
    without_flow = solve(instance, flow_every=10**9)
    totals = [
        total(instance, schedule) for schedule in (greedy.solve(instance), without_flow, solve(instance))
    ]
    assert totals[0] < totals[1] < totals[2]


@pytest.mark.parametrize("days", [1, 2, 3])
def test_tiny_inputs_are_solved_exactly(make, total, optimum, days):
    instance = make(days)
    assert total(instance, solve(instance)) == optimum(instance)


def test_a_deadline_in_the_past_still_gives_a_schedule(make):
    assert solve(make(30), iterations=0) == greedy.solve(make(30))
