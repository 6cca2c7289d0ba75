-- The views and reports over dated credits as version 0.1.0 wrote them, once the new verbs have worked on them.
-- tests/update/update.sh has the real release's rows, under its own verbs.
\ir ../lib/begin.sql

CALL given($$
  SELECT purse.start_sandbox();
  SELECT credit_wallet('old', 40, 'first', expires_at => '2101-01-01Z'), credit_wallet('old', 40, 'second', expires_at => '2102-01-01Z');
  SELECT credit_wallet('old', 100, 'plain'), place_order('old', 10, 'order', 'h');
  SELECT refund_order('old', id_of('order'), 'refund', 3), hold_order('old', 8, 'old hold', 'h', '1 hour')$$);

-- No record and no serial, and only orders and holds name their credits.
ALTER TABLE purse.entry DISABLE TRIGGER USER;
DELETE FROM purse.credit_record;
UPDATE purse.wallet SET purse_credit_serial = NULL, purse_grants = NULL;
UPDATE purse.later_credit SET purse_serial = 0;
UPDATE purse.order_state SET purse_serials = NULL;
UPDATE purse.entry SET purse_serials = NULL, purse_since_0_2 = NULL, purse_rows = NULL;
UPDATE purse.entry SET credit_ids = NULL, credit_expiries = NULL, credit_amounts = NULL WHERE kind IN ('credit', 'refund');
SELECT is_empty('SELECT * FROM purse.reconcile()', 'such rows reconcile');
SELECT is(expiring('old'), '2101:25 2102:40', 'and are in purse.credits');

-- The first credit is now all spent or held, under one hold that has serials and one that has none.
CALL given($$
  SELECT grant_credit('old', 5, 'new', category => 'promo', priority => 1);
  SELECT hold_order('old', 30, 'new hold', 'h', '2 hours');
  SELECT revoke_credit('old', id_of('first'), 6, 'chargeback', claw_back => true);
  SELECT purse.advance_clock('3 hours')$$);

CREATE FUNCTION test.shown() RETURNS text LANGUAGE sql RETURN
  concat_ws(' | ', test.expiring('old'), (SELECT string_agg(remaining::text, ' ' ORDER BY id) FROM purse.grants));
SELECT is(shown(), '2101:27 2102:40 | 27 5', 'two lapsed holds undo the claw-back of an older credit once');
SELECT is((place_order('old', 0, 'books', 'h')).status, 'ok', 'a call books them');
SELECT is(shown(), '2101:27 2102:40 | 27 5', 'and agrees');
SELECT same_rows('SELECT concat_ws($$ $$, category, sum(delta)) FROM purse.allocations GROUP BY category ORDER BY category',
                 ARRAY['promo 5', '167'], 'by category, older points count with the plain ones');

\ir ../lib/finish.sql
