import numpy as np
import pytest

from heurika import HeurikaError
from heurika.contests.buzzer import commands
from heurika.contests.buzzer.backbone import load_backbone


@pytest.fixture
def real_backbone():
    try:
        load_backbone()
    except HeurikaError as error:
        pytest.skip(str(error))


def test_a_person_plays_with_first_letters_and_hears_what_the_bot_says(
    mock_backbone, album, monkeypatch, capsys
):
    typed = iter(["?", "s", "unicorn", "", "Aquarium F"])
    monkeypatch.setattr("builtins.input", lambda: next(typed, ""))
    commands.play("fukuhei", images=album, seed=0)
    shown = capsys.readouterr().out
    assert "squirrel" in shown and "\N{UPPER HALF BLOCK}" * 32 in shown
    assert "you, at 4: aquarium_fish. Wrong." in shown and "fukuhei, at " in shown
    assert shown.endswith(("The winner: fukuhei.\n", "A draw.\n"))


def test_a_person_may_leave(mock_backbone, album, monkeypatch, capsys):
    def leave():
        raise EOFError

    monkeypatch.setattr("builtins.input", leave)
    commands.play("hayaoshi", images=album)
    assert capsys.readouterr().out.endswith("You left the match.\n")


def test_the_arena_plays_a_tournament_on_real_pictures(real_backbone, data, folder):
    real = np.load(data / "cifar/test.npz")
    np.savez(folder.path / "few.npz", images=real["images"][::100], labels=real["labels"][::100])
    folder.write("idle.py", "class Idle:\n    def act(self, lines):\n        return 'pass'\n")
    words = ["--contest", "buzzer", "--format", "knockout", "--seeds", "0", "--set", "images=few.npz"]
    best, _ = folder.json("arena", "planner", "idle:Idle", *words, "--jobs", "1")["bots"]
    assert (best["name"], best["placings"]) == ("planner", {"1": 1})
    assert best["mean_score"] >= (6 + 3) / 2, "most of the qualifier's ten, then the final's three"
