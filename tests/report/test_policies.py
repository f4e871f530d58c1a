from heurika.policies.plan import Plan, save_plan
from heurika.policies.records import (
    TRAINING,
    TRIAL,
    Effort,
    Evaluation,
    Facts,
    Point,
    Trial,
    save_facts,
    save_point,
    save_trial,
)
from heurika.policies.settings import PPOSettings

SLOTS = ["<b>first</b>", "second", "third"]


def add_training(store, name, rewards, *, is_finished=True):
    run = store.add_run(name, setup={}, params={}, kind=TRAINING)
    save_plan(store, run, Plan(env="<i>env</i>", designs=list(rewards), ppo=PPOSettings(time=2)))
    save_facts(store, run, Facts("", SLOTS, 10.0, None, None))
    for design, own in rewards.items():
        for seed, reward in enumerate(own):
            params = {"design": design, "seed": seed}
            trial = store.add_run(None, setup={}, params=params, stem=name, kind=TRIAL, parent=run.id)
            for position, earned in enumerate((0, None, reward)):
                save_point(
                    store, trial, position, Point(100 * position, position, earned, 0.01, 0.1, 1.5, 0.5, 0.2)
                )
            play = Evaluation(reward, 9, 0, True, 0.25, 0.4, 0.2, [0, 0.25, 0.5], [[0, 1, 1], [0, 2, 3]])
            if is_finished:
                save_trial(
                    store, trial, Trial(design, seed, "", Effort(2000, 2.0, 4, 1.0, 300.0), play, None)
                )


def test_the_page_ranks_designs_and_shows_their_diagnostics(project, tab):
    with project.store() as store:
        add_training(store, "going", {"joint": [1.0]}, is_finished=False)
        add_training(store, "done", {"parallel": [2.0, 2.1, 1.9], "executor": [9.0, 9.1, 8.9]})
    tab.open(project.path)
    assert "<i>env</i>" in tab.text(".designs") and "Dependence feasibility" in tab.text(".designs")
    assert (
        tab.text(".designs tbody tr")
        == "executor 9 8.752 to 9.248 1,000 600 40.0% 20.0% 0.25 ms 0.25 s 300 MB"
    )
    assert tab.points("curves")["executor"] == [(0, 0), (1, None), (2, 8.9)]
    assert tab.plot("corrections")["data"][0]["y"] == [0, 0.25, 0.5]
    assert [row[0] for row in tab.plot("collisions")["data"][0]["z"]] == [None, 0.25, 0.75]
    tab.choose("Training", "going")
    assert "No trial has finished" in tab.text(".designs") and list(tab.points("curves")) == ["joint"]
