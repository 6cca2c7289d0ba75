-- The periodic job. No balance depends on it: it brings the journal and the outbox up to date for wallets that
-- nobody calls, and clears away leases that were never released.

CREATE OR REPLACE FUNCTION purse.lapsed_leases() RETURNS SETOF bigint
LANGUAGE sql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
  SELECT DISTINCT token FROM purse.lease WHERE expires_at <= clock_timestamp()
$$;
COMMENT ON FUNCTION purse.lapsed_leases IS 'Internal: the tokens of expired leases that still have rows.';

-- A procedure that commits can be neither SECURITY DEFINER nor have a search_path of its own. So this one qualifies
-- every name and operator, and leaves all work to functions that can. It may call only those that 0.1.0 had, as the
-- roles from then have no grant on any other.
CREATE OR REPLACE PROCEDURE purse.maintain()
LANGUAGE plpgsql AS $$
DECLARE
  most_waits constant pg_catalog.int4 := 50;
  -- Each wallet has a subtransaction, and over 64 in one transaction slow the whole server.
  most_wallets constant pg_catalog.int4 := 60;
  wallets pg_catalog.int4 := 0;
  own_refusal pg_catalog.text;
  due pg_catalog.record;
  commit_at pg_catalog.timestamptz := '-infinity'::pg_catalog.timestamptz;
  later_users pg_catalog.text[];
  later_assets pg_catalog.text[];
  booked pg_catalog.bool;
  left_users pg_catalog.text[] := '{}'::pg_catalog.text[];
  failures pg_catalog.text[] := '{}'::pg_catalog.text[];
  token pg_catalog.int8;
BEGIN
  -- A COMMIT fails wherever its error could be caught. But where it could never work, it fails in the words that it
  -- has under EXECUTE, whatever the server's language.
  BEGIN
    PERFORM 'PRAGMA: disable:check'; -- for plpgsql_check, to the end of this block
    COMMIT;
  EXCEPTION WHEN invalid_transaction_termination THEN
    own_refusal := SQLERRM;
  END;
  BEGIN
    EXECUTE 'DO ''BEGIN COMMIT; END''';
  EXCEPTION WHEN invalid_transaction_termination OR insufficient_privilege THEN
    IF own_refusal OPERATOR(pg_catalog.=) SQLERRM THEN
      RAISE active_sql_transaction USING MESSAGE = 'purse.maintain cannot run inside a transaction block',
        HINT = 'It commits as it goes. Send the CALL on its own, with autocommit, and not from a function.';
    END IF;
  END;

  -- Many wallets share a transaction, which is short and waits for none.
  FOR due IN SELECT w.user_id, w.asset FROM purse.due_wallets() w LOOP
    IF pg_catalog.clock_timestamp() OPERATOR(pg_catalog.>) commit_at OR wallets OPERATOR(pg_catalog.=) most_wallets THEN
      COMMIT;
      SET TRANSACTION ISOLATION LEVEL READ COMMITTED;
      SET LOCAL purse.lock_wait = '0';
      commit_at := pg_catalog.clock_timestamp() OPERATOR(pg_catalog.+) '10 ms'::pg_catalog.interval;
      wallets := 0;
    END IF;
    wallets := wallets OPERATOR(pg_catalog.+) 1;
    BEGIN
      booked := purse.book_expiries(due.user_id, due.asset);
    EXCEPTION WHEN OTHERS THEN
      booked := false;
    END;
    IF booked IS NOT TRUE THEN
      later_users := pg_catalog.array_append(later_users, due.user_id);
      later_assets := pg_catalog.array_append(later_assets, due.asset);
    END IF;
  END LOOP;

  -- Those that were busy, were far behind or failed, one at a time.
  FOR due IN
    SELECT * FROM ROWS FROM (pg_catalog.unnest(later_users), pg_catalog.unnest(later_assets)) AS w (user_id, asset)
  LOOP
    LOOP
      COMMIT;
      SET TRANSACTION ISOLATION LEVEL READ COMMITTED;
      IF pg_catalog.cardinality(left_users) OPERATOR(pg_catalog.<) most_waits THEN
        SET LOCAL purse.lock_wait = '100ms';
      ELSE
        SET LOCAL purse.lock_wait = '0';
      END IF;
      BEGIN
        booked := purse.book_expiries(due.user_id, due.asset);
        IF NOT booked THEN
          left_users := pg_catalog.array_append(left_users, due.user_id);
        END IF;
        EXIT WHEN booked IS NOT NULL;
      EXCEPTION
        -- These are the trouble of the server or the session, and not of one wallet.
        WHEN read_only_sql_transaction OR object_not_in_prerequisite_state OR insufficient_privilege
             OR insufficient_resources THEN
          RAISE;
        WHEN OTHERS THEN
          failures := pg_catalog.array_append(failures, pg_catalog.format('User %s, asset %s: error %s, %s.',
            pg_catalog.to_json(due.user_id), pg_catalog.to_json(due.asset), SQLSTATE, pg_catalog.to_json(SQLERRM)));
          EXIT;
      END;
    END LOOP;
  END LOOP;
  COMMIT;
  IF pg_catalog.cardinality(left_users) OPERATOR(pg_catalog.>) 0 THEN
    RAISE WARNING 'purse.maintain left busy wallets unbooked: %', pg_catalog.cardinality(left_users) USING
      DETAIL = pg_catalog.format('Their users include %s.', pg_catalog.to_json(left_users[1:5])),
      HINT = 'Their next calls, or the next run, will book what is due.';
  END IF;
  IF pg_catalog.cardinality(failures) OPERATOR(pg_catalog.>) 0 THEN
    RAISE WARNING 'purse.maintain could not book wallets: %', pg_catalog.cardinality(failures) USING
      DETAIL = pg_catalog.array_to_string(failures[1 : 5], ' '),
      HINT = 'Their own calls may fail in the same way. See what purse.reconcile() says of them.';
  END IF;

  FOR token IN SELECT purse.lapsed_leases() LOOP
    PERFORM purse.forget_lease(token);
    COMMIT;
  END LOOP;
END $$;
COMMENT ON PROCEDURE purse.maintain IS
  'Books due expiries, starts and lapsed holds, and deletes lapsed leases. CALL it outside a transaction block.';
