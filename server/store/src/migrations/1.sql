-- Times are microseconds since 1970, UTC. Lists and maps are JSON.

-- Source is the truth about a test. This is what was last seen of it, so that its history can follow it.
CREATE TABLE tests (
    row           INTEGER PRIMARY KEY,
    file          TEXT NOT NULL,
    suite         TEXT NOT NULL,
    name          TEXT NOT NULL,
    test_id       TEXT,
    language      TEXT NOT NULL,
    framework     TEXT NOT NULL,
    test_type     TEXT NOT NULL,
    requirements  TEXT NOT NULL,
    score         REAL NOT NULL,
    code_hash     INTEGER NOT NULL,
    -- `file` is a bare file name, which is all that Universal Test Framework 1.0.3 kept.
    is_legacy     INTEGER NOT NULL DEFAULT 0,
    created_at    INTEGER NOT NULL,
    updated_at    INTEGER NOT NULL,
    retired_at    INTEGER
) STRICT;

-- The sections and code of a test as last registered. Apart from `tests`, which every operation reads whole.
CREATE TABLE contents (
    test          INTEGER PRIMARY KEY REFERENCES tests,
    content       TEXT NOT NULL
) STRICT;

CREATE TABLE runs (
    run           INTEGER PRIMARY KEY,
    recorded_at   INTEGER NOT NULL
) STRICT;

-- The reports that were imported, so that none is imported twice.
CREATE TABLE run_sources (
    digest        TEXT PRIMARY KEY,
    run           INTEGER NOT NULL REFERENCES runs,
    name          TEXT NOT NULL
) STRICT, WITHOUT ROWID;

-- The runs that can be looked into. Old ones are pruned, with their results.
CREATE TABLE named_runs (
    run           INTEGER PRIMARY KEY REFERENCES runs,
    name          TEXT NOT NULL UNIQUE,
    is_shard      INTEGER NOT NULL
) STRICT;

-- What is kept of such a run: its summary, its cases, its coverage.
CREATE TABLE run_parts (
    run           INTEGER NOT NULL REFERENCES named_runs,
    part          TEXT NOT NULL,
    content       TEXT NOT NULL,
    PRIMARY KEY (run, part)
) STRICT;

-- Every case of every run. `test` is null for one that matched no declaration.
CREATE TABLE results (
    run           INTEGER NOT NULL REFERENCES runs,
    test          INTEGER REFERENCES tests,
    classname     TEXT NOT NULL,
    name          TEXT NOT NULL,
    outcome       TEXT NOT NULL,
    flaky         INTEGER NOT NULL,
    seconds       REAL,
    message       TEXT
) STRICT;
CREATE INDEX results_by_run ON results (run, test);

-- Where each test stands after all its results, so that reading it does not grow with the history.
CREATE TABLE standings (
    test          INTEGER PRIMARY KEY REFERENCES tests,
    standing      TEXT NOT NULL
) STRICT;

-- The latest verdict of `utf prove` on each test, with the code that it holds for.
CREATE TABLE proofs (
    file          TEXT NOT NULL,
    suite         TEXT NOT NULL,
    name          TEXT NOT NULL,
    proof         TEXT NOT NULL,
    PRIMARY KEY (file, suite, name)
) STRICT;

-- Each requirement's text as it was when tests were last registered or results imported.
CREATE TABLE requirements (
    id            TEXT PRIMARY KEY,
    text_hash     INTEGER NOT NULL
) STRICT, WITHOUT ROWID;

-- The mutants of each source file from the latest `utf mutate` of it, with the text that they were made of.
CREATE TABLE mutations (
    file          TEXT PRIMARY KEY,
    text_hash     INTEGER NOT NULL,
    mutants       TEXT NOT NULL
) STRICT;

CREATE TABLE snapshots (
    taken_at      INTEGER NOT NULL,
    -- It was taken for a report.
    is_report     INTEGER NOT NULL,
    total         INTEGER NOT NULL,
    -- Null in the reports of 1.0.3, which did not join results to tests.
    passing       INTEGER,
    contract_score REAL,
    sections      TEXT NOT NULL
) STRICT;
CREATE INDEX snapshots_by_time ON snapshots (taken_at);

-- The latest result of each probe of a live service, with its secrets hidden.
CREATE TABLE probes (
    name          TEXT NOT NULL,
    requirement   TEXT NOT NULL,
    record        TEXT NOT NULL,
    PRIMARY KEY (name, requirement)
) STRICT;
