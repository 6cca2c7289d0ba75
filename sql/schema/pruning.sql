-- What purse.prune leaves in place of the entries that it deletes. All of these are empty until it first runs.

CREATE TABLE purse.pruning (
  cut timestamptz NOT NULL,
  deleting boolean NOT NULL DEFAULT false,
  last_ids bigint[] NOT NULL DEFAULT '{}',
  damaged_ids bigint[] NOT NULL DEFAULT '{}',
  only_row boolean PRIMARY KEY DEFAULT true CONSTRAINT pruning_has_one_row CHECK (only_row)
);

CREATE TABLE purse.pruned_total (
  entries bigint NOT NULL,
  last_version bigint NOT NULL,
  delta numeric NOT NULL,
  weight numeric NOT NULL,
  user_id text COLLATE "C" NOT NULL,
  asset text COLLATE "C" NOT NULL,
  PRIMARY KEY (user_id, asset)
) WITH (fillfactor = 70);

CREATE TABLE purse.pruned_key (
  hash uuid PRIMARY KEY
);

-- A hash index takes the same few bytes whatever the length of the user's id.
CREATE TABLE purse.pruned_user_key (
  hash uuid NOT NULL,
  user_id text COLLATE "C" NOT NULL
);
CREATE INDEX pruned_user_key_hash ON purse.pruned_user_key USING hash (hash);
ALTER TABLE purse.pruned_user_key REPLICA IDENTITY FULL;
