import pytest
import torch

from heurika import HeurikaError, progress
from heurika.learning.checkpoints import Checkpoints
from heurika.learning.curves import load_curve
from heurika.learning.device import choose_device
from heurika.learning.files import Unreadable, pack, unpack
from heurika.learning.fit import fit
from heurika.learning.settings import FitSettings
from heurika.store.database import Store

SETTINGS = FitSettings(steps=60, rate=0.05, checks=6)


class Killed(Exception):
    pass


@pytest.fixture
def store(tmp_path):
    with Store(tmp_path) as store:
        yield store


def new_run(store):
    return store.add_run(None, setup={}, params={})


def train(store, run, settings=SETTINGS, *, killed_at=None, scores=None, spoil=lambda step: 1.0, seen=None):
    """A regression whose data and dropout are drawn by PyTorch's own generator."""
    torch.manual_seed(0)
    model = torch.nn.Sequential(torch.nn.Linear(3, 8), torch.nn.Dropout(0.1), torch.nn.Linear(8, 1))
    unseen = torch.randn(50, 3)

    def error(x):
        return (model(x)[:, 0] - x.sum(1)).square().mean()

    def losses(step):
        if step == killed_at:
            raise Killed
        yield from (error(torch.randn(8, 3)) * spoil(step) for _ in range(2))

    def score():
        if seen is not None:
            seen.append(weights(model))
        return next(scores) if scores else error(unseen).item()

    fit(model, losses, score, objective="min", settings=settings, store=store, run=run)
    return weights(model)


def weights(model):
    return torch.nn.utils.parameters_to_vector(model.parameters()).tolist()


def without_clock(curve):
    return [point._replace(seconds=0) for point in curve]


def test_it_learns_and_records_its_curve(store):
    train(store, run := new_run(store))
    curve = load_curve(store, run)
    assert [point.step for point in curve] == [0, 10, 20, 30, 40, 50, 60]
    assert curve[-1].score < curve[0].score / 50


def test_kills_and_a_damaged_checkpoint_change_nothing(store, capsys, monkeypatch):
    monkeypatch.setattr(progress, "enabled", True)
    whole, broken = new_run(store), new_run(store)
    expected = train(store, whole)
    for step in (0, 13, 47):
        with pytest.raises(Killed):
            train(store, broken, killed_at=step)
    newest = max(Checkpoints(store, broken).folder.iterdir())
    newest.write_bytes(newest.read_bytes()[:-4] + b"oops")
    assert train(store, broken) == expected
    assert without_clock(load_curve(store, broken)) == without_clock(load_curve(store, whole))
    assert f"{newest} is damaged" in capsys.readouterr().err


def test_the_best_checkpoint_is_kept_not_the_last(store):
    seen = []
    assert train(store, new_run(store), scores=iter([5, 4, 1, 3, 2, 2, 2]), seen=seen) == seen[2]


def test_a_time_budget_ends_it(store):
    train(store, run := new_run(store), FitSettings(time=0.05))
    assert load_curve(store, run)[-1].seconds >= 0.05


def test_a_few_wild_gradients_are_skipped_and_many_are_refused(store):
    assert (
        torch.tensor(train(store, new_run(store), spoil=lambda step: 1 if step % 7 else torch.nan))
        .isfinite()
        .all()
    )
    with pytest.raises(HeurikaError, match="lower --rate"):
        train(store, new_run(store), spoil=lambda step: torch.inf)


def test_the_rate_rises_and_then_falls_to_zero():
    settings = FitSettings(steps=1, rate=2.0, warm_up=0.2)
    assert [settings.rate_at(share) for share in (0, 0.1, 0.2, 0.6, 1)] == pytest.approx([0, 1, 2, 1, 0])


@pytest.mark.parametrize(
    "wrong", [{}, {"time": -1}, {"steps": 5, "rate": float("nan")}, {"steps": 5, "warm_up": 1}]
)
def test_bad_settings_are_refused(wrong):
    with pytest.raises(HeurikaError, match="--"):
        FitSettings(**wrong)


def test_an_unknown_device_is_refused():
    with pytest.raises(HeurikaError, match="Try cpu"):
        choose_device("abacus")


def test_a_file_keeps_transposed_and_shared_tensors_and_knows_its_kind(tmp_path):
    table, path = torch.arange(6.0).view(2, 3), tmp_path / "file"
    path.write_bytes(pack({"a": table.T, "b": table, "c": table}, {"n": 1}, kind="thing", version=2))
    tensors, about = unpack(path, kind="thing", version=2)
    assert (tensors["a"].tolist(), tensors["c"].tolist(), about) == (
        table.T.tolist(),
        table.tolist(),
        {"n": 1},
    )
    with pytest.raises(HeurikaError, match="Upgrade"):
        unpack(path, kind="thing", version=1)
    with pytest.raises(Unreadable, match="holds a thing"):
        unpack(path, kind="other", version=2)
    path.write_bytes(path.read_bytes()[:40])
    with pytest.raises(Unreadable, match="damaged"):
        unpack(path, kind="thing", version=2)
