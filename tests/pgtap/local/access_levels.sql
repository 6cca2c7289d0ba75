-- purse.grant_access: each level can do its work and nothing more.
\ir ../lib/begin.sql

CREATE ROLE stranger;
CREATE ROLE "The App";
CREATE ROLE watcher;
CREATE ROLE boss;
CREATE ROLE clerk;
CALL given($$
  SELECT purse.grant_access('The App', 'app'), purse.grant_access('The App', 'app'),
         purse.grant_access('watcher', 'monitor'), purse.grant_access('boss', 'admin'),
         purse.grant_access('clerk', 'reader');
  SELECT credit_wallet(1, 100, 'start'), purse.subscribe('mail')$$);

-- The roles that are not denied the statement. Whatever it does is undone.
CREATE FUNCTION test.who_may(statement text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
  who text;
  allowed text[] := '{}';
BEGIN
  FOREACH who IN ARRAY ARRAY['stranger', 'clerk', 'The App', 'watcher', 'boss'] LOOP
    BEGIN
      EXECUTE format('SET LOCAL ROLE %I', who);
      EXECUTE statement;
      RAISE SQLSTATE 'TEST0';
    EXCEPTION
      WHEN insufficient_privilege THEN NULL;
      -- acquire_lease and pin_lease get as far as their own complaints, as do the SQL edition's statistics.
      WHEN SQLSTATE 'TEST0' OR SQLSTATE '25001' OR SQLSTATE 'PU013' OR SQLSTATE '55000' THEN allowed := allowed || who;
    END;
  END LOOP;
  RETURN array_to_string(allowed, ', ');
END $$;

SELECT is(who_may('SELECT * FROM ' || what), 'The App, boss', 'app and admin: ' || what) FROM unnest(ARRAY[
  $$place_order(1, 1, 'k', 'h')$$, $$place_orders(ARRAY[1], '{1}', '{k}', '{h}')$$, $$credit_wallet(1, 1, 'k')$$,
  $$refund_order(1, 1, 'k')$$, $$hold_order(1, 1, 'k', 'h')$$, $$capture_order(1, 1, 'k')$$, $$void_order(1, 1, 'k')$$,
  $$transfer_funds(1, 2, 1, 'k')$$, 'lock_wallet(1)', 'purse.open_wallet(2)',
  $$grant_credit(1, 1, 'k')$$, $$revoke_credit(1, 1, 1, 'k')$$, $$finish_order(1, 1, 1, 'k')$$,
  $$pay_order(1, ARRAY[2], '{1}', 'k', 'h')$$, $$refund_payment(1, 1, ARRAY[2], '{1}', 'k')$$,
  $$transfer_funds('1', 2, 1, 'k')$$, $$transfer_funds('1', '2', 1, 'k')$$, $$pay_order('1', ARRAY[2], '{1}', 'k', 'h')$$,
  $$refund_payment('1', 1, ARRAY[2], '{1}', 'k')$$,
  $$purse.require_ok(credit_wallet(1, 1, 'k'))$$, $$purse.body_hash('{}')$$,
  $$purse.acquire_lease('{a}')$$, $$purse.renew_lease(1, '1 s')$$, 'purse.release_lease(1)', 'purse.pin_lease(1)',
  $$purse.subscribe('new')$$, $$purse.unsubscribe('mail')$$, $$purse.poll_events('mail')$$,
  $$purse.ack_events('mail', '{1}')$$]) AS what;

SELECT is(who_may('SELECT * FROM ' || what), 'clerk, The App, boss', 'reader, app and admin: ' || what)
FROM unnest(ARRAY['get_wallet(1)', 'purse.balance_at(1, now())',
  'purse.wallets', 'purse.orders', 'purse.journal', 'purse.credits', 'purse.requests',
  'purse.grants', 'purse.allocations', 'purse.overdrafts', 'purse.payments']) AS what;

SELECT is(who_may('TABLE purse.admin_log'), 'clerk, boss', 'reader and admin: purse.admin_log');

SELECT is(who_may('SELECT * FROM ' || what), 'clerk, watcher, boss', 'reader, monitor and admin: ' || what)
FROM unnest(ARRAY['purse.reconcile()', $$purse.settlement('2020-01-01', '2020-01-01')$$]) AS what;

SELECT is(who_may('SELECT * FROM ' || what), 'watcher, boss', 'monitor and admin: ' || what) FROM unnest(ARRAY[
  'purse.contention', 'purse.stats', 'purse.fast_paths', 'purse.leases', 'purse.consumers']) AS what;

SELECT is(who_may('SELECT * FROM ' || what), 'boss', 'admin alone: ' || what) FROM unnest(ARRAY[
  'purse.freeze_wallet(1)', 'purse.unfreeze_wallet(1)', $$purse.adjust_wallet(1, 1, 'k', 'why')$$, 'purse.redact(1)',
  'purse.allow_overdraft(1, 1)', 'purse.reset_stats()', 'purse.cutover_script()', $$purse.grant_access('stranger', 'app')$$,
  $$purse.revoke_access('stranger')$$, 'purse.entry', 'purse.entry_id']) AS what;

-- Each of the reader's views, behind a view of the user's own that is all the stranger is granted.
CREATE FUNCTION test.behind_a_view(inner_view text) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
  EXECUTE format('CREATE VIEW test.my_%1$s AS TABLE purse.%1$s; GRANT SELECT ON test.my_%1$s TO stranger', inner_view);
  RETURN who_may('TABLE test.my_' || inner_view);
END $$;
SELECT is(behind_a_view(name), 'stranger', format('a user''s view over purse.%s needs no other grant', name))
FROM purse.own_objects() WHERE kind = 'TABLE' AND name = ANY (purse.level_names('reader'));

SELECT is(who_may('SELECT purse.version()'), 'stranger, clerk, The App, watcher, boss', 'everyone: purse.version()');
SELECT is(purse.version(), default_version, 'which is that of the control file')
FROM pg_available_extensions WHERE name = 'pg_purse';
CREATE TEMP VIEW id_form AS
SELECT identity FROM purse.own_objects()
WHERE name IN ('transfer_funds', 'pay_order', 'refund_payment') AND identity !~ '\(anycompatible,';
SELECT is_empty($$SELECT identity, privilege_type FROM purse.own_objects(), aclexplode(acl)
                  WHERE grantee = 0 AND name || ' ' || privilege_type <>
                    ALL ('{purse USAGE, version EXECUTE, now EXECUTE, is_hot EXECUTE, may_be_hot EXECUTE, advance EXECUTE, as_row EXECUTE,
                           period_start EXECUTE, period_at EXECUTE, payees_as_written EXECUTE}')
                    AND identity NOT IN (SELECT identity FROM id_form)$$,
                'PUBLIC has no other privilege');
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
  ($$purse.revoke_access(NULL)$$, 'role'),
  ($$purse.revoke_access('nobody')$$, 'role'),
  ($$purse.revoke_access(pg_get_userbyid(purse.owner()))$$, 'role'),
  ($$purse.grant_access(NULL, 'app')$$, 'role'),
  ($$purse.grant_access('public', 'app')$$, 'role'),
  ($$purse.grant_access('stranger, watcher', 'app')$$, 'role')) AS bad (call, argument);

GRANT EXECUTE ON FUNCTION transfer_funds(anycompatible, anycompatible, bigint, text, text, jsonb) TO clerk;
SELECT is(who_may(format($$SELECT transfer_funds(%s, 1, 'k')$$, ids)), 'clerk, The App, boss',
          format('a grant on the verb alone lets a role transfer between %s', ids))
FROM unnest(ARRAY[$$'1', 2$$, $$1, '2'$$, $$'1', '2'$$, '1, gen_random_uuid()']) AS ids;

GRANT UPDATE (balance) ON purse.wallet TO boss;
CALL given($$SELECT purse.revoke_access('boss'), purse.revoke_access('boss'), purse.revoke_access('stranger')$$);
SELECT is_empty($$SELECT pg_describe_object(classid, objid, objsubid) FROM pg_shdepend
                  WHERE refobjid = 'boss'::regrole$$, 'revoke_access leaves the role nothing, and is safe to repeat');
SELECT is(who_may('SELECT * FROM get_wallet(1)'), 'clerk, The App', 'other roles keep their access');

\ir ../lib/finish.sql
