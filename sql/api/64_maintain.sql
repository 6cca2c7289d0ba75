-- The periodic job. No balance depends on it: it brings the journal and the outbox up to date for wallets that
-- nobody calls, and clears away leases that were never released.

CREATE OR REPLACE FUNCTION purse.due_wallets() RETURNS TABLE (user_id text, asset text)
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  moment constant timestamptz := clock_timestamp();
BEGIN
  RETURN QUERY
  SELECT w.user_id, w.asset FROM purse.wallet w WHERE w.credit_expires_at <= moment
  UNION
  SELECT o.user_id, o.asset FROM purse.order_state o WHERE o.state = 'held' AND o.expires_at <= moment;
END $$;
COMMENT ON FUNCTION purse.due_wallets IS 'Internal: the wallets that have an expiry to book.';

CREATE OR REPLACE FUNCTION purse.lapsed_leases() RETURNS SETOF bigint
LANGUAGE sql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
  SELECT DISTINCT token FROM purse.lease WHERE expires_at <= clock_timestamp()
$$;
COMMENT ON FUNCTION purse.lapsed_leases IS 'Internal: the tokens of expired leases that still have rows.';

-- A procedure that commits can be neither SECURITY DEFINER nor have a search_path of its own. So this one uses no
-- operator and no unqualified name, and leaves all work to functions that can.
CREATE OR REPLACE PROCEDURE purse.maintain()
LANGUAGE plpgsql AS $$
DECLARE
  due pg_catalog.record;
  token pg_catalog.int8;
BEGIN
  FOR due IN SELECT w.user_id, w.asset FROM purse.due_wallets() w LOOP
    COMMIT;
    SET TRANSACTION ISOLATION LEVEL READ COMMITTED;
    -- A wallet that stays busy is left to its next call or to the next run.
    SET LOCAL purse.lock_wait = '100ms';
    PERFORM purse.book_expiries(due.user_id, due.asset);
  END LOOP;
  COMMIT;

  FOR token IN SELECT purse.lapsed_leases() LOOP
    PERFORM purse.forget_lease(token);
    COMMIT;
  END LOOP;
END $$;
COMMENT ON PROCEDURE purse.maintain IS
  'Books due expiries, one wallet per transaction, and deletes lapsed leases. CALL it outside a transaction block.';
