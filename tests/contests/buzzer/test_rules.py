import base64
import io
import re
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image

from heurika import Forfeit, HeurikaError, Match, play_match
from heurika.contests.buzzer.listener import Listener
from heurika.contests.buzzer.picture import illustrate
from heurika.contests.buzzer.pixels import CLASSES, SIZES, block_means
from heurika.contests.buzzer.rules import referee


class Scripted(Listener):
    """Reads the class from the red, and answers at one size: rightly, or `off` by some classes."""

    def __init__(self, size, off=0, log=None):
        self.size, self.off, self.log = size, off, [] if log is None else log
        self.heard, self.looks = [], []

    def act(self, lines):
        self.heard += lines
        return super().act(lines)

    def reply(self, stage, pixels):
        self.looks.append(bytes.fromhex(pixels))
        self.log.append((self.seat, SIZES[stage], tuple(self.scores)))
        return CLASSES[(self.looks[-1][0] // 6 + self.off) % 40] if SIZES[stage] == self.size else "pass"


class Broken:
    def __init__(self, reply):
        self.act = lambda lines: reply


@pytest.fixture
def play(album):
    def play(*bots, seed=0, judge=referee, **terms):
        return play_match(judge, bots, Match(seed, settings={"images": str(album)}, **terms))

    return play


def test_block_means_are_rounded_means():
    image = np.random.default_rng(0).integers(256, size=(32, 32, 3), dtype=np.uint8)
    for size in SIZES:
        step, means = 32 // size, block_means(image, size)
        for row, column in np.ndindex(size, size):
            block = image[row * step : (row + 1) * step, column * step : (column + 1) * step]
            assert (means[row, column] == np.floor(block.mean(axis=(0, 1)) + 0.5)).all()


def test_the_first_with_three_points_wins_and_a_right_answer_ends_the_question(play):
    quick, slow = Scripted(4), Scripted(8)
    assert play(quick, slow).scores == [3, 0]
    assert {len(look) for look in quick.looks + slow.looks} == {12, 48}


def test_a_bot_is_sent_only_the_current_turns_pixels_and_never_the_class_in_play(play, album):
    bot = Scripted(None)
    asked = play(bot, Scripted(32)).carry.split()
    first = bot.heard[: bot.heard.index(f"right 1 32 {asked[0]}")]
    assert not any(asked[0] in line for line in first)
    assert {line.split()[0] for line in first} == {"start", "question", "used", "look", "pass"}
    image = np.frombuffer(bot.looks[-1], np.uint8).reshape(32, 32, 3)
    assert bot.looks[-5:] == [block_means(image, size).tobytes() for size in SIZES]
    assert (np.load(album)["images"] == image).all(axis=(1, 2, 3)).any()


def test_the_lowest_score_goes_first_and_lots_decide_between_equals(play):
    openers = set()
    for seed in range(8):
        log = []
        assert sorted(play(Scripted(2, log=log), Scripted(2, log=log), seed=seed).scores) == [2, 3]
        assert all(scores[seat] == min(scores) for seat, _, scores in log)
        openers.add(log[0][0])
    assert openers == {0, 1}


def test_a_miss_locks_the_bot_out_and_all_see_it(play):
    rash, patient = Scripted(2, off=1), Scripted(32)
    ending = play(rash, patient)
    assert ending.scores == [0, 3] and [len(look) for look in rash.looks] == [12] * 3
    assert patient.misses == {0: (CLASSES.index(ending.carry.split()[-1]) + 1) % 40}


def test_a_qualifier_has_ten_questions_and_no_class_comes_twice_in_a_tournament(play):
    qualifier = play(Scripted(4), Scripted(4), Scripted(None), stage="qualifier")
    assert qualifier.scores == [5, 5, 0]
    idle = Scripted(None)
    asked = play(idle, Scripted(None), stage="knockout", carried=qualifier.carry)
    assert asked.scores == [0, 0]
    told = [line.split()[1] for line in idle.heard if line.startswith("nobody")]
    assert sorted(qualifier.carry.split() + told[:30]) == list(CLASSES)
    assert asked.carry.split()[:9] == told[30:], "once all are used, all come back"


def test_the_pictures_depend_on_the_seed_and_not_on_the_play(play):
    asked = play(Scripted(2), Scripted(2)).carry
    assert asked.startswith(play(Scripted(None), Scripted(8)).carry)
    assert asked != play(Scripted(2), Scripted(2), seed=1).carry


def test_a_reply_that_is_no_class_forfeits_but_its_spelling_is_free(play):
    with pytest.raises(Forfeit, match="'unicorn' is neither") as forfeit:
        play(Scripted(4), Broken("unicorn"))
    assert forfeit.value.seat == 1
    assert play(Broken("PASS"), Broken("Aquarium Fish")).scores == [0, 1]


def test_the_others_play_on_without_a_silent_bot(play):
    assert play(Broken(""), Scripted(4), Scripted(4), stage="qualifier").scores == [0, 5, 5]
    with pytest.raises(Forfeit):
        play(Broken(""), Scripted(4))


def test_without_pictures_it_says_how_to_get_them(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(HeurikaError, match=r"Download https://.*cifar-100-python.tar.gz"):
        play_match(referee, [Scripted(2), Scripted(2)], Match(0))


def test_the_replay_shows_the_picture_sharpening_and_who_answered_what(play):
    frames = []
    asked = play(Scripted(4, off=1), Scripted(8)).carry.split()
    play(
        Scripted(4, off=1),
        Scripted(8),
        judge=lambda match, players: frames.extend(illustrate(match, players, ["<rash>", "calm"])) or [0, 0],
    )
    pictures = [base64.b64decode(re.search(r'base64,([^"]+)', frame)[1]) for frame in frames]
    assert [Image.open(io.BytesIO(png)).width for png in pictures] == [2, 4, 8, 32] * 3
    words = [" ".join(ElementTree.fromstring(frame).itertext()) for frame in frames]
    miss = CLASSES[(CLASSES.index(asked[0]) + 1) % 40].replace("_", " ")
    assert "<rash>" in words[0] and miss not in words[0] and miss in words[1]
    assert f"{asked[0].replace('_', ' ')}. A point for calm" in words[3]
