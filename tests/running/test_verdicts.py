import pytest

ECHO = "import sys; print(sys.stdin.read(), end='')"


def judge_each(folder, replies, problem=""):
    """Each input is a shell script that the judge runs."""
    for seed, reply in enumerate(replies):
        folder.write(f"in/{seed:04}.txt", reply)
    folder.configure(ECHO, f'inputs = "in"\njudge = "sh {{output}} {{input}}"\n{problem}')
    return folder.cases(status=None)


def test_what_an_external_judge_may_say(folder):
    expected = {
        "echo Score = 18446744073709551617": ("ok", 2**64 + 1),
        "echo Score = -1": ("ok", -1),
        "echo Score = 3 >&2": ("ok", 3),
        "echo 123456": ("ok", 123456),
        "echo out of range; echo Score = 0": ("wrong", None),
        "echo Score = 5; exit 3": ("judge-error", None),
        "echo bad move:; echo 17": ("judge-error", None),
        "echo hello": ("judge-error", None),
        "echo Score = NaN": ("judge-error", None),
    }
    cases = judge_each(folder, expected)
    assert [(case["status"], case["score"]) for case in cases] == list(expected.values())
    assert cases[4]["message"] == "out of range"


def test_zero_can_be_a_real_score(folder):
    assert judge_each(folder, ["echo Score = 0"], "zero_is_score = true")[0]["score"] == 0


def test_a_score_pattern(folder):
    assert judge_each(folder, ["echo cost: 12"], r"score_pattern = 'cost: (\d+)'")[0]["score"] == 12


def test_a_solver_that_scores_itself(folder):
    folder.configure("import sys\nprint(['Score = 0', 'nothing'][int(sys.argv[1])], file=sys.stderr)")
    zero, silent = folder.cases("--seeds", "0-1", status=1)
    assert (zero["status"], zero["score"], silent["status"]) == ("ok", 0, "wrong")
    assert "Score = N" in silent["message"]


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_python_function_is_replaced_after_a_timeout_or_a_crash(folder, jobs):
    folder.write(
        "mine.py",
        """
        import os

        def solve(seed, factor):
            print("calls = 1")
            if seed == "1":
                sum(range(10**12))
            if seed == "2":
                os.abort()
            return 12 / (int(seed) - 3) * factor
        """,
    )
    folder.write(
        "heurika.toml",
        '[problem]\nobjective = "max"\ntime_limit = 0.3\n[solver]\ncommand = "mine:solve"\n[params]\nfactor = 2',
    )
    cases = folder.cases("--seeds", "0-4", "--jobs", jobs, status=1)
    assert [case["status"] for case in cases] == ["ok", "timeout", "crash", "crash", "ok"]
    assert (cases[0]["score"], cases[4]["score"], cases[4]["columns"]) == (-8, 24, {"calls": 1})
