import math

from hypothesis import given
from hypothesis import strategies as st

from heurika.selection.replay import losses_after, replay, replay_choices
from heurika.selection.scenario import Step, make_scenario

CUTOFF = 10
seconds = st.integers(0, 12)


def naive(schedule, times, cost, presolves):
    left = CUTOFF
    for entry in schedule:
        if entry == "step":
            left -= cost
            if presolves and left >= 0:
                return CUTOFF - left
        elif times[entry[0]] <= min(entry[1], left):
            return CUTOFF - left + times[entry[0]]
        else:
            left -= entry[1]
    return 10 * CUTOFF


@given(
    st.lists(st.just("step") | st.tuples(st.sampled_from("ab"), seconds), max_size=5),
    st.fixed_dictionaries({name: seconds | st.just(math.inf) for name in "ab"}),
    seconds,
    st.booleans(),
)
def test_a_schedule_costs_what_a_naive_clock_says(schedule, times, cost, presolves):
    scenario = make_scenario(
        cases=["x"],
        solvers=["a", "b", "sure"],
        results=[times["a"], times["b"], 1],
        cutoff=CUTOFF,
        steps=[Step("step", ())],
        step_seconds=cost,
        presolved=presolves,
    )
    assert replay(scenario, [schedule]).results[0] == naive(schedule, times, cost, presolves)
    assert losses_after(scenario, ("step",))[0, 0] == naive(["step", ("a", CUTOFF)], times, cost, presolves)


def test_a_rank_counts_the_solvers_ahead_and_a_failure_ranks_behind_all_that_solve():
    scenario = make_scenario(cases=list("xyz"), solvers=list("abcd"), results=[[3, 1, 1, 99]] * 3, cutoff=10)
    assert replay_choices(scenario, [0, 2, 3]).ranks.tolist() == [2, 0, 3]
    schedules = [[("d", 2), ("a", 8)], [("d", 8), ("c", 2)], [("d", 8), ("a", 8)]]
    assert replay(scenario, schedules).ranks.tolist() == [2, 0, 3]


def test_a_failed_score_is_worse_than_any_other():
    for goal in ("max", "min"):
        scenario = make_scenario(cases=["x"], solvers=list("abc"), results=[-5, 7, math.nan], goal=goal)
        assert scenario.losses.argmax() == 2
        assert not replay(scenario, [[("c", 0)]]).solved[0]
