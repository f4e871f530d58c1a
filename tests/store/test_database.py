import sqlite3

import pytest

from heurika import HeurikaError
from heurika.store.database import Store
from heurika.store.rows import Result, Streams


def result(run, case, score, repeat=0, seat=0):
    return Result(
        run.id, case, repeat, seat, case, "s", {"k": 1}, "ok", score, 1.0, 0.5, 3.0, "", {"n": "x"}, True, "m"
    )


def test_results_come_back_exactly_and_once(tmp_path):
    with Store(tmp_path) as store:
        run = store.add_run("'; DROP TABLE runs; --", setup={}, params={})
        results = [
            result(run, "a", score, repeat) for repeat, score in enumerate([2**53 + 1, -(2**70), 0.1, 2.0])
        ]
        results.append(result(run, "a", 7, repeat=3, seat=1))
        store.add_results([(each, Streams.pack(b"x" * 9999, b"\xff")) for each in results])
        store.add_results([(result(run, "a", 5), None)])
    with Store(tmp_path) as store:
        stored = list(store.results(store.run(run.name)))
        assert repr(stored) == repr(results)
        assert (store.streams(stored[0]).output, store.streams(stored[0]).stderr) == (b"x" * 9999, b"\xff")
        assert store.best_scores("", "min") == {"a": -(2.0**70)}


def test_newer_formats_are_refused(tmp_path):
    with Store(tmp_path) as store:
        run = store.add_run(None, setup={}, params={})
        store.put_record(run, "curve", [1], version=2)
        assert store.records(run, "curve", version=2) == [[1]]
        with pytest.raises(HeurikaError, match="Upgrade"):
            store.records(run, "curve", version=1)
    sqlite3.connect(tmp_path / "store.sqlite").execute("PRAGMA user_version = 99").connection.close()
    with pytest.raises(HeurikaError, match="Upgrade"):
        Store(tmp_path)
