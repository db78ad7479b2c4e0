-- Times of day are microseconds since 1970. docs/storage.md describes the JSON columns.

CREATE TABLE devices (
  model TEXT PRIMARY KEY,
  name TEXT NOT NULL,
  driver TEXT NOT NULL,  -- the one seen last
  info TEXT NOT NULL,
  seen INTEGER NOT NULL
);

CREATE TABLE probes (
  host TEXT PRIMARY KEY,
  snapshots TEXT NOT NULL,
  seen INTEGER NOT NULL
);

CREATE TABLE ceilings (
  model TEXT NOT NULL,
  driver TEXT NOT NULL,
  measured TEXT NOT NULL,
  seen INTEGER NOT NULL,
  PRIMARY KEY (model, driver)
);

CREATE TABLE runs (
  id TEXT PRIMARY KEY,  -- random
  host TEXT NOT NULL,
  instance TEXT NOT NULL,
  version TEXT NOT NULL,
  started INTEGER NOT NULL
);

CREATE TABLE questions (
  id TEXT PRIMARY KEY,  -- a hash of the other columns
  model TEXT NOT NULL REFERENCES devices,
  driver TEXT NOT NULL,
  kernel TEXT NOT NULL,
  hash TEXT NOT NULL,
  shape TEXT NOT NULL,
  scenario TEXT NOT NULL CHECK (scenario IN ('resident', 'roundtrip'))
);
CREATE INDEX questions_by_model ON questions (model, kernel);
CREATE INDEX questions_by_kernel ON questions (kernel);

CREATE TABLE trials (
  run TEXT NOT NULL REFERENCES runs,
  sequence INTEGER NOT NULL,
  question TEXT NOT NULL REFERENCES questions,
  config TEXT NOT NULL,
  outcome TEXT NOT NULL
    CHECK (outcome IN ('ok', 'wrong', 'build_failed', 'launch_failed', 'crashed', 'timeout', 'implausible')),
  seconds REAL,
  samples TEXT NOT NULL,
  cause TEXT NOT NULL,
  checked TEXT NOT NULL,
  clock TEXT NOT NULL,
  build_seconds REAL NOT NULL,
  finished INTEGER NOT NULL,
  PRIMARY KEY (run, sequence),
  CHECK (outcome <> 'ok' OR (seconds IS NOT NULL AND seconds > 0 AND checked <> ''))
);
CREATE INDEX trials_by_question ON trials (question);

CREATE TABLE winners (
  question TEXT PRIMARY KEY REFERENCES questions,
  run TEXT NOT NULL,
  sequence INTEGER NOT NULL,
  seconds REAL NOT NULL CHECK (seconds > 0),
  result TEXT NOT NULL,
  finished INTEGER NOT NULL,
  FOREIGN KEY (run, sequence) REFERENCES trials
);

CREATE INDEX winners_by_time ON winners (finished);

-- Triggers, because foreign keys are off in a plain sqlite3 shell.
CREATE TRIGGER new_winner_is_validated BEFORE INSERT ON winners
WHEN NOT EXISTS (SELECT 1 FROM trials WHERE (run, sequence, question, outcome) = (NEW.run, NEW.sequence, NEW.question, 'ok'))
BEGIN SELECT RAISE(ABORT, 'only a validated trial can win'); END;

CREATE TRIGGER changed_winner_is_validated BEFORE UPDATE ON winners
WHEN NOT EXISTS (SELECT 1 FROM trials WHERE (run, sequence, question, outcome) = (NEW.run, NEW.sequence, NEW.question, 'ok'))
BEGIN SELECT RAISE(ABORT, 'only a validated trial can win'); END;

CREATE TRIGGER trials_are_final BEFORE UPDATE ON trials
BEGIN SELECT RAISE(ABORT, 'a finished trial cannot change'); END;
