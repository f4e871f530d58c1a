"""The store's tables. A change here raises VERSION and comes with a migration from every released one."""

VERSION = 1

TABLES = (
    """CREATE TABLE runs (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        name TEXT UNIQUE,
        kind TEXT NOT NULL,
        parent INTEGER REFERENCES runs ON DELETE CASCADE,
        contest TEXT NOT NULL,
        created REAL NOT NULL,
        note TEXT NOT NULL,
        "commit" TEXT NOT NULL,
        params TEXT NOT NULL,
        setup TEXT NOT NULL
    )""",
    "CREATE INDEX children ON runs (parent)",
    # What a run was asked to do; to resume is to do those that have no result. Seeds may pass 2**63.
    """CREATE TABLE cases (
        run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
        name TEXT NOT NULL,
        digest TEXT NOT NULL,
        seed TEXT,
        suffix TEXT NOT NULL,
        PRIMARY KEY (run, name)
    ) WITHOUT ROWID""",
    # `score` has no type, so an integer stays exact; one beyond 64 bits is kept as its digits.
    """CREATE TABLE results (
        run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
        "case" TEXT NOT NULL,
        repeat INTEGER NOT NULL,
        seat INTEGER NOT NULL,
        digest TEXT NOT NULL,
        solver TEXT NOT NULL,
        params TEXT NOT NULL,
        status TEXT NOT NULL,
        score,
        wall_s REAL NOT NULL,
        cpu_s REAL NOT NULL,
        memory_mb REAL NOT NULL,
        message TEXT NOT NULL,
        columns TEXT NOT NULL,
        retried INTEGER NOT NULL,
        machine TEXT NOT NULL,
        PRIMARY KEY (run, "case", repeat, seat)
    ) WITHOUT ROWID""",
    """CREATE TABLE streams (
        run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
        "case" TEXT NOT NULL,
        repeat INTEGER NOT NULL,
        seat INTEGER NOT NULL,
        output BLOB NOT NULL,
        stderr BLOB NOT NULL,
        PRIMARY KEY (run, "case", repeat, seat)
    )""",
    """CREATE TABLE records (
        run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
        kind TEXT NOT NULL,
        position INTEGER NOT NULL,
        version INTEGER NOT NULL,
        body TEXT NOT NULL,
        PRIMARY KEY (run, kind, position)
    ) WITHOUT ROWID""",
    # A cache of what a problem's `measure` function said of each input.
    """CREATE TABLE measures (
        measurer TEXT NOT NULL,
        digest TEXT NOT NULL,
        features TEXT NOT NULL,
        PRIMARY KEY (measurer, digest)
    ) WITHOUT ROWID""",
)
