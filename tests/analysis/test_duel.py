import pytest

from heurika.store.database import Store

NOISY = """
    import random

    def solve(seed):
        return 1000 * int(seed) + {shift} + random.Random(seed).gauss(0, 1)
"""


@pytest.fixture
def version(folder):
    """Both versions are functions in a module of the same name, and share the slots."""
    folder.write("heurika.toml", '[problem]\nobjective = "min"\n[solver]\ncommand = "mine:solve"')
    folder.write("mine.py", NOISY.format(shift=0))
    folder.cases("--seeds", "0-199", "--name", "old")
    return lambda shift: folder.write("mine.py", NOISY.format(shift=f"{shift} + (-1) ** int(seed) * 3"))


@pytest.mark.parametrize(("shift", "verdict"), [(-2, "better"), (2, "worse")])
def test_it_stops_once_decided(folder, version, shift, verdict):
    version(shift)
    run = folder.json("run", "--against", "old", "--jobs", "1")
    assert run["comparison"]["verdict"] == verdict
    assert run["comparison"]["cases"] == len(run["cases"]) < 50
    assert folder.json("show", run["name"])["comparison"] == run["comparison"]
    assert [listed["name"] for listed in folder.json("show")["runs"]] == ["old", run["name"]]
    assert folder.json("run", "--resume", run["name"])["cases"] == run["cases"]


def test_an_undecided_one_can_be_extended(folder, version):
    version(0)
    assert (
        folder.json("run", "--against", "old", "--seeds", "0-9", "--name", "new")["comparison"]["cases"] == 10
    )
    comparison = folder.json("run", "--resume", "new", "--seeds", "0-29")["comparison"]
    assert (comparison["cases"], comparison["verdict"]) == (30, "undecided")
    with Store.open(folder.path) as store:
        assert len(list(store.results(store.children(store.run("new"))[0]))) == 30
