import json
from xml.etree import ElementTree

import pytest

from heurika import play_match
from heurika.contests.farm import bots
from heurika.contests.farm.picture import draw
from heurika.contests.farm.referee import referee
from heurika.errors import HeurikaError
from heurika.game import Forfeit, Match


def test_any_kaggle_agent_plays_in_the_arena_as_it_does_at_kaggle(official, folder):
    from kaggle_environments.envs.kaggriculture.kaggriculture import starter_agent

    theirs = official(3)
    while not theirs.is_over:
        theirs.step([starter_agent(theirs.observation(0)), {}])
    folder.write(
        "starter.py",
        """
        from kaggle_environments.envs.kaggriculture.kaggriculture import starter_agent

        def agent(observation, configuration):
            assert observation.step < configuration.episodeSteps
            return starter_agent(observation)
        """,
    )
    players = [bots.submission(str(folder.path / "starter.py")), bots.idle()]
    assert list(play_match(referee, players, Match(3)).scores) == [own.reward for own in theirs.state]


def test_a_reply_that_is_no_action_forfeits():
    with pytest.raises(Forfeit, match=r"at step 0.*not a JSON object") as caught:
        play_match(referee, [bots.idle(), bots.Agent(lambda _: ["NORTH"])], Match(0))
    assert caught.value.seat == 1


def test_a_missing_submission_is_named(tmp_path):
    with pytest.raises(HeurikaError, match=r"none\.py.*No such file"):
        bots.submission(str(tmp_path / "none.py"))


def test_a_frame_shows_the_money_and_keeps_names_as_text(season):
    frame = draw(season[500], ["<script>", "b & c"])
    texts = [node.text for node in ElementTree.fromstring(frame).iter() if node.text]
    assert {"<script>", "b & c", f"{season[500]['farms']['stock']['money'][0]:,}"} <= set(texts)
    assert len(json.dumps(frame)) < 10_000
