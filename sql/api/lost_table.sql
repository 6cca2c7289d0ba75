-- A restore that carries on after an error can leave one table empty beside the others. With no journal, every spent
-- key would charge again.

CREATE OR REPLACE FUNCTION purse.lost_table() RETURNS text
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  -- Shards have no snapshot in common, so the first credit can commit between two looks. Hence the third.
  IF NOT EXISTS (SELECT 1 FROM purse.entry) THEN
    IF EXISTS (SELECT 1 FROM purse.wallet w LEFT JOIN purse.pruned_total p USING (user_id, asset)
               WHERE w.version > coalesce(p.entries, 0)) THEN
      RETURN CASE WHEN NOT EXISTS (SELECT 1 FROM purse.entry) THEN 'purse.entry' END;
    END IF;
  ELSIF NOT EXISTS (SELECT 1 FROM purse.wallet) THEN
    IF EXISTS (SELECT 1 FROM purse.entry e WHERE e.kind IS NOT NULL) THEN
      RETURN CASE WHEN NOT EXISTS (SELECT 1 FROM purse.wallet) THEN 'purse.wallet' END;
    END IF;
  END IF;
  RETURN NULL;
EXCEPTION WHEN connection_failure THEN
  -- A Citus worker is down, which must not stop the users of the others.
  RETURN NULL;
END $$;
COMMENT ON FUNCTION purse.lost_table IS
  'Internal: purse.entry or purse.wallet, if it is empty although the other shows that it had rows. Otherwise NULL.';
