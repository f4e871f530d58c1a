import itertools
import math

import numpy as np
import pytest

from heurika.contests.scheduling import anneal, beam
from heurika.contests.scheduling.beliefs import Beliefs
from heurika.contests.scheduling.bound import upper_bound
from heurika.contests.scheduling.rules import Instance, generate, read_input, score
from heurika.contests.scheduling.solve import beam as beam_solver
from heurika.contests.scheduling.solve import read_params


def beliefs_of(instance, temperature=700.0, sweeps=30):
    beliefs = Beliefs(np.array(instance.decay), np.array(instance.gains), temperature)
    for _ in range(sweeps):
        beliefs.sweep()
    return beliefs


def solve(instance, **changes):
    return beam_solver(instance, -math.inf, **read_params("beam") | {"width": 200} | changes)


def test_beliefs_are_close_to_the_chances_found_by_enumeration(make, total):
    instance, temperature = make(3), 2000.0
    totals = np.array([total(instance, schedule) for schedule in itertools.product(range(26), repeat=3)])
    joint = np.exp((totals - totals.max()) / temperature).reshape(26, 26, 26)
    exact = np.array([joint.sum(axis=others) for others in ((1, 2), (0, 2), (0, 1))]) / joint.sum()
    assert beliefs_of(instance, temperature).chances == pytest.approx(exact, abs=1e-3)


@pytest.mark.parametrize("decay", [None, 0, 1, 100])
def test_beliefs_settle_on_one_type_a_day(make, decay):
    assert beliefs_of(make(365, decay=decay), sweeps=60).chances.sum(axis=1) == pytest.approx(1, abs=0.02)


@pytest.mark.parametrize("backwards", [False, True])
@pytest.mark.parametrize(("days", "width"), [(1, 1), (9, 3), (365, 1), (365, 50)])
def test_a_beam_knows_its_true_total(make, total, days, width, backwards):
    instance = make(days)
    beliefs = beliefs_of(instance, sweeps=3)
    result = beam.search(beliefs, beliefs.plausible(0.01), width, math.inf, backwards=backwards)
    assert result.total == total(instance, result.schedule)


@pytest.mark.parametrize("backwards", [False, True])
@pytest.mark.parametrize("seed", range(3))
def test_a_wide_beam_finds_the_best_of_the_allowed_schedules(make, optimum, seed, backwards):
    instance = make(8, seed)
    instance.decay[0] = 0
    rng = np.random.default_rng(seed)
    options = [rng.choice(5, 3, replace=False).tolist() for _ in range(8)]
    allowed = np.array([np.isin(np.arange(26), kinds) for kinds in options])
    result = beam.search(beliefs_of(instance), allowed, 3**8, math.inf, backwards=backwards)
    assert result.total == optimum(instance, options)


@pytest.mark.parametrize("decay", [None, 0, 100])
@pytest.mark.parametrize("days", [1, 2, 3])
def test_the_solver_and_the_bound_meet_enumeration(make, total, optimum, days, decay):
    instance = make(days, days, decay)
    assert total(instance, solve(instance)) == optimum(instance) <= upper_bound(instance)


def test_with_no_decay_each_day_takes_its_best_gain(make, total):
    instance = make(365, decay=0)
    assert (
        total(instance, solve(instance, passes=2)) == sum(map(max, instance.gains)) == upper_bound(instance)
    )


@pytest.mark.parametrize("decay", [None, 100])
def test_a_year_lies_between_annealing_and_the_bound(make, total, decay):
    instance = make(365, decay=decay)
    annealed = anneal.solve(instance, 0, **read_params("anneal") | {"iterations": 10**6})
    found, bound = total(instance, solve(instance)), upper_bound(instance)
    assert total(instance, annealed) < found <= bound < found + 70_000
    assert upper_bound(instance, deadline=0) >= bound


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("temperature", [50, 700, 10_000])
def test_lopsided_gains_overflow_nothing(total, temperature):
    instance = Instance([100, 0] * 13, [[20_000] + [0] * 25] * 365)
    beliefs = beliefs_of(instance, temperature)
    result = beam.search(beliefs, beliefs.plausible(1e-3), 10, math.inf)
    assert result.total == total(instance, result.schedule)


def test_a_width_fixes_the_answer(make):
    assert solve(make(365), width=20) == solve(make(365), width=20)


def test_a_deadline_in_the_past_still_gives_a_schedule(make):
    assert len(solve(make(365), width=0)) == 365


def test_a_narrow_search_is_level_with_the_peer(data, total):
    seed, peer, _ = (data / "scheduling" / "reference.csv").read_text().split()[1].split(",")
    instance = read_input(generate(int(seed)))
    assert score(total(instance, solve(instance, width=500))) == pytest.approx(int(peer), abs=3000)
