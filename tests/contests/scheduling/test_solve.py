import os
import subprocess
import sys
import time

import pytest

from heurika.contests.scheduling import CONTEST
from heurika.contests.scheduling.bound import upper_bound
from heurika.contests.scheduling.rules import judge, score, write_input


def program(argument, text="", **variables):
    return subprocess.run(
        [sys.executable, "-m", "heurika.contests.scheduling.solve", argument],
        input=text,
        capture_output=True,
        text=True,
        env=os.environ | {"HEURIKA_TIME_LIMIT": "0.8"} | {k: str(v) for k, v in variables.items()},
    )


@pytest.mark.parametrize("solver", CONTEST.solvers)
def test_every_solver_does_as_well_as_the_statements_sample(data, folder, solver):
    text = (data / "scheduling" / "sample_A.in").read_text()
    answer = folder.call("solve", "scheduling", "--solver", solver, "--time-limit", "0.8", input=text).stdout
    assert judge(text, answer) >= 1_079_325


def test_one_solve_on_a_cold_cache_compiles_every_kernel_and_still_searches(make, tmp_path):
    text = write_input(make(60))
    cache = {"NUMBA_CACHE_DIR": tmp_path, "HEURIKA_START": time.monotonic() - 0.15}
    answer = program("anneal", text, **cache).stdout
    # With no time left, annealing would return the greedy schedule.
    assert judge(text, answer) > judge(text, program("greedy", text).stdout)

    compiled = {path: path.stat().st_mtime_ns for path in tmp_path.rglob("*")}
    assert compiled
    for argument in ("beam", "anneal", "--compile"):
        assert program(argument, text, beam_bound=1, NUMBA_CACHE_DIR=tmp_path).returncode == 0
    assert {path: path.stat().st_mtime_ns for path in tmp_path.rglob("*")} == compiled


def test_the_beam_reports_the_bound_on_request(make):
    instance = make(20)
    done = program("beam", write_input(instance), beam_bound=1, beam_width=10, HEURIKA_TIME_LIMIT=1000)
    assert done.stderr == f"bound = {score(upper_bound(instance))}\n"


@pytest.mark.parametrize(
    ("argument", "variables", "message"),
    [
        ("beam", {}, "line 1"),
        ("anneal", {}, "line 1"),
        ("greedy", {}, "line 1"),
        ("fastest", {}, "beam, anneal, greedy"),
        ("beam", {"beam_width": -1}, "beam_width = -1"),
        ("beam", {"beam_width": 2.5}, "give an integer"),
        ("anneal", {"anneal_hot": "warm"}, "give a number"),
    ],
)
def test_a_mistake_gets_one_message(argument, variables, message):
    done = program(argument, "five\n", **variables)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert message in done.stderr


def test_the_bound_command(folder, make):
    instance = make(10)
    folder.write("in.txt", write_input(instance))
    assert folder.json("scheduling", "bound", "in.txt") == {"bound": score(upper_bound(instance))}
    assert "absent.txt" in folder.refusal("scheduling", "bound", "absent.txt")
