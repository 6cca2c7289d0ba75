-- How far back the journal is whole, and one user's balance at a given time.

CREATE OR REPLACE VIEW purse.whole_journal AS
SELECT coalesce(max(cut), '-infinity') AS since, coalesce(max(damaged_ids), '{}') AS older_ids FROM purse.pruning;

COMMENT ON VIEW purse.whole_journal IS 'Internal: one row, which says how far back no entry has been pruned.';

-- A report calls this after its last read. Shards have no snapshot in common, and a prune may have begun meanwhile.
CREATE OR REPLACE FUNCTION purse.require_unpruned(moment timestamptz, argument text) RETURNS void
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  cut constant timestamptz := (SELECT j.since FROM purse.whole_journal j);
BEGIN
  IF moment < cut THEN
    RAISE object_not_in_prerequisite_state USING
      MESSAGE = format('%s is before the journal''s cut', argument),
      DETAIL = format('Entries dated before %s have been pruned.', cut);
  END IF;
END $$;
COMMENT ON FUNCTION purse.require_unpruned IS 'Internal: raises an error for a time whose entries may have been pruned.';

-- A session keeps its plans, and one made while the journal was small would go on reading all of it.
CREATE OR REPLACE FUNCTION purse.balance_at(user_id anycompatible, at timestamptz, asset text DEFAULT 'points')
RETURNS bigint
LANGUAGE plpgsql STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp
SET enable_seqscan = off SET jit = off AS $$
DECLARE
  the_user constant text COLLATE "C" := purse.user_text(user_id);
  the_asset constant text COLLATE "C" := purse.checked_name(coalesce(asset, 'points'), 'asset');
  until constant timestamptz := least(at, purse.now());
  low bigint := 0;
  high bigint;
  middle bigint;
  booked bigint;
  unbooked bigint;
  probe record;
BEGIN
  IF at IS NULL THEN
    RAISE null_value_not_allowed USING MESSAGE = 'at must not be NULL';
  END IF;
  -- In one statement, so that on a shard too an entry is either booked or due.
  SELECT w.version, w.balance,
         (SELECT coalesce(sum(d.delta), 0)::bigint FROM purse.due_entry d
          WHERE d.user_id = the_user AND d.asset = the_asset AND d.created_at <= until)
  INTO high, booked, unbooked FROM purse.wallet w WHERE w.user_id = the_user AND w.asset = the_asset;

  -- A wallet's entries are dated in the order of their versions, so bisecting finds the first one after that time.
  -- One that was pruned is not after it.
  WHILE low < high LOOP
    middle := (low + high + 1) / 2;
    SELECT e.created_at, e.balance - e.delta AS balance_before INTO probe
    FROM purse.entry e WHERE e.user_id = the_user AND e.asset = the_asset AND e.version = middle;
    IF probe.created_at > at THEN
      high := middle - 1;
      booked := probe.balance_before;
    ELSE
      low := middle;
    END IF;
  END LOOP;

  PERFORM purse.require_unpruned(at, 'at');
  RETURN booked + unbooked;
END $$;
COMMENT ON FUNCTION purse.balance_at IS
  'The balance at a past time: 0 before the first entry, the present one for a time to come, NULL without a wallet.';
