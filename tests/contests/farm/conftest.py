import pytest


class Official:
    """Kaggle's own interpreter, without the framework's copy and check of every step."""

    def __init__(self, kaggle, seed):
        self.env = kaggle.make("kaggriculture", {"seed": seed})
        self.state = self.env.state
        self.steps = 0

    def step(self, actions):
        for player, action in zip(self.state, actions, strict=True):
            player.action = action
        self.state[0].observation.step = self.steps
        self.env.interpreter(self.state, self.env)
        self.steps += 1

    def observation(self, seat):
        keys = ("player", "day", "hour", "farms", "market", "town", "private")
        return {key: self.state[seat].observation[key] for key in keys} | {"step": self.steps}

    @property
    def is_over(self):
        return self.state[0].status == "DONE"


@pytest.fixture(scope="session")
def kaggle():
    return pytest.importorskip("kaggle_environments")


@pytest.fixture(scope="session")
def official(kaggle):
    return lambda seed: Official(kaggle, seed)
