-- Verbs honour the indexes, constraints and triggers that a DBA adds.
\ir ../lib/begin.sql

-- A call comes first, so that whatever the backend remembers about the tables is out of date below.
CALL given($$SELECT place_order('nobody', 1, 'first', 'h')$$);

CREATE INDEX by_sku ON purse.entry ((details ->> 'sku')) WHERE kind = 'order';
CREATE INDEX by_details ON purse.entry USING gin (details);
CREATE INDEX by_time ON purse.entry USING brin (created_at);
CREATE INDEX by_balance ON purse.wallet (balance);
CALL given($$SELECT credit_wallet('ann', 1000, 'ann'), credit_wallet('bob', 1000, 'bob');
             SELECT place_order('ann', 3, 'single', 'h', details => '{"sku": "tea"}');
             SELECT place_orders('{ann,bob}'::text[], '{3,4}', '{batch-1,batch-2}', '{h,h}',
                                 details => ARRAY['{"sku": "tea"}', '{"sku": "mug"}']::jsonb[]);
             SELECT credit_wallet('cy', 7, 'cy')$$);

SET LOCAL enable_seqscan = off;
SET LOCAL jit = off;
CREATE TEMP TABLE lookup (index text, query text, finds text[]);
INSERT INTO lookup VALUES
  ('by_sku', $$SELECT idem_key FROM purse.entry WHERE details ->> 'sku' = 'tea' AND kind = 'order'$$, '{single,batch-1}'),
  ('by_details', $$SELECT idem_key FROM purse.entry WHERE details @> '{"sku": "mug"}'$$, '{batch-2}'),
  ('by_balance', 'SELECT user_id FROM purse.wallet WHERE balance IN (7, 994, 996)', '{ann,bob,cy}');
CREATE FUNCTION pg_temp.plan_of(query text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
  plan text;
BEGIN
  EXECUTE 'EXPLAIN (FORMAT json) ' || query INTO plan;
  RETURN plan;
END $$;
SELECT matches(pg_temp.plan_of(query), index, 'the look-up goes through ' || index) FROM lookup;
SELECT set_eq(query, finds, index || ' has the rows that verbs wrote') FROM lookup;
RESET enable_seqscan;
DROP INDEX purse.by_sku, purse.by_details, purse.by_time, purse.by_balance;
SELECT is(status(place_order('ann', 1, 'dropped', 'h')), 'ok', 'verbs go on once the indexes are dropped');

CREATE UNIQUE INDEX one_gift_code ON purse.entry ((details ->> 'code'));
CALL given($$SELECT credit_wallet('ann', 1, 'code-1', details => '{"code": "X"}')$$);
SELECT throws_ok($$SELECT credit_wallet('bob', 1, 'code-2', details => '{"code": "X"}')$$, '23505', NULL,
                 'a DBA''s unique index raises, and is not taken for a spent key');
DROP INDEX purse.one_gift_code;

ALTER TABLE purse.wallet ADD CONSTRAINT capped CHECK (balance <= 5000);
ALTER TABLE purse.entry ADD CONSTRAINT modest CHECK (delta >= -500);
SELECT throws_ok($$SELECT credit_wallet('ann', 5000, 'k')$$, '23514', NULL, 'a DBA''s CHECK on wallets holds');
SELECT throws_ok($$SELECT credit_wallet('new', 5001, 'k')$$, '23514', NULL, 'for a new wallet too');
SELECT throws_ok($$SELECT place_order('ann', 501, 'k', 'h')$$, '23514', NULL, 'a DBA''s CHECK on the journal holds');
SELECT throws_ok($$SELECT place_orders('{ann,bob}'::text[], '{1,501}', '{k,l}', '{h,h}')$$, '23514', NULL,
                 'in a batch too');
ALTER TABLE purse.wallet DROP CONSTRAINT capped;
ALTER TABLE purse.entry DROP CONSTRAINT modest;

CALL given($$SELECT hold_order('bob', 9, 'hold-1', 'h')$$);
ALTER TABLE purse.order_state ADD CONSTRAINT small CHECK (amount < 10);
SELECT throws_ok($$SELECT hold_order('bob', 10, 'k', 'h')$$, '23514', NULL, 'so does a new CHECK on another table');
ALTER TABLE purse.order_state DROP CONSTRAINT small, ADD CONSTRAINT whole CHECK (to_jsonb(order_state) -> 'amount' <> '11');
SELECT is(status(hold_order('bob', 10, 'hold-2', 'h')), 'ok', 'until it is dropped');
SELECT throws_ok($$SELECT hold_order('bob', 11, 'k', 'h')$$, '23514', NULL, 'and one on the whole row');
ALTER TABLE purse.order_state DROP CONSTRAINT whole;

CREATE TEMP TABLE audit (change text);
GRANT INSERT ON audit TO PUBLIC;
CREATE FUNCTION pg_temp.audit() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  INSERT INTO pg_temp.audit VALUES (concat_ws(' ', TG_TABLE_NAME, NEW.user_id, NEW.balance));
  RETURN NULL;
END $$;
CREATE TRIGGER audit AFTER UPDATE ON purse.wallet FOR EACH ROW EXECUTE FUNCTION pg_temp.audit();
CREATE TRIGGER audit AFTER INSERT ON purse.entry FOR EACH ROW EXECUTE FUNCTION pg_temp.audit();
CALL given($$SELECT place_order('cy', 2, 'audited', 'h')$$);
SELECT bag_eq('TABLE audit', ARRAY['wallet cy 5', 'entry cy 5'], 'a DBA''s triggers fire, once each');
DROP TRIGGER audit ON purse.wallet;
DROP TRIGGER audit ON purse.entry;

CREATE FUNCTION pg_temp.freeze() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  PERFORM purse.freeze_wallet(NEW.user_id, NEW.asset);
  RETURN NULL;
END $$;
CALL given($$SELECT credit_wallet('eve', 9, 'eve')$$);
CREATE TRIGGER suspicious AFTER INSERT ON purse.entry FOR EACH ROW EXECUTE FUNCTION pg_temp.freeze();
CALL given($$SELECT place_order('eve', 2, 'suspicious', 'h')$$);
SELECT is((SELECT (balance, frozen)::text FROM get_wallet('eve')), '(7,t)', 'a freeze by a DBA''s trigger is kept');
DROP TRIGGER suspicious ON purse.entry;

CLUSTER purse.wallet USING wallet_pkey;
REINDEX TABLE purse.entry;
SELECT is(said(place_order('cy', 1, 'rewritten', 'h')), 'ok 1 balance=4 available=4 v3',
          'verbs find their rows after the table is rewritten');

UPDATE purse.wallet SET frozen = true WHERE user_id = 'cy';
SELECT is(status(place_order('cy', 1, 'by-hand', 'h')), 'wallet_frozen',
          'a verb sees a direct update made since its last call in the transaction');

\ir ../lib/finish.sql
