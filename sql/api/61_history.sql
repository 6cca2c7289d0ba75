-- One user's past: the balance at a given time.

CREATE OR REPLACE FUNCTION purse.balance_at(user_id anycompatible, at timestamptz, asset text DEFAULT 'points')
RETURNS bigint
LANGUAGE plpgsql STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  the_user constant text COLLATE "C" := purse.user_text(user_id);
  the_asset constant text COLLATE "C" := purse.checked_name(coalesce(asset, 'points'), 'asset');
  low bigint := 0;
  high bigint;
  middle bigint;
  probe record;
  booked bigint := 0;
BEGIN
  IF at IS NULL THEN
    RAISE null_value_not_allowed USING MESSAGE = 'at must not be NULL';
  END IF;
  SELECT w.version INTO high FROM purse.wallet w WHERE w.user_id = the_user AND w.asset = the_asset;
  IF NOT FOUND THEN
    RETURN NULL;
  END IF;

  -- A wallet's entries are dated in the order of their versions, so bisecting finds the last one up to that time
  -- without an index on time, which every order would pay for.
  WHILE low < high LOOP
    middle := (low + high + 1) / 2;
    SELECT e.created_at, e.balance INTO STRICT probe
    FROM purse.entry e WHERE e.user_id = the_user AND e.asset = the_asset AND e.version = middle;
    IF probe.created_at <= at THEN
      low := middle;
      booked := probe.balance;
    ELSE
      high := middle - 1;
    END IF;
  END LOOP;

  RETURN booked - (SELECT coalesce(sum(d.amount), 0)::bigint FROM purse.due_expiry d
                   WHERE d.user_id = the_user AND d.asset = the_asset AND d.expired_at <= at);
END $$;
COMMENT ON FUNCTION purse.balance_at IS
  'The balance at a past time: 0 before the first entry, the present one for a time to come, NULL without a wallet.';
