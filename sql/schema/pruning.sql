-- What purse.prune leaves in place of the entries that it deletes. All of these are empty until it first runs.

CREATE TABLE purse.pruning (
  cut timestamptz NOT NULL,
  deleting boolean NOT NULL DEFAULT false,
  last_ids bigint[] NOT NULL DEFAULT '{}',
  damaged_ids bigint[] NOT NULL DEFAULT '{}',
  only_row boolean PRIMARY KEY DEFAULT true CONSTRAINT pruning_has_one_row CHECK (only_row)
);
COMMENT ON TABLE purse.pruning IS 'Internal: one row once purse.prune has begun. It commits before any entry goes.';
COMMENT ON COLUMN purse.pruning.cut IS 'Entries dated before this may be missing. All later ones are there.';
COMMENT ON COLUMN purse.pruning.deleting IS
  'Lets a DELETE past the journal''s guard. A step of purse.prune sets and clears it, so no other transaction sees it set.';
COMMENT ON COLUMN purse.pruning.last_ids IS
  'The highest pruned id in each range of 2^48, so that a sequence that is set from the rows gives out none again.';
COMMENT ON COLUMN purse.pruning.damaged_ids IS
  'The credits, transfers and payments that disagreed with their entries when the last prune began. It left those entries.';
COMMENT ON COLUMN purse.pruning.only_row IS 'Always true.';

CREATE TABLE purse.pruned_total (
  entries bigint NOT NULL,
  last_version bigint NOT NULL,
  delta numeric NOT NULL,
  weight numeric NOT NULL,
  user_id text COLLATE "C" NOT NULL,
  asset text COLLATE "C" NOT NULL,
  PRIMARY KEY (user_id, asset)
) WITH (fillfactor = 70);
COMMENT ON TABLE purse.pruned_total IS
  'Internal: what a wallet''s pruned movements add up to. purse.reconcile counts it in with those that are left.';
COMMENT ON COLUMN purse.pruned_total.entries IS 'How many there were.';
COMMENT ON COLUMN purse.pruned_total.last_version IS 'The highest of their versions. Lower ones may still be there.';
COMMENT ON COLUMN purse.pruned_total.delta IS 'The sum of their deltas.';
COMMENT ON COLUMN purse.pruned_total.weight IS 'The sum of their balance + delta * version, which checks running balances.';
COMMENT ON COLUMN purse.pruned_total.user_id IS 'The wallet''s owner.';
COMMENT ON COLUMN purse.pruned_total.asset IS 'The wallet''s asset.';

CREATE TABLE purse.pruned_key (
  hash uuid PRIMARY KEY
);
COMMENT ON TABLE purse.pruned_key IS 'Internal: the keys of pruned entries.';
COMMENT ON COLUMN purse.pruned_key.hash IS 'purse.key_hash of the key.';

-- A hash index takes the same few bytes whatever the length of the user's id.
CREATE TABLE purse.pruned_user_key (
  hash uuid NOT NULL,
  user_id text COLLATE "C" NOT NULL
);
CREATE INDEX pruned_user_key_hash ON purse.pruned_user_key USING hash (hash);
ALTER TABLE purse.pruned_user_key REPLICA IDENTITY FULL;
COMMENT ON TABLE purse.pruned_user_key IS 'Internal: takes the place of purse.pruned_key where keys are per user.';
COMMENT ON COLUMN purse.pruned_user_key.hash IS 'purse.user_key_hash of the key.';
COMMENT ON COLUMN purse.pruned_user_key.user_id IS 'The user who spent the key.';
