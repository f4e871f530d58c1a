"""The store. Several processes may have it open; each writes from one thread."""

import fcntl
import json
import sqlite3
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from sys import intern
from typing import Any, Self

from heurika.config import STATE_FOLDER, find_root
from heurika.errors import HeurikaError, suggestion
from heurika.problem import Objective, Score, Value
from heurika.store import schema
from heurika.store.blobs import Blobs
from heurika.store.rows import ARENA, PLAIN, Case, Result, Run, Streams

_BUSY_SECONDS = 120.0


class Store:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.blobs = Blobs(folder / "blobs")
        # Turning WAL on does not wait for other connections, so two first runs must take turns.
        with self.lock("open"), self._explained():
            self._db = sqlite3.connect(folder / "store.sqlite", timeout=_BUSY_SECONDS, isolation_level=None)
            self._db.executescript("PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON")
            version = self._db.execute("PRAGMA user_version").fetchone()[0]
            if version == 0:
                self._create()
        if version > schema.VERSION:
            raise HeurikaError(
                f"{folder} was written by a newer heurika (format {version}). Upgrade heurika."
            )

    @classmethod
    def open(cls, folder: str | Path = ".") -> Self:
        """The store of the project that `folder` lies in, which must have had a run."""
        state = find_root(folder) / STATE_FOLDER
        if not state.is_dir():
            raise HeurikaError(f"There are no runs in {state.parent}. Make one with `heurika run`.")
        return cls(state)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._db.close()

    @contextmanager
    def lock(self, name: str) -> Iterator[None]:
        """Excludes other processes. The system lets go of it if this one is killed."""
        with open(self.folder / f"{name}.lock", "a") as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            yield

    @contextmanager
    def in_use(self) -> Iterator[None]:
        """Held by every run in progress, to keep `alone` out."""
        with open(self.folder / "use.lock", "a") as file:
            fcntl.flock(file, fcntl.LOCK_SH)
            yield

    @contextmanager
    def alone(self) -> Iterator[None]:
        with open(self.folder / "use.lock", "a") as file:
            try:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise HeurikaError(
                    "A run is in progress, and may need what would be deleted. Let it end."
                ) from None
            yield

    def _create(self) -> None:
        (self.folder / ".gitignore").write_text("*\n")
        self._db.executescript("PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = WAL")
        with self.transaction():
            for table in schema.TABLES:
                self._db.execute(table)
            self._db.execute(f"PRAGMA user_version = {schema.VERSION}")

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            raise HeurikaError(
                f"Cannot use the store in {self.folder}: {error}. If the disk is full, free a little space, "
                "then more with `heurika prune`, and go on with --resume."
            ) from error

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All of the writes inside, or none. An inner transaction joins the outer one."""
        if self._db.in_transaction:
            yield
            return
        with self._explained(), self._db:
            self._db.execute("BEGIN IMMEDIATE")
            yield

    # Runs

    def add_run(
        self,
        name: str | None,
        *,
        setup: Mapping[str, Any],
        params: Mapping[str, Value],
        contest: str = "",
        stem: str = PLAIN,
        kind: str = PLAIN,
        parent: int | None = None,
        note: str = "",
        commit: str = "",
    ) -> Run:
        """Without a name, the run is called `stem` and a number."""
        with self.transaction():
            self.check_unused(name)
            row = (
                name,
                kind,
                parent,
                contest,
                time.time(),
                note,
                commit,
                json.dumps(params),
                json.dumps(setup),
            )
            run_id = self._db.execute("INSERT INTO runs VALUES (NULL,?,?,?,?,?,?,?,?,?)", row).lastrowid
            if name is None:
                (number,) = self._db.execute(
                    "SELECT count(*) FROM runs WHERE parent IS ? AND kind = ?", (parent, kind)
                ).fetchone()
                while self._runs("name = ?", f"{stem}-{number}"):
                    number += 1
                self._db.execute("UPDATE runs SET name = ? WHERE id = ?", (f"{stem}-{number}", run_id))
        return self._runs("id = ?", run_id)[0]

    def check_unused(self, name: str | None) -> None:
        if name is not None and not (name.strip() and name.isprintable()):
            raise HeurikaError(f"{name!r} cannot name a run. Use one line of visible text.")
        if name == "last":
            raise HeurikaError("'last' always means the newest run. Choose another name.")
        if self._runs("name = ?", name):
            raise HeurikaError(
                f"A run named '{name}' exists. Choose another name, or extend it with --resume."
            )

    def runs(self, kind: str | None = PLAIN) -> list[Run]:
        """Oldest first. `None` gives every kind."""
        return self._runs("kind = coalesce(?, kind)", kind)

    def children(self, run: Run) -> list[Run]:
        return self._runs("parent = ?", run.id)

    def run(self, name: str, kind: str = PLAIN) -> Run:
        """The run of that name. `last` is the newest of the kind."""
        found = self._runs("name = ?", name) or (self.runs(kind) if name == "last" else [])
        if not found:
            names = [run.name for run in self._runs("parent IS NULL")]
            raise HeurikaError(f"There is no run '{name}'. {suggestion(name, names)}")
        return found[-1]

    def _runs(self, condition: str, *arguments: object) -> list[Run]:
        rows = self._db.execute(f"SELECT * FROM runs WHERE {condition} ORDER BY id", arguments)
        return [Run._make((*row[:-2], json.loads(row[-2]), json.loads(row[-1]))) for row in rows]

    # Cases and results

    def add_cases(self, run: Run, cases: Iterable[Case]) -> None:
        rows = ((run.id, c.name, c.digest, None if c.seed is None else str(c.seed), c.suffix) for c in cases)
        with self.transaction():
            self._db.executemany("INSERT OR IGNORE INTO cases VALUES (?,?,?,?,?)", rows)

    def cases(self, run: Run) -> list[Case]:
        rows = self._db.execute(
            "SELECT name, digest, seed, suffix FROM cases WHERE run = ? ORDER BY length(name), name",
            (run.id,),
        )
        return [Case(name, digest, seed and int(seed), intern(suffix)) for name, digest, seed, suffix in rows]

    def input_digests(self) -> set[str]:
        return {digest for (digest,) in self._db.execute("SELECT DISTINCT digest FROM cases")}

    def count_cases(self, run: Run) -> int:
        return int(self._db.execute("SELECT count(*) FROM cases WHERE run = ?", (run.id,)).fetchone()[0])

    def add_results(self, finished: Sequence[tuple[Result, Streams | None]]) -> None:
        """A key that is already there keeps its first result."""
        results = (_result_row(result) for result, _ in finished)
        streams = ((*result[:4], *streams) for result, streams in finished if streams)
        with self.transaction():
            self._db.executemany(f"INSERT OR IGNORE INTO results VALUES ({_RESULT_MARKS})", results)
            self._db.executemany("INSERT OR IGNORE INTO streams VALUES (?,?,?,?,?,?)", streams)

    def results(self, run: Run) -> Iterator[Result]:
        """In the order of `cases`, and one at a time: a run may be larger than memory should be."""
        rows = self._db.execute(
            'SELECT * FROM results WHERE run = ? ORDER BY length("case"), "case", repeat, seat', (run.id,)
        )
        return map(_result, rows)

    def scores(self, run: Run) -> Iterator[tuple[str, str, Score | None]]:
        """Case, digest and score: the part of `results` that comparisons need, at a fifth of the cost."""
        rows = self._db.execute(
            'SELECT "case", digest, score FROM results WHERE run = ? ORDER BY length("case"), "case", repeat, seat',
            (run.id,),
        )
        return ((case, digest, _score(score)) for case, digest, score in rows)

    def results_by_field(self, run: Run) -> dict[str, Sequence[Any]]:
        """The part of `results` that a report draws, with a sequence for each field."""
        cursor = self._db.execute(
            """SELECT "case", digest, status, score, wall_s, memory_mb, message, columns FROM results
            WHERE run = ? ORDER BY length("case"), "case", repeat, seat""",
            (run.id,),
        )
        rows = cursor.fetchall()
        fields = {name: [row[index] for row in rows] for index, (name, *_) in enumerate(cursor.description)}
        columns = json.loads(f"[{','.join(text or '{}' for text in fields['columns'])}]")
        return {**fields, "score": list(map(_score, fields["score"])), "columns": columns}

    def has_repeats(self, run: Run) -> bool:
        query = 'SELECT count(*) > count(DISTINCT "case") FROM results WHERE run = ?'
        return bool(self._db.execute(query, (run.id,)).fetchone()[0])

    def slowest(self, run: Run) -> float:
        return (
            self._db.execute("SELECT max(wall_s) FROM results WHERE run = ?", (run.id,)).fetchone()[0] or 0.0
        )

    def streams(self, result: Result) -> Streams | None:
        """None if they were pruned or never kept."""
        row = self._db.execute(
            'SELECT output, stderr FROM streams WHERE (run, "case", repeat, seat) = (?,?,?,?)', result[:4]
        ).fetchone()
        return Streams(*row) if row else None

    def seats_streams(self, run: Run, case: str, repeat: int) -> list[Streams]:
        rows = self._db.execute(
            'SELECT output, stderr FROM streams WHERE (run, "case", repeat) = (?,?,?) ORDER BY seat',
            (run.id, case, repeat),
        )
        return [Streams(*row) for row in rows]

    def best_scores(self, contest: str, objective: Objective) -> dict[str, float]:
        """By digest, over runs of every kind but arenas, whose scores are on another scale."""
        return dict(
            self._db.execute(
                f"""SELECT digest, {"max" if objective == "max" else "min"}(CAST(score AS REAL)) FROM results
                WHERE score IS NOT NULL AND run IN (SELECT id FROM runs WHERE contest = ? AND kind != ?)
                GROUP BY digest""",
                (contest, ARENA),
            )
        )

    # Records and measures

    def put_record(self, run: Run, kind: str, body: Any, *, version: int, position: int = 0) -> None:
        row = (run.id, kind, position, version, json.dumps(body))
        with self.transaction():
            self._db.execute("INSERT OR REPLACE INTO records VALUES (?,?,?,?,?)", row)

    def records(self, run: Run, kind: str, *, version: int) -> list[Any]:
        """In order of position. `version` is the newest that the caller can read."""
        rows = self._db.execute(
            "SELECT version, body FROM records WHERE run = ? AND kind = ? ORDER BY position", (run.id, kind)
        ).fetchall()
        if any(stored > version for stored, _ in rows):
            raise HeurikaError(f"Run '{run.name}' was written by a newer heurika. Upgrade heurika.")
        return [json.loads(body) for _, body in rows]

    def put_measures(self, measurer: str, features: Mapping[str, Mapping[str, Value]]) -> None:
        rows = ((measurer, digest, json.dumps(values)) for digest, values in features.items())
        with self.transaction():
            self._db.executemany("INSERT OR REPLACE INTO measures VALUES (?,?,?)", rows)

    def measures(self, measurer: str) -> dict[str, dict[str, Value]]:
        rows = self._db.execute("SELECT digest, features FROM measures WHERE measurer = ?", (measurer,))
        return {digest: json.loads(features) for digest, features in rows}

    # Making room

    def drop_streams(self, runs: Iterable[Run]) -> int:
        """Returns how many cases lost theirs. Scores, inputs and programs stay."""
        return self._delete("DELETE FROM streams WHERE run = ?", runs)

    def drop_runs(self, runs: Iterable[Run]) -> int:
        return self._delete("DELETE FROM runs WHERE id = ?", runs)

    def _delete(self, statement: str, runs: Iterable[Run]) -> int:
        with self.transaction():
            count = self._db.executemany(statement, [(run.id,) for run in runs]).rowcount
        with self._explained():
            self._db.executescript("PRAGMA incremental_vacuum; PRAGMA wal_checkpoint(TRUNCATE)")
        return count


_RESULT_MARKS = ",".join("?" * len(Result._fields))


def _result_row(result: Result) -> tuple[object, ...]:
    score = result.score
    stored = str(score) if isinstance(score, int) and score.bit_length() > 63 else score
    params, columns = (json.dumps(values) if values else "" for values in (result.params, result.columns))
    return (*result[:6], params, result.status, stored, *result[9:13], columns, *result[14:])


def _result(row: Any) -> Result:
    run, case, repeat, seat, digest, solver, params, status, score, *measured, columns, retried, machine = row
    key = (run, case, repeat, seat, digest, intern(solver), _values(params), intern(status), _score(score))
    return Result._make((*key, *measured, _values(columns), bool(retried), intern(machine)))


def _score(stored: str | Score | None) -> Score | None:
    return int(stored) if isinstance(stored, str) else stored


@lru_cache(256)
def _values(text: str) -> Any:
    return json.loads(text or "{}")
