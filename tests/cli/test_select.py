import pytest

from heurika.selection.aslib import read_aslib
from heurika.selection.replay import replay

TABLE = "case,N,exact,greedy\n" + "".join(
    f"c{size},{size},{6 if size < 40 else 'timeout'},{7 if size >= 40 else 'timeout'}\n"
    for size in range(10, 90)
)


def test_train_prints_a_rule_and_pick_applies_the_selector(folder):
    folder.write("times.csv", TABLE)
    options = ("--cutoff", 10, "--features", "N", "--folds", 3)
    printed = folder.call("select", "train", "times.csv", *options, "--language", "python").stdout
    assert "Selecting beats the best single solver, greedy" in printed
    assert "A small rule beats" in printed
    assert "def choose(N):\n    if N < 40:\n        return 'exact'\n    return 'greedy'\n" in printed

    folder.write("new.csv", "name;n\nsmall;12\nlarge;500\n")
    assert folder.json("select", "pick", "selector.npz", "new.csv")["picks"] == {
        "small": "exact",
        "large": "greedy",
    }
    assert "exact" in folder.call("select", "pick", "--feature", "N=12").stdout
    assert "Did you mean 'N'" in folder.refusal("select", "pick", "--feature", "n=12")
    assert "trained from a table" in folder.refusal("select", "pick", ".")


def test_it_says_when_selecting_is_of_no_use(folder):
    folder.write(
        "scores.csv", "case,solver,score,N\n" + "".join(f"{n},a,9,{n}\n{n},b,{n},{n}\n" for n in range(9))
    )
    printed = folder.call("select", "evaluate", "scores.csv", "--objective", "max", "--folds", 2).stdout
    assert "does not beat the best single solver: no other is better on any case. Use a." in printed


def test_schedules_in_json_give_the_figures_beside_them(folder, data):
    found = folder.json("select", "evaluate", data / "aslib" / "MIP-2016", "--folds", 2)
    scenario = read_aslib(data / "aslib" / "MIP-2016")
    par10 = replay(scenario, [found["schedules"][case] for case in scenario.cases]).results.mean()
    assert (found["sbs_solver"], found["par10"]) == ("Gurobi", pytest.approx(par10))
    assert found["gap_closed"] == pytest.approx((found["sbs"] - par10) / (found["sbs"] - found["vbs"]))
    low, high = found["gap_closed_interval"]
    assert low < found["gap_closed"] < high
