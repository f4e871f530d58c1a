import pytest


@pytest.mark.parametrize(("contest", "solver"), [("scheduling", "greedy"), ("shortest-paths", "uniform")])
def test_a_plain_solver_gives_the_same_answers_without_heurika(folder, contest, solver):
    # With no compile step, which takes long and serves the other solvers.
    words = ["--solver", solver, "--judge", "codingame", "--seeds", "0", "-o", "Main.py"]
    assert folder.json("export", contest, *words)["details"]["answers"] == "identical"


@pytest.mark.parametrize("contest", ["scheduling", "shortest-paths"])
def test_the_default_solver_works_under_the_judges_versions(folder, judge_python, contest):
    fixed_work = ["--param", "beam_width=50", "--param", "beam_passes=1"] if contest == "scheduling" else []
    words = [*fixed_work, "--time-limit", 60, "--seeds", 0, "--python", judge_python, "-o", "Main.py"]
    assert folder.json("export", contest, *words)["details"]["answers"].startswith("identical")
