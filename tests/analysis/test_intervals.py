import itertools
import runpy
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

from heurika.analysis.intervals import _sign_flip_p, cases_to_settle, estimate, t_quantile, verdict_of
from heurika.analysis.sequential import SequentialTest

NOISES = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks/verdicts.py"))["NOISES"]


def decide(gains):
    test = SequentialTest()
    for count, gain in enumerate(gains, 1):
        test.add(gain)
        if test.verdict != "undecided":
            return test.verdict, count
    return "undecided", len(gains)


@pytest.mark.parametrize("freedom", [*range(1, 70), 500, 10**5])
def test_t_quantile(freedom):
    assert t_quantile(freedom) == pytest.approx(stats.t.ppf(0.975, freedom), rel=1e-7)


def test_the_interval_is_the_ordinary_one():
    values = np.random.default_rng(0).normal(size=17)
    assert estimate(list(values))[1:3] == pytest.approx(
        tuple(stats.ttest_1samp(values, 0).confidence_interval())
    )


@pytest.mark.parametrize("count", [3, 8, 13, 18])
def test_sign_flips_against_enumeration(count):
    gains = np.random.default_rng(count).normal(0.3, size=count)
    sums = np.array(list(itertools.product((1, -1), repeat=count))) @ gains
    exact = np.mean(abs(sums) >= abs(gains.sum()) - 1e-9)
    assert _sign_flip_p(list(gains)) == pytest.approx(exact, abs=1e-9 if count <= 16 else 0.03)


@pytest.mark.parametrize("noise", NOISES)
def test_equal_solvers_seldom_get_a_verdict(noise):
    rng, draw, trials = np.random.default_rng(1), NOISES[noise], 600
    allowed = stats.binom.ppf(0.99, trials, 0.05)
    for count in (2, 8, 40):
        verdicts = [verdict_of((draw(rng, count) - draw(rng, count)).tolist()) for _ in range(trials)]
        assert trials - verdicts.count("undecided") <= allowed
    verdicts = [decide((draw(rng, 200) - draw(rng, 200)).tolist())[0] for _ in range(trials)]
    assert trials - verdicts.count("undecided") <= allowed


@pytest.mark.parametrize(("shift", "verdict"), [(0.5, "better"), (-0.5, "worse")])
def test_a_real_difference_is_found_early(shift, verdict):
    rng = np.random.default_rng(2)
    verdicts, counts = zip(*(decide(rng.normal(shift, size=1000).tolist()) for _ in range(100)), strict=True)
    assert set(verdicts) == {verdict}
    assert np.median(counts) < 50


def test_many_small_wins_do_not_hide_large_losses():
    assert decide([-100.0, *[1.0] * 49] * 20)[0] != "better"


def test_cases_to_settle_gives_four_chances_in_five():
    rng = np.random.default_rng(3)
    pilot = stats.zscore(rng.normal(size=20), ddof=1) + 0.25
    count = len(pilot) + cases_to_settle(pilot.tolist())
    verdicts = [verdict_of(rng.normal(0.25, size=count).tolist()) for _ in range(200)]
    assert 0.7 < verdicts.count("better") / 200 < 0.9
