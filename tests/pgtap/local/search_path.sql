-- Nothing on a caller's search_path or in pg_temp changes what pg_purse runs.
\ir ../lib/begin.sql

SELECT is_empty($$SELECT p.oid::regprocedure FROM pg_proc p
                  JOIN purse.members() m ON m.catalog = 'pg_proc'::regclass AND m.id = p.oid
                  WHERE p.prosecdef AND p.prolang <> (SELECT oid FROM pg_language WHERE lanname = 'c')
                    AND 'search_path=pg_catalog, pg_temp' <> ALL (coalesce(p.proconfig, '{}'))$$,
                'every SECURITY DEFINER function in SQL pins its search_path');

CREATE ROLE purse_test_admin;
CREATE SCHEMA shadow AUTHORIZATION purse_test_admin;
CALL given($$SELECT purse.grant_access('purse_test_admin', 'admin'), purse.subscribe('watcher')$$);
SET LOCAL ROLE purse_test_admin;

-- Shadow, with versions that raise, each operator and function that SQL in the extension is likely to name, and
-- with empty tables and unusable types the names that pg_temp would otherwise win.
DO $$
DECLARE
  o record;
  body text := quote_literal($b$BEGIN RAISE 'a shadow ran as %', current_user; END$b$);
  common regtype[] := '{text,int8,int4,bool,timestamptz,interval,jsonb,tid,oid,numeric}';
BEGIN
  FOR o IN SELECT oid, oprname, oprleft::regtype AS l, oprright::regtype AS r, oprresult::regtype AS result
           FROM pg_operator WHERE oprleft = ANY (common::oid[]) AND oprright = ANY (common::oid[])
             AND oprnamespace = 'pg_catalog'::regnamespace LOOP
    EXECUTE format('CREATE FUNCTION shadow.op%s(%s, %s) RETURNS %s LANGUAGE plpgsql AS %s', o.oid, o.l, o.r, o.result, body);
    EXECUTE format('CREATE OPERATOR shadow.%s (FUNCTION = shadow.op%s, LEFTARG = %s, RIGHTARG = %s)',
                   o.oprname, o.oid, o.l, o.r);
  END LOOP;
  FOR o IN SELECT unnest(ARRAY['clock_timestamp()', 'now()', 'nextval(regclass)', 'sum(int8)', 'min(timestamptz)',
                               'unnest(text[])', 'unnest(int8[])', 'sha256(bytea)', 'encode(bytea, text)',
                               'convert_to(text, name)', 'octet_length(text)']) AS signature LOOP
    EXECUTE format('CREATE FUNCTION shadow.%s RETURNS text LANGUAGE plpgsql AS %s', o.signature, body);
  END LOOP;
  FOR o IN SELECT relname FROM pg_class WHERE relnamespace = 'purse'::regnamespace AND relkind IN ('r', 'v', 'S') LOOP
    EXECUTE format('CREATE TEMP TABLE %I ()', o.relname);
  END LOOP;
END $$;

CREATE TEMP TABLE seen (n serial, got pg_catalog.text);
CREATE DOMAIN pg_temp.text AS point;
CREATE DOMAIN pg_temp.int8 AS point;
CREATE DOMAIN pg_temp.timestamptz AS point;
CREATE DOMAIN pg_temp.jsonb AS point;
DISCARD PLANS;
SET LOCAL search_path = pg_temp, shadow, pg_catalog, public;

\set note 'INSERT INTO seen (got) SELECT'
:note status FROM credit_wallet('ann', 100, 'plain');
:note status FROM credit_wallet('ann', 10, 'soon', expires_at => '2101-06-01');
:note status FROM credit_wallet('ann', 10, 'late', expires_at => '2102-06-01');
:note version FROM purse.open_wallet('bob');
:note status FROM place_order('ann', 15, 'order', purse.body_hash('{}'), order_ref => 'A');
:note status FROM place_order('ann', 15, 'twice', 'h', order_ref => 'A');
:note r.status FROM purse.requests q, refund_order('ann', q.id, 'refund') r WHERE texteq(q.idem_key, 'order');
:note status FROM hold_order('ann', 15, 'hold-1', 'h');
:note r.status FROM purse.requests q, capture_order('ann', q.id, 'capture', 1) r WHERE texteq(q.idem_key, 'hold-1');
:note status FROM hold_order('ann', 15, 'hold-2', 'h');
:note r.status FROM purse.requests q, void_order('ann', q.id, 'void') r WHERE texteq(q.idem_key, 'hold-2');
:note status FROM hold_order('ann', 15, 'hold-3', 'h', '1 microsecond');
:note available FROM get_wallet('ann');
:note status FROM purse.require_ok(transfer_funds('ann', 'bob', 15, 'gift', details => '1'));
:note status FROM place_orders(ARRAY['ann', 'bob'], '{1,99}', '{b1,b2}', '{h,h}');
:note status FROM purse.adjust_wallet('ann', 2, 'adjust', 'why');
:note balance FROM lock_wallet('ann');
:note frozen FROM purse.freeze_wallet('ann');
:note frozen FROM purse.unfreeze_wallet('ann');
:note purse.balance_at('ann', pg_catalog.clock_timestamp());
:note status FROM grant_credit('ann', 10, 'grant', category => 'promo', priority => 1);
:note status FROM grant_credit('ann', 10, 'pending', starts_at => '2101-06-01');
:note available FROM purse.allow_overdraft('ann', 5);
:note status FROM pay_order('ann', ARRAY['bob'], '{5}', 'pay', 'h');
:note r.amount FROM purse.requests q, revoke_credit('ann', q.id, 99, 'revoke', true) r WHERE texteq(q.idem_key, 'grant');
:note r.status FROM purse.requests q, refund_payment('ann', q.id, ARRAY['bob'], '{5}', 'pay-back') r WHERE texteq(q.idem_key, 'pay');
:note r.balance FROM purse.requests q, finish_order('ann', q.id, 20, 'finish') r WHERE texteq(q.idem_key, 'hold-3');
:note 'redacted' FROM purse.redact('ann');

SET LOCAL search_path = public, test;
DROP DOMAIN pg_temp.text, pg_temp.int8, pg_temp.timestamptz, pg_temp.jsonb;
RESET ROLE;
SELECT is((SELECT string_agg(got, ' ' ORDER BY n) FROM seen),
          'ok ok ok 0 ok duplicate_order ok ok ok ok ok ok 119 ok ok insufficient_funds ok 105 true false 105 '
          'ok ok 120 ok 10 ok 85 redacted',
          'every verb works as usual under a search_path full of shadows');
SELECT is((SELECT details ->> 'role' FROM purse.journal WHERE idem_key = 'adjust'), 'purse_test_admin',
          'an adjustment records the caller''s role, not the definer''s');
SELECT throws_like($$SET LOCAL search_path = shadow, pg_catalog; SELECT 'a'::text = 'b'::text$$, 'a shadow ran%',
                   'the shadows do catch a query that trusts the search_path');

-- A DBA's CHECK or index expression runs with the definer's rights, so it must not see the caller's search_path.
CREATE FUNCTION public.is_named(who text) RETURNS boolean IMMUTABLE LANGUAGE plpgsql AS $$BEGIN RETURN who <> ''; END$$;
SET LOCAL search_path = public, test;
CREATE FUNCTION pg_temp.order_among_shadows(key text) RETURNS purse.status
LANGUAGE sql SET search_path = shadow, pg_catalog AS $$SELECT status FROM public.place_order('ann', 1, key, 'h')$$;
ALTER TABLE purse.wallet ADD CONSTRAINT named CHECK (is_named(user_id));
SELECT is(pg_temp.order_among_shadows('checked'), 'ok', 'a DBA''s CHECK runs under a safe search_path');
ALTER TABLE purse.wallet DROP CONSTRAINT named;
CREATE INDEX named ON purse.entry (is_named(user_id));
SELECT is(pg_temp.order_among_shadows('indexed'), 'ok', 'as does a DBA''s index expression');
DROP INDEX purse.named;
CREATE FUNCTION pg_temp.hold_among_shadows(key text) RETURNS purse.status
LANGUAGE sql SET search_path = shadow, pg_catalog AS $$SELECT status FROM public.hold_order('ann', 1, key, 'h')$$;
ALTER TABLE purse.order_state ADD CONSTRAINT named CHECK (is_named(user_id));
SELECT is(pg_temp.hold_among_shadows('held'), 'ok', 'and a CHECK on a table beside the wallet');

-- A cast is the caller's code too, and must never run with the definer's rights.
SET LOCAL ROLE purse_test_admin;
CREATE TYPE shadow.user_code AS ENUM ('ann');
CREATE FUNCTION shadow.to_text(shadow.user_code) RETURNS text LANGUAGE plpgsql
AS $$BEGIN RAISE 'a cast ran as %', current_user; END$$;
CREATE CAST (shadow.user_code AS text) WITH FUNCTION shadow.to_text AS ASSIGNMENT;
SELECT refuses(call, 'user_id', call || ' refuses the type without running its cast')
FROM unnest(ARRAY[$$place_order('ann'::shadow.user_code, 1, 'k', 'h')$$, $$get_wallet('ann'::shadow.user_code)$$,
                  $$purse.balance_at('ann'::shadow.user_code, now())$$, $$purse.redact('ann'::shadow.user_code)$$]) AS call;
RESET ROLE;

\ir ../lib/finish.sql
