-- BYTES is BLOB or BYTEA. A flag is 0 or 1, and a time is in milliseconds since 1970.

-- A game's row is the lock on its records and deployments.
CREATE TABLE kumpu_games (
  game BYTES PRIMARY KEY,
  revision BIGINT NOT NULL, -- the last that was given to a record
  used BIGINT NOT NULL      -- of its quota
);

CREATE TABLE kumpu_records (
  game BYTES NOT NULL,
  key BYTES NOT NULL,
  owner BYTES NOT NULL, -- a player's key, or empty for the game's own
  name BYTES NOT NULL,  -- the player's, when they last wrote here
  value BYTES NOT NULL, -- JSON
  ranked BIGINT NOT NULL,
  score DOUBLE PRECISION NOT NULL,
  revision BIGINT NOT NULL,
  PRIMARY KEY (game, key, owner)
);
-- It serves leaderboards in both directions.
CREATE INDEX kumpu_scores ON kumpu_records (game, key, score, revision) WHERE ranked = 1;

-- Each process's last commit, by which it learns the fate of one whose answer was lost.
CREATE TABLE kumpu_receipts (
  writer BIGINT PRIMARY KEY,
  batch BIGINT NOT NULL,
  at BIGINT NOT NULL
);

CREATE TABLE kumpu_bans (
  key BYTES PRIMARY KEY,
  name BYTES NOT NULL,
  reason BYTES NOT NULL,
  at BIGINT NOT NULL
);

-- One row. The stamps count changes, so that a server need read only what has changed.
CREATE TABLE kumpu_moderation (
  words BYTES, -- JSON
  words_stamp BIGINT NOT NULL,
  bans_stamp BIGINT NOT NULL
);
INSERT INTO kumpu_moderation VALUES (NULL, 0, 0);

CREATE TABLE kumpu_deployments (
  game BYTES NOT NULL,
  id BIGINT NOT NULL,
  version BYTES NOT NULL,
  size BIGINT NOT NULL,
  at BIGINT NOT NULL,
  from_file BIGINT NOT NULL,
  rolled_back BIGINT NOT NULL,
  PRIMARY KEY (game, id)
);

CREATE TABLE kumpu_packs (
  game BYTES NOT NULL,
  version BYTES NOT NULL,
  part BIGINT NOT NULL,
  content BYTES NOT NULL,
  PRIMARY KEY (game, version, part)
);

CREATE TABLE kumpu_servers (
  game BYTES NOT NULL,
  id BYTES NOT NULL,
  entry BYTES NOT NULL, -- JSON
  heard BIGINT NOT NULL,
  PRIMARY KEY (game, id)
);
