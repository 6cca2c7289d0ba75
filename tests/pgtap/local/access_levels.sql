-- purse.grant_access: each level can do its work and nothing more.
\ir ../lib/begin.sql

CREATE ROLE stranger;
CREATE ROLE "The App";
CREATE ROLE watcher;
CREATE ROLE boss;
CALL given($$
  SELECT purse.grant_access('The App', 'app'), purse.grant_access('The App', 'app'),
         purse.grant_access('watcher', 'monitor'), purse.grant_access('boss', 'admin');
  SELECT credit_wallet(1, 100, 'start'), purse.subscribe('mail')$$);

-- The roles that are not denied the statement. Whatever it does is undone.
CREATE FUNCTION test.who_may(statement text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
  who text;
  allowed text[] := '{}';
BEGIN
  FOREACH who IN ARRAY ARRAY['stranger', 'The App', 'watcher', 'boss'] LOOP
    BEGIN
      EXECUTE format('SET LOCAL ROLE %I', who);
      EXECUTE statement;
      RAISE SQLSTATE 'TEST0';
    EXCEPTION
      WHEN insufficient_privilege THEN NULL;
      -- acquire_lease and pin_lease get as far as their own complaints.
      WHEN SQLSTATE 'TEST0' OR SQLSTATE '25001' OR SQLSTATE 'PU013' THEN allowed := allowed || who;
    END;
  END LOOP;
  RETURN array_to_string(allowed, ', ');
END $$;

SELECT is(who_may('SELECT * FROM ' || what), 'The App, boss', 'app and admin: ' || what) FROM unnest(ARRAY[
  $$place_order(1, 1, 'k', 'h')$$, $$place_orders(ARRAY[1], '{1}', '{k}', '{h}')$$, $$credit_wallet(1, 1, 'k')$$,
  $$refund_order(1, 1, 'k')$$, $$hold_order(1, 1, 'k', 'h')$$, $$capture_order(1, 1, 'k')$$, $$void_order(1, 1, 'k')$$,
  $$transfer_funds(1, 2, 1, 'k')$$, 'get_wallet(1)', 'lock_wallet(1)', 'purse.open_wallet(2)',
  $$purse.require_ok(credit_wallet(1, 1, 'k'))$$, $$purse.body_hash('{}')$$, 'purse.balance_at(1, now())',
  $$purse.acquire_lease('{a}')$$, $$purse.renew_lease(1, '1 s')$$, 'purse.release_lease(1)', 'purse.pin_lease(1)',
  $$purse.subscribe('new')$$, $$purse.unsubscribe('mail')$$, $$purse.poll_events('mail')$$,
  $$purse.ack_events('mail', '{1}')$$,
  'purse.wallets', 'purse.orders', 'purse.journal', 'purse.credits', 'purse.requests']) AS what;

SELECT is(who_may('SELECT * FROM ' || what), 'watcher, boss', 'monitor and admin: ' || what) FROM unnest(ARRAY[
  'purse.contention', 'purse.stats', 'purse.leases', 'purse.consumers', 'purse.reconcile()',
  $$purse.settlement('2020-01-01', '2020-01-01')$$]) AS what;

SELECT is(who_may('SELECT * FROM ' || what), 'boss', 'admin alone: ' || what) FROM unnest(ARRAY[
  'purse.freeze_wallet(1)', 'purse.unfreeze_wallet(1)', $$purse.adjust_wallet(1, 1, 'k', 'why')$$, 'purse.redact(1)',
  'purse.reset_stats()', 'purse.cutover_script()', $$purse.grant_access('stranger', 'app')$$]) AS what;

SELECT is(who_may('SELECT purse.version()'), 'stranger, The App, watcher, boss', 'everyone: purse.version()');
SELECT is(purse.version(), default_version, 'which is that of the control file')
FROM pg_available_extensions WHERE name = 'pg_purse';
SELECT set_eq($$SELECT identity || ' ' || privilege_type FROM purse.own_objects(), aclexplode(acl) WHERE grantee = 0$$,
              ARRAY['purse USAGE', 'purse.version() EXECUTE'], 'PUBLIC has no other privilege');
SELECT is_empty($$
  SELECT c.oid::regclass FROM pg_class c
  WHERE c.relnamespace = 'purse'::regnamespace
    AND CASE WHEN c.relkind = 'S' THEN has_sequence_privilege('boss', c.oid, 'USAGE, UPDATE')
             WHEN c.relkind IN ('r', 'v')
             THEN has_table_privilege('boss', c.oid, 'INSERT, UPDATE, DELETE, TRUNCATE, TRIGGER, REFERENCES') END$$,
  'not even admin writes a table, a view or a sequence');
SELECT is_empty($$
  SELECT identity FROM purse.own_objects()
  WHERE CASE kind
    WHEN 'ROUTINE' THEN obj_description(identity::regprocedure, 'pg_proc') NOT LIKE 'Internal%'
                        AND NOT has_function_privilege('boss', identity, 'EXECUTE')
    WHEN 'TABLE' THEN obj_description(identity::regclass, 'pg_class') NOT LIKE 'Internal%'
                      AND NOT has_table_privilege('boss', identity, 'SELECT') END$$,
  'admin reaches everything that is not marked internal');

SELECT refuses(call, argument, call || ' is refused by name') FROM (VALUES
  ($$purse.grant_access('stranger', 'root')$$, 'level'),
  ($$purse.grant_access('stranger', NULL)$$, 'level'),
  ($$purse.grant_access(NULL, 'app')$$, 'role'),
  ($$purse.grant_access('public', 'app')$$, 'role'),
  ($$purse.grant_access('stranger, watcher', 'app')$$, 'role')) AS bad (call, argument);

\ir ../lib/finish.sql
