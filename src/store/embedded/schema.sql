CREATE TABLE problems (
  id           INTEGER PRIMARY KEY,
  digest       TEXT NOT NULL UNIQUE,
  recipe       TEXT NOT NULL,
  shape        TEXT NOT NULL,
  backend      TEXT NOT NULL,
  device       TEXT NOT NULL,
  architecture TEXT NOT NULL,
  driver       TEXT NOT NULL,
  compiler     TEXT NOT NULL,
  cache        TEXT NOT NULL,
  verified     INTEGER NOT NULL,
  outputs      TEXT NOT NULL DEFAULT '[]',
  winner       INTEGER,
  search       TEXT NOT NULL DEFAULT '',
  search_start INTEGER NOT NULL DEFAULT 0,
  last_run     INTEGER NOT NULL DEFAULT 0
);

CREATE TABLE trials (
  id               INTEGER PRIMARY KEY,
  problem          INTEGER NOT NULL REFERENCES problems,
  kernel           TEXT NOT NULL,
  parameters       TEXT NOT NULL,
  digest           TEXT NOT NULL,
  outcome          TEXT NOT NULL,
  message          TEXT NOT NULL,
  observed         TEXT NOT NULL,
  time_ms          REAL,
  samples_ms       TEXT NOT NULL,
  prepare_ms       REAL,
  registers        INTEGER,
  shared_bytes     INTEGER,
  throttled        INTEGER NOT NULL,
  shared_device    INTEGER NOT NULL,
  compile_log      TEXT NOT NULL,
  compile_ms       REAL NOT NULL,
  measure_ms       REAL NOT NULL,
  final_number     INTEGER NOT NULL DEFAULT 0,
  final_samples_ms TEXT NOT NULL DEFAULT '[]',
  outdated         INTEGER NOT NULL DEFAULT 0,
  finished_at      TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%fZ'))
);

CREATE INDEX trials_by_problem ON trials (problem);
