-- The books' clock, and what a test suite may do to a database that it has marked as its own.

-- STABLE so that it can bound an index scan, though each call reads the clock anew.
CREATE OR REPLACE FUNCTION purse.now() RETURNS timestamptz
LANGUAGE plpgsql STABLE PARALLEL SAFE COST 10 SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  lead interval;
BEGIN
  SELECT s.ahead INTO lead FROM purse.sandbox s;
  RETURN clock_timestamp() + coalesce(lead, '0');
END $$;
COMMENT ON FUNCTION purse.now IS
  'The clock of the books: the server''s, plus what purse.advance_clock has added in a sandbox. Leases do not use it.';

CREATE OR REPLACE FUNCTION purse.in_sandbox() RETURNS boolean
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  PERFORM 1 FROM purse.sandbox;
  RETURN FOUND;
END $$;
COMMENT ON FUNCTION purse.in_sandbox IS 'Internal: whether purse.start_sandbox has marked this database.';

CREATE OR REPLACE FUNCTION purse.require_sandbox(caller text) RETURNS void
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  IF NOT purse.in_sandbox() THEN
    RAISE object_not_in_prerequisite_state USING
      MESSAGE = format('%s works only in a sandbox', caller),
      HINT = 'Call purse.start_sandbox() in a new database that is only for tests.';
  END IF;
END $$;
COMMENT ON FUNCTION purse.require_sandbox IS 'Internal: raises an error in a real database.';

CREATE OR REPLACE FUNCTION purse.require_unused_books() RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  IF EXISTS (SELECT 1 FROM purse.wallet) OR EXISTS (SELECT 1 FROM purse.entry)
     OR EXISTS (SELECT 1 FROM purse.pruned_key) OR EXISTS (SELECT 1 FROM purse.pruned_user_key) THEN
    RAISE object_not_in_prerequisite_state USING
      MESSAGE = 'a sandbox cannot start in a database that has wallets or spent keys',
      HINT = 'Use a new database. To empty one that is a sandbox already, call purse.reset_books().';
  END IF;
END $$;
COMMENT ON FUNCTION purse.require_unused_books IS 'Internal: raises an error if there is any wallet or spent key.';

-- A view reads a shard and the clock together, which Citus refuses if the transaction wrote them over two connections.
CREATE OR REPLACE FUNCTION purse.use_one_connection() RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  IF current_setting('citus.version', true) IS NOT NULL THEN
    SET LOCAL citus.max_adaptive_executor_pool_size = 1;
  END IF;
END $$;
COMMENT ON FUNCTION purse.use_one_connection IS 'Internal: on Citus, keeps the transaction to one connection to each worker.';

CREATE OR REPLACE FUNCTION purse.start_sandbox() RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  PERFORM purse.use_one_connection();
  -- Before the lock too, so that a call by mistake holds up no real order.
  PERFORM purse.require_unused_books();
  LOCK purse.wallet, purse.entry IN SHARE MODE;
  PERFORM purse.require_unused_books();
  IF current_setting('transaction_isolation') IN ('repeatable read', 'serializable')
     AND pg_relation_size('purse.wallet') + pg_relation_size('purse.entry') > 0 THEN
    RAISE object_not_in_prerequisite_state USING
      MESSAGE = 'this database may have wallets or spent keys that the transaction cannot see',
      HINT = 'Call purse.start_sandbox() at READ COMMITTED.';
  END IF;
  INSERT INTO purse.sandbox (ahead) VALUES ('0') ON CONFLICT DO NOTHING;
END $$;
COMMENT ON FUNCTION purse.start_sandbox IS
  'Marks a database without wallets or spent keys as one for tests, for good.';

CREATE OR REPLACE FUNCTION purse.advance_clock(span interval) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  was timestamptz;
  step interval;
BEGIN
  PERFORM purse.require_sandbox('purse.advance_clock');
  PERFORM purse.use_one_connection();
  IF span IS NULL THEN
    RAISE null_value_not_allowed USING MESSAGE = 'span must not be NULL';
  END IF;
  was := purse.now();
  IF was + span < was THEN
    RAISE invalid_parameter_value USING
      MESSAGE = 'span must not be negative', HINT = 'Only purse.reset_books() sets the clock back.';
  ELSIF was + span >= '9000-01-01 UTC' THEN
    RAISE datetime_field_overflow USING MESSAGE = 'span must not take the clock to the year 9000';
  END IF;
  step := was + span - was;
  step := step - date_trunc('day', step) + extract(day FROM step) * interval '24 hours';
  UPDATE purse.sandbox SET ahead = ahead + step;
END $$;
COMMENT ON FUNCTION purse.advance_clock IS
  'In a sandbox, moves purse.now() forward for all sessions, as part of the transaction.';

CREATE OR REPLACE FUNCTION purse.reset_books() RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  PERFORM purse.require_sandbox('purse.reset_books');
  PERFORM purse.use_one_connection();
  -- In the order in which a verb locks them.
  TRUNCATE purse.wallet, purse.entry, purse.order_state, purse.order_ref, purse.later_credit, purse.credit_record,
           purse.debt, purse.allowance, purse.spending_limit, purse.admin_action,
           purse.event, purse.pruning, purse.pruned_total, purse.pruned_key, purse.pruned_user_key;
  UPDATE purse.sandbox SET ahead = '0';
END $$;
COMMENT ON FUNCTION purse.reset_books IS
  'In a sandbox, empties the books and the events, and sets the clock back. Access and subscriptions stay.';
