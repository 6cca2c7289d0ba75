-- What a function can learn of its transaction's snapshot.

CREATE OR REPLACE FUNCTION purse.keeps_one_snapshot() RETURNS boolean
LANGUAGE sql STABLE RETURN current_setting('transaction_isolation') IN ('repeatable read', 'serializable');
COMMENT ON FUNCTION purse.keeps_one_snapshot IS 'Internal: whether the transaction is above READ COMMITTED.';

CREATE OR REPLACE FUNCTION purse.snapshot_is_behind() RETURNS boolean
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  seen constant pg_snapshot := pg_current_snapshot();
  newer bigint := pg_snapshot_xmax(seen)::text::bigint;
BEGIN
  IF NOT purse.keeps_one_snapshot() THEN
    RETURN false;
  ELSIF EXISTS (SELECT FROM pg_snapshot_xip(seen) running WHERE pg_xact_status(running) = 'committed') THEN
    RETURN true;
  END IF;
  WHILE pg_xact_status(newer::text::xid8) <> 'committed' LOOP
    newer := newer + 1;
  END LOOP;
  RETURN true;
EXCEPTION WHEN invalid_parameter_value THEN
  RETURN false;  -- the loop has come to an id that is not yet given out
END $$;
COMMENT ON FUNCTION purse.snapshot_is_behind IS
  'Internal: whether any transaction has committed that this one, above READ COMMITTED, will never see.';
