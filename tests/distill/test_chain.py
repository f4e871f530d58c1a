"""The stages on the example project, with fewer towns."""

import shutil
import sqlite3
import subprocess
import sys
from pathlib import Path

import pytest

import heurika
from heurika import HeurikaError, Student
from heurika.distill import stages
from heurika.store.blobs import digest_of

EXAMPLE = Path(__file__).parents[2] / "examples" / "repairman"
TEACHER = {"solver": "anneal", "seed_param": "seed", "params": {"iterations": 300}, "jobs": 1}
BRIEF = {"state": "repairman:Route", "config": {"width": 8, "decoders": 1}, "epochs": 1, "checks": 1}


@pytest.fixture(autouse=True)
def project(folder, monkeypatch):
    shutil.copy(EXAMPLE / "heurika.toml", folder.path)
    folder.write("repairman.py", (EXAMPLE / "repairman.py").read_text().replace("TOWNS = 20", "TOWNS = 8"))
    monkeypatch.chdir(folder.path)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    yield
    sys.modules.pop("repairman", None)


def collect(**options):
    return stages.collect(**TEACHER | {"seeds": "0-15", "teachers": 2, "name": "data"} | options)


def edit_store(statement):
    with sqlite3.connect(".heurika/store.sqlite") as database:
        database.execute(statement)
    database.close()


def test_one_command_makes_a_student_that_improved(folder):
    words = "--solver anneal --param iterations=300 --seed-param seed --teachers 2 --seeds 0-199 --name data"
    more = "--state repairman:Route --epochs 3 --checks 2 --threads 1 --sizes 8 --widths 1,8 -o route.safetensors"
    found = folder.json("distill", *words.split(), *more.split())
    assert (found["collection"]["answers"], found["collection"]["repeats"]) == (400, True)
    small, large = found["trainings"]
    assert large["kept"]["score"] < 0.85 * large["curve"][0]["score"]
    assert folder.json("show", large["name"])["curve"] == large["curve"]
    scores = {(row["inputs"], row["width"]): row["score"] for row in found["evaluation"]["rows"]}
    assert scores[150, 8] < scores[150, 1] < scores[8, 1]

    comparison = found["evaluation"]["rows"][-1]["comparison"]
    assert heurika.compare(comparison["a"], comparison["b"]).difference.mean == comparison["mean_difference"]
    assert stages.distill(resume="data").trainings[0].name == small["name"]
    with heurika.store.database.Store.open() as store:
        result = next(store.results(store.run(comparison["b"])))
        text, answer = store.blobs.read(result.digest).decode(), store.streams(result).output.decode()
    assert stages.search("route.safetensors", text, width=8) == answer


def test_a_data_set_grows_and_keeps_what_it_has():
    collect(teachers=1, seeds="0-3")
    before = heurika.StoredRun("data").results()
    assert stages.collect(resume="data", seeds="4-7", teachers=3).answers == 24
    after = heurika.StoredRun("data").results()
    assert all(result in after for result in before)
    assert [result.params["seed"] for result in after[:3]] == [0, 1, 2]
    assert stages.audit("data", state="repairman:Route")[1:] == (24, 8, [])
    with pytest.raises(HeurikaError, match="only grow"):
        stages.collect(resume="data", teachers=2)


def test_an_edited_teacher_is_not_used_and_a_changed_one_is_refused(folder):
    folder.write("teacher.py", "def solve(input):\n    return open('order.txt').read()\n")
    folder.write("order.txt", "1 2 3 4 5 6 7")
    stages.collect(command="teacher:solve", seeds="0-3", name="data", jobs=1)
    folder.write("teacher.py", "def solve(input):\n    return 'edited'\n")
    assert stages.collect(resume="data", seeds="4-5", jobs=1).failed == 0
    folder.write("order.txt", "7 6 5 4 3 2 1")
    with pytest.raises(HeurikaError, match="teacher has changed"):
        stages.collect(resume="data", seeds="6-7", jobs=1)
    assert len(heurika.StoredRun("data").results()) == 6
    assert "another answer" in stages.audit("data").faults[0].fault


def test_a_teacher_that_does_not_repeat_is_marked(folder):
    folder.write("main.py", "import random\nprint(*random.sample(range(1, 8), 7))\n")
    assert stages.collect(command="{python} -S main.py {repeat}", teachers=2, seeds="0-1").repeats is False


def test_damaged_samples_are_named_and_the_rest_are_learnt(folder):
    collect()
    digest = next(result.digest for result in heurika.StoredRun("data").results() if result.case == "0005")
    Path(".heurika/blobs", digest).write_text("1 2\n")
    edit_store("""UPDATE results SET score = score - 1 WHERE "case" = '0006' AND repeat = 1""")
    edit_store("""UPDATE streams SET output = CAST('r1 1' AS BLOB) WHERE "case" = '0007' AND repeat = 0""")
    edit_store("""UPDATE streams SET output = CAST('zip' AS BLOB) WHERE "case" = '0008' AND repeat = 0""")
    edit_store("""UPDATE results SET params = '{"iterations": 1}' WHERE "case" = '0009' AND repeat = 0""")

    faults = folder.json("distill", "audit", "data", status=1)["faults"]
    named = {(fault["case"], fault["seed"]) for fault in faults}
    assert named == {("0005", 0), ("0005", 1), ("0006", 1), ("0007", 0), ("0008", 0), ("0009", 0)}
    skipped = stages.train("data", **BRIEF).skipped
    assert set(skipped) == {"case 0005", "case 0006, seed 1", "case 0007, seed 0", "case 0008, seed 0"}


def test_a_killed_training_ends_with_the_same_file(folder, eventually, monkeypatch):
    collect()
    words = (
        "--state repairman:Route --config width=8 --config decoders=1 --epochs 40 --threads 1 --name killed"
    )
    child = folder.start("distill", "train", "data", *words.split())
    eventually(lambda: len(list(Path(".heurika/checkpoints").glob("*/0*"))) > 1)
    child.kill()
    child.communicate()
    with pytest.raises(HeurikaError, match="not finished"):
        stages.evaluate(["killed"])
    stages.collect(resume="data", seeds="16-19", teachers=3)
    stages.train(resume="killed", out="resumed.safetensors", threads=1)

    monkeypatch.setattr("heurika.distill.samples.CACHED_MB", 0)  # and streaming changes nothing either
    collect(name="again")
    stages.train("again", **BRIEF | {"epochs": 40, "checks": 10}, out="whole.safetensors", threads=1)
    assert digest_of(Path("resumed.safetensors").read_bytes()) == digest_of(
        Path("whole.safetensors").read_bytes()
    )


def test_mistakes_name_their_remedy(folder):
    collect()
    student = stages.train("data", **BRIEF, out="good.safetensors").name
    Path("bad.safetensors").write_bytes(Path("good.safetensors").read_bytes()[:-1] + b"!")
    folder.write("wrong.py", "from repairman import Route\nclass Off(Route):\n    def is_done(self): 1 / 0\n")
    mistakes = {
        "{repeat}": lambda: collect(name="other", seed_param=None),
        "no parameter 'sed'": lambda: collect(name="other", seed_param="sed"),
        "teacher failed": lambda: collect(
            name="other", params={"iterations": -1, "seed": 0}, solver=None, command="false"
        ),
        "--state": lambda: stages.distill(**TEACHER, name="other"),
        "lacks start": lambda: stages.train("data", state="pathlib:Path"),
        "ZeroDivisionError.*wrong.py:3": lambda: stages.train("data", state="wrong:Off"),
        "--rate 0": lambda: stages.distill(**TEACHER, **BRIEF, name="other", rate=0),
        "ValueError.*repairman.py": lambda: stages.search("good.safetensors", "x y", width=1),
        "subclass": lambda: stages.train("data", **BRIEF, network="pathlib:Path"),
        "Check --config": lambda: stages.train("data", **BRIEF | {"config": {"wdth": 3}}),
        "collect more": lambda: stages.train("data", **BRIEF, size=13),
        "folder that exists": lambda: stages.train("data", **BRIEF, out="no/such.safetensors"),
        "goes on as it began": lambda: stages.train(resume=student, epochs=2),
        "not a student": lambda: stages.evaluate(["data"]),
        "flatter": lambda: stages.evaluate([student], seeds="10-30"),
        "bad.safetensors is damaged": lambda: Student.load("bad.safetensors"),
    }
    for remedy, mistake in mistakes.items():
        with pytest.raises(HeurikaError, match=remedy):
            mistake()
    with heurika.store.database.Store.open() as store:
        assert [run.name for run in store.runs(None)] == ["data", student]


def test_only_training_needs_the_extra():
    program = "import sys; sys.modules['torch'] = None; from heurika.cli import main; main()"

    def call(*words):
        return subprocess.run(
            [sys.executable, "-c", program, "distill", *words], capture_output=True, text=True
        )

    assert call("--help").returncode == call("collect", "--seeds", "0-2").returncode == 0
    assert 'pip install ".[learn]"' in call("train", "distill-1").stderr
