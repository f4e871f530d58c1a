import os

import pytest

from heurika.contests.sat import LOCAL_SEARCH, PYSAT_NAMES, portfolio
from heurika.contests.sat.dimacs import parse_formula
from heurika.contests.sat.families import formula_of
from heurika.contests.sat.portfolio import SolverDied, decide, decide_within
from heurika.contests.sat.rules import judge
from heurika.contests.sat.walk import graph_of, walk


@pytest.mark.parametrize("name", [*PYSAT_NAMES, LOCAL_SEARCH])
def test_each_solver_agrees_with_trying_every_assignment(name, small_formulas):
    edges = {"p cnf 0 0": True, "p cnf 3 0": True, "p cnf 9 1\n2 -2 0": True, "p cnf 2 2\n1 0 0": False}
    for formula, has_model in [*small_formulas, *((parse_formula(text), has) for text, has in edges.items())]:
        if has_model or name != LOCAL_SEARCH:
            answer = decide(name, formula)
            assert answer.verdict == ("SATISFIABLE" if has_model else "UNSATISFIABLE")
            assert judge(formula.text(), answer.text()) == 1


def test_the_walk_never_claims_a_model_where_there_is_none(small_formulas):
    assert all(walk(graph_of(formula), 1000).signs is None for formula, has in small_formulas if not has)


def test_the_walk_keeps_its_counts_over_many_flips():
    formula = formula_of(0)
    signs, trace = walk(graph_of(formula), 10**7, samples=10**4)
    assert trace[0] > 0
    assert not len(formula.falsified(signs))


def test_a_fork_answers_or_is_stopped(small_formulas, pigeons):
    for formula, _ in small_formulas[:6]:
        assert decide_within("minisat", formula, 9)[0].text() == decide("minisat", formula).text()
    assert decide_within("kissat", pigeons, 0.02)[0].verdict == "UNKNOWN"
    assert decide_within(LOCAL_SEARCH, pigeons, 0)[0].verdict == "UNKNOWN"


def test_a_fork_that_dies_is_not_taken_for_a_refutation(pigeons, monkeypatch):
    monkeypatch.setattr(portfolio, "decide", lambda *_: os._exit(7))
    with pytest.raises(SolverDied, match="status 7"):
        decide_within("minisat", pigeons)
