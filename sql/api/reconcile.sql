-- purse.reconcile. Its checks, in the check_ files, are STABLE, so all read the caller's one snapshot, in which
-- every call has either happened or not. They compare what is booked with what is booked, so the clock plays no part.
--
-- None sorts purse.entry. Each first picks out the rows that are wrong, joining on user_id so that this can run shard
-- by shard, and only then spells out what is wrong with them. With statistics from when the books were small, the
-- planner would compare each row of one table with all of another.

CREATE OR REPLACE FUNCTION purse.reconcile()
RETURNS TABLE (user_id text, asset text, problem text, expected numeric, actual numeric)
LANGUAGE plpgsql STABLE SECURITY DEFINER
SET search_path = pg_catalog, pg_temp SET work_mem = '64MB' SET jit = off SET enable_nestloop = off AS $$
DECLARE
  suspects text[];
BEGIN
  RETURN QUERY SELECT * FROM purse.check_journal();
  RETURN QUERY SELECT * FROM purse.check_holds();
  RETURN QUERY SELECT * FROM purse.check_credits();
  RETURN QUERY SELECT * FROM purse.check_pending();
  RETURN QUERY SELECT * FROM purse.check_debt();
  RETURN QUERY SELECT * FROM purse.check_debt_owners();
  RETURN QUERY SELECT * FROM purse.check_allowances();
  RETURN QUERY SELECT * FROM purse.check_limits();
  RETURN QUERY SELECT * FROM purse.check_grants();
  RETURN QUERY SELECT * FROM purse.check_revocations();
  RETURN QUERY SELECT * FROM purse.check_orders();
  RETURN QUERY SELECT * FROM purse.check_payees();

  -- Shards have no snapshot in common, so there a transfer or payment can be caught between its commits. Report
  -- only those that are still lopsided at a second look.
  suspects := ARRAY(SELECT t.problem FROM purse.check_transfers() t
                    UNION ALL SELECT p.problem FROM purse.check_payments() p);
  IF cardinality(suspects) > 0 THEN
    PERFORM pg_sleep(0.25);
    RETURN QUERY SELECT * FROM purse.check_transfers() t WHERE t.problem IN (SELECT unnest(suspects));
    RETURN QUERY SELECT * FROM purse.check_payments() p WHERE p.problem IN (SELECT unnest(suspects));
  END IF;
END $$;
COMMENT ON FUNCTION purse.reconcile IS
  'One row per broken invariant; none if the books are sound. It reads every entry and blocks no verb.';
