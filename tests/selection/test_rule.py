import shutil
import subprocess

import numpy as np
import pytest

from heurika.selection.rule import Fork, Rule, learn_rule
from heurika.selection.rule_source import rule_source

AWKWARD = Rule(
    Fork(0, 1e-7, Fork(1, 0.5, 0, 1), Fork(2, 3e20, 2, 0)),
    features=("class", "kind=a\\", "class?"),
    solvers=('say "hi"\\', "é\n1??/", "*/ {0}"),
    options=[0, 1, 2],
)
POINTS = [(0, 0, 0), (0, 1, 0), (1, 0, 0), (np.nan, 0, 1e21)]


def test_the_threshold_is_round_and_only_its_step_is_paid(sized):
    rule = learn_rule(sized())
    assert rule.root == Fork(0, 40, 0, 1)
    assert rule.schedules(np.array([[39, 0], [np.nan, 0]])) == [
        ("size", ("exact", 100)),
        ("size", ("greedy", 100)),
    ]
    assert "    if (N < 40) {\n" in rule_source(rule, "cpp")


def test_it_takes_a_second_test_where_one_pays(sized):
    sizes, noise = sized().values.T
    first = (sizes < 70) & (noise < 0.5)
    rule = learn_rule(sized(results=np.transpose([3 * first, ~first]), goal="max"))
    assert [schedule[-1].solver == "exact" for schedule in rule.schedules(sized().values)] == first.tolist()


def test_noise_seldom_gives_a_test(sized):
    scores = (np.random.default_rng(seed).normal([0, 0.5], size=(120, 2)) for seed in range(10))
    assert sum(learn_rule(sized(results=each, goal="max")).root == 1 for each in scores) >= 7


def expected():
    return [AWKWARD.solvers[choice] for choice in AWKWARD.schedules(np.array(POINTS))]


def test_python_agrees_whatever_the_names():
    names = {}
    exec(rule_source(AWKWARD, "python"), names)
    assert [names["choose"](*point) for point in POINTS] == expected()


def test_cpp_agrees_whatever_the_names(tmp_path):
    compiler = shutil.which("g++") or pytest.skip("g++ is not on PATH")
    points = (", ".join(map(str, point)).replace("nan", '__builtin_nan("")') for point in POINTS)
    calls = "".join(f'printf("%s|", choose({point}));' for point in points)
    (tmp_path / "rule.cpp").write_text(
        f"#include <cstdio>\n{rule_source(AWKWARD, 'cpp')}int main() {{{calls}}}"
    )
    subprocess.run([compiler, "-Wall", "-Werror", "rule.cpp", "-o", "rule"], cwd=tmp_path, check=True)
    assert subprocess.check_output(tmp_path / "rule").decode().split("|")[:-1] == expected()
