import numpy as np
import pytest

from heurika.contests.buzzer.pixels import CLASSES


@pytest.fixture(scope="session")
def album(tmp_path_factory):
    """An .npz with six noisy pictures of each class. A class has its own colour, whose red is 6 x its number."""
    labels = np.repeat(np.arange(40), 6)
    colours = np.stack([6 * labels, 50 * (labels % 5), 80 * (labels % 3)], axis=1)
    images = colours[:, None, None] + np.random.default_rng(0).integers(6, size=(240, 32, 32, 3))
    path = tmp_path_factory.mktemp("buzzer") / "album.npz"
    np.savez(path, images=images.astype(np.uint8), labels=labels, classes=CLASSES)
    return path


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    """Predictions are kept apart from the user's. The backbone's download is not."""
    from huggingface_hub.constants import HF_HOME

    monkeypatch.setenv("HF_HOME", HF_HOME)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))


@pytest.fixture
def mock_backbone(monkeypatch):
    """Block means in place of the real one's features, so that nothing is downloaded. Counts what it is shown."""
    from torch.nn.functional import adaptive_avg_pool2d

    from heurika.contests.buzzer import backbone, sight

    class Mock:
        shown = 0

        def features(self, images, side):
            self.shown += len(images)
            return adaptive_avg_pool2d(images, (8, 16)).flatten(1)

    mock = Mock()
    monkeypatch.setattr(backbone, "load_backbone", lambda *_: mock)
    yield mock
    sight._sight.cache_clear()
