"""The bots' rules on the shipped experience, with classifiers that say what the test wants."""

import numpy as np
import pytest

from heurika import Match, play_match
from heurika.contests.buzzer.bots import Equilibrium, Fukuhei, Hayaoshi, KombuNet
from heurika.contests.buzzer.listener import LAST
from heurika.contests.buzzer.pixels import CLASSES, SIZES
from heurika.contests.buzzer.planner import Planner
from heurika.contests.buzzer.playbook import Playbook
from heurika.contests.buzzer.rules import referee
from heurika.contests.buzzer.sight import load_sight

LEVELS = np.linspace(0.05, 0.95, 46)


@pytest.fixture(scope="module")
def experience():
    from heurika.contests.buzzer.models import SHIPPED, Models

    return Models.load(SHIPPED).experience


@pytest.fixture
def told(mock_backbone):
    """In place of pixels, a bot is sent the chances of a bear and of a beaver."""

    def look(size, text):
        bear, beaver = map(float, text.split(","))
        return np.tile(np.array([0, bear, beaver, *[(1 - bear - beaver) / 37] * 37]), (4, 1))

    load_sight().look = look


def reply(kind, size, bear, beaver=0.0, news=(), history=(), order="0 1"):
    lines = ["start 0 2 3 40", *history, f"question {order}", "used", *news]
    return kind().act([*lines, f"look {size} {bear},{beaver}"])


def threshold(size, **terms):
    return min((bear for bear in LEVELS if reply(Planner, size, bear, **terms) == "bear"), default=1.0)


def test_the_published_rules(told):
    miss = ["wrong 1 2 bear"]
    assert [reply(Fukuhei, 2, 0.3), reply(Fukuhei, 2, 0.6), reply(Fukuhei, 4, 0.1)] == [
        "pass",
        "bear",
        "bear",
    ]
    assert [reply(Fukuhei, size, 0, 0.9, miss) for size in SIZES] == ["pass"] * 4 + ["beaver"]
    assert [reply(Hayaoshi, size, 0.81) for size in SIZES] == ["pass"] + ["bear"] * 4
    assert [reply(Hayaoshi, 16, 0.79), reply(Hayaoshi, 16, 0.5, 0.45, miss)] == ["pass", "beaver"]
    for size, level in zip(SIZES[:-1], load_sight().models.kombunet_thresholds, strict=False):
        assert [reply(KombuNet, size, level - 0.01), reply(KombuNet, size, level + 0.01)] == ["pass", "bear"]


def test_the_equilibrium_follows_its_accuracy(told, experience):
    accuracy = experience.is_right[0, :, LAST].mean()
    level = accuracy / (1 + accuracy)
    assert [reply(Equilibrium, 8, level + step) for step in (-0.01, 0.01)] == ["pass", "bear"]


def test_the_planner_rules_out_classes_and_weighs_order_and_score(told):
    assert reply(Planner, 16, 0.6, 0.35, ["used bear"]) == "beaver"
    assert [reply(Planner, size, 0.6, 0.39, ["wrong 1 2 bear"]) for size in (16, 32)] == ["pass", "beaver"]
    assert threshold(16, order="1 0") < threshold(16, order="0 1") - 0.1, "second, this is its last chance"

    def last_question(leader):
        return ["start 0 2 10 2", "question 0 1", f"right {leader} 32 fox"]

    assert threshold(8, history=last_question(0)) < threshold(8, history=last_question(1)), (
        "for the leader, a question that both miss is as good as won"
    )


def test_the_planner_forestalls_a_quick_opponent_and_waits_out_a_patient_one(told):
    def threshold_after(*deeds):
        bot = Planner()
        bot.follow(["start 0 2 3 40"])
        for _ in range(2):
            bot.follow(["question 0 1", "used"])
            for size, deed in zip(SIZES, deeds, strict=False):
                bot.act([f"look {size} {0.25 if size == 2 else 0.5},0"])
                bot.follow([f"pass 1 {size}" if deed == "pass" else f"right 1 {size} fox"])
        bot.follow(["question 0 1", "used"])
        return min((bear for bear in LEVELS if bot.act([f"look 4 {bear},0"]) == "bear"), default=1.0)

    assert threshold_after("pass", "right") < threshold_after("pass", "pass", "pass", "pass", "right") - 0.1


def test_the_playbook_values_a_race_as_a_simulation_does():
    """Nobody knows anything before the last stage, where we are right 90% of the time and they 60%."""
    rng = np.random.default_rng(0)
    is_right = np.zeros((2, 100, 5), bool)
    is_right[0, :90, LAST], is_right[1, np.arange(100) % 10 < 6, LAST] = True, True
    patient = Playbook(np.full(is_right.shape, 0.1), is_right).chance(0, 0, 3, 40)[11]
    wins = 0
    for _ in range(4000):
        scores = [0, 0]
        while max(scores) < 3:
            picture, first = rng.integers(100), int(scores[1] + rng.random() - 0.5 < scores[0])
            for seat in (first, 1 - first):
                if is_right[seat, picture, LAST]:
                    scores[seat] += 1
                    break
        wins += scores[0] == 3
    assert patient == pytest.approx(wins / 4000, abs=0.025)


def test_a_match_repeats_and_looks_at_each_picture_once(mock_backbone, album):
    def play():
        bots = [kind() for kind in (Hayaoshi, Equilibrium, KombuNet, Fukuhei)]
        return play_match(referee, bots, Match(1, stage="qualifier", settings={"images": str(album)}))

    ending, shown = play(), mock_backbone.shown
    load_sight().look.cache_clear()
    assert (play(), mock_backbone.shown) == (ending, shown) and shown > 0
    assert set(ending.carry.split()) < set(CLASSES)
