-- What the extension adds to tests/pgtap/local/leases.sql: its counts, and the guards that need C.
\set ON_ERROR_STOP on
SET client_min_messages = warning;
SELECT * FROM no_plan();
SELECT purse.reset_stats() \gset

SELECT purse.acquire_lease('{a}', ttl => '1 hour') AS heir \gset
SELECT purse.acquire_lease('{a}', '0') \gset
SELECT purse.acquire_lease('{a}', '20 ms') \gset
SELECT results_eq($$SELECT status::text, calls FROM purse.stats WHERE verb = 'acquire_lease' ORDER BY 1$$,
  $$VALUES ('busy', 2::bigint), ('ok', 1)$$, 'acquisitions count as ok and busy');

\set ON_ERROR_STOP off
\set VERBOSITY sqlstate
BEGIN;
SELECT purse.acquire_lease('{in_block}');
ROLLBACK;
\set ON_ERROR_STOP on
SELECT is(:'LAST_ERROR_SQLSTATE'::text, '25001', 'a transaction block is refused');
SELECT throws_ok($$SELECT purse.acquire_lease('{in_savepoint}')$$, '25001', NULL, 'so is a subtransaction');

CREATE FUNCTION pg_temp.in_sql() RETURNS bigint LANGUAGE sql AS $$SELECT purse.acquire_lease('{nested}'); SELECT 1$$;
CREATE PROCEDURE pg_temp.in_loop() LANGUAGE plpgsql AS $$
DECLARE token bigint; BEGIN FOR token IN SELECT purse.acquire_lease('{nested}') LOOP END LOOP; END $$;
\set ON_ERROR_STOP off
DO $$DECLARE token bigint := purse.acquire_lease('{nested}'); BEGIN END$$;
\set in_do :SQLSTATE
SELECT pg_temp.in_sql();
\set in_function :SQLSTATE
CALL pg_temp.in_loop();
\set in_procedure :SQLSTATE
\set ON_ERROR_STOP on
SELECT is(ARRAY[:'in_do', :'in_function', :'in_procedure'], '{25001,25001,25001}',
  'and so are a DO block, a function and a procedure, which could use the token before it commits');
PREPARE take AS SELECT purse.acquire_lease('{prepared}', '0', '1 hour') AS prepared;
EXECUTE take \gset

CREATE TABLE seen (n serial, change text);
CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN INSERT INTO public.seen (change) VALUES (TG_OP || ' ' || coalesce(OLD.name, NEW.name)); RETURN NULL; END $$;
CREATE TRIGGER note AFTER INSERT OR DELETE ON purse.lease FOR EACH ROW EXECUTE FUNCTION note();
SELECT purse.renew_lease(:prepared, '1 microsecond') \gset
SELECT purse.acquire_lease('{prepared}', '1 min', '1 hour') AS watched \gset
SELECT purse.release_lease(:watched) \gset
SELECT is((SELECT string_agg(change, ', ' ORDER BY n) FROM seen),
  'DELETE prepared, INSERT prepared, DELETE prepared, INSERT prepared, DELETE prepared',
  'a trigger sees a renewal, a takeover and a release');
CREATE TRIGGER swallow BEFORE DELETE ON purse.lease FOR EACH ROW EXECUTE FUNCTION note();
SELECT throws_ok(format('SELECT purse.release_lease(%s)', :heir), '09000', NULL,
  'a release that a trigger swallows does not pass for done');

SELECT * FROM finish();
