-- What sql/api/outbox.sql asks of an edition.

CREATE OR REPLACE FUNCTION purse.await_durable(writers xid[]) RETURNS void
LANGUAGE sql BEGIN ATOMIC END;
COMMENT ON FUNCTION purse.await_durable IS
  'Internal: returns at once. Without the late flush, a commit is seen only when synchronous_commit is satisfied.';

CREATE OR REPLACE FUNCTION purse.await_writers() RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  give_up_at constant timestamptz := clock_timestamp() + nullif(current_setting('lock_timeout')::interval, '0');
  writers text[];
BEGIN
  LOOP
    SELECT array_agg(l.virtualtransaction) INTO writers FROM pg_locks l
    WHERE l.database = (SELECT d.oid FROM pg_database d WHERE d.datname = current_database())
      AND l.relation = 'purse.consumer'::regclass AND l.granted AND l.mode NOT IN ('AccessShareLock', 'SIReadLock')
      AND l.pid IS DISTINCT FROM pg_backend_pid() AND (writers IS NULL OR l.virtualtransaction = ANY (writers));
    EXIT WHEN writers IS NULL;
    IF clock_timestamp() >= give_up_at THEN
      RAISE lock_not_available USING MESSAGE = 'canceling statement due to lock timeout';
    END IF;
    PERFORM pg_sleep(0.02);
  END LOOP;
END $$;
COMMENT ON FUNCTION purse.await_writers IS
  'Internal: waits for the transactions that have read the list of consumers, without holding up new ones.';
