-- purse.reconcile_wallet, what purse.repair_wallet returns and logs, and when it refuses. tests/citus/run runs it too.
\ir ../lib/begin_calendar.sql

CALL give('ann', 100, 'promo', '2095-06-01');
CALL give('ann', 50, 'paid');
CALL give('ann', 40, 'later', since => '2095-12-01');
CALL given($$
  SELECT credit_wallet('ann', 70, 'miles', 'miles'), credit_wallet('bob', 10, 'bob');
  SELECT place_order('ann', 10, 'first', 'h'), hold_order('ann', 20, 'open', 'h', '1 day'), transfer_funds('ann', 'bob', 5, 'gift');
  SELECT purse.set_limit('ann', 'member', 50, tag => 'member', value => 'm'), place_order('ann', 1, 'last', 'h')$$);
\ir ../lib/damage.sql

-- 'balance held', the problems that a repair clears after the damage; or its error. All is then undone.
CREATE FUNCTION test.repair_after(damage text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
  answer text;
  detail text;
BEGIN
  EXECUTE damage;
  SELECT string_agg(split_part(problem, ':', 1), ' ' ORDER BY problem) INTO answer FROM purse.repair_wallet('ann', 'a test');
  RAISE SQLSTATE 'TEST0';
EXCEPTION WHEN SQLSTATE 'TEST0' THEN
  RETURN answer;
WHEN object_not_in_prerequisite_state THEN
  GET STACKED DIAGNOSTICS detail = PG_EXCEPTION_DETAIL;
  RETURN split_part(SQLERRM, ': ', 2) || ' | ' || substring(detail FROM '^\w+');
END $$;

SELECT is(repair_after(damage), 'entries are missing, or do not add up | ' || problem, promise) FROM (VALUES
  ($$DELETE FROM purse.entry WHERE idem_key = 'first'$$, 'version_gap', 'no repair without an entry from the middle'),
  ($$DELETE FROM purse.entry WHERE idem_key = 'last'$$, 'version', 'nor without the last'),
  ($$UPDATE purse.entry SET delta = -9 WHERE idem_key = 'first'$$, 'running_balance', 'nor from one that was changed'),
  ($$DELETE FROM purse.entry WHERE user_id = 'bob' AND kind = 'transfer_in'$$, 'transfer', 'nor with half a transfer')
) AS cases (damage, problem, promise);
SELECT is(repair_after($$DELETE FROM purse.spending_limit$$), 'the log does not keep a limit''s value | limit_row',
          'a limit with a tag is not dropped from the count');
SELECT is(repair_after($$DELETE FROM purse.spending_limit; SELECT purse.set_limit('ann', 'member', 50, tag => 'member', value => 'm')$$),
          'limits', 'and can be set again');

-- The same damage to entries as 0.2.0 wrote them, as 0.1.0 did, and after a prune took the last one.
CREATE TEMP TABLE age (name, making) AS VALUES
  ('0.2.0', $$UPDATE purse.entry SET purse_rows = NULL, purse_expires_at = NULL;$$),
  ('0.1.0', $$UPDATE purse.entry SET purse_rows = NULL, purse_expires_at = NULL, purse_since_0_2 = NULL;$$),
  ('pruned', $$INSERT INTO purse.pruning (cut) VALUES ('2095-02-01');
               INSERT INTO purse.pruned_total (user_id, asset, entries, last_version, delta, weight)
               SELECT user_id, asset, 1, version, delta, balance + delta * version FROM purse.entry WHERE user_id = 'ann' AND idem_key = 'last';
               DELETE FROM purse.entry WHERE idem_key = 'last';$$);
SELECT is(repair_after(making || format(damage, $$user_id = 'ann' AND asset = 'points'$$)),
          replace(outcome, '?', 'its entries do not say enough, as some are pruned or of an earlier release |'), name || ': ' || promise)
FROM age JOIN (VALUES
  ('.', 'UPDATE purse.wallet SET balance = 500, held = 1, version = 2, purse_pending = 1 WHERE %s', 'balance held pending version',
   'a wallet''s figures are repaired'),
  ('.', 'DELETE FROM purse.credit_record WHERE pending > 0 AND %s', '? grant_missing', 'a lost pending grant is not written off'),
  ('.', $$UPDATE purse.credit_record SET expires_at = '2099-01-01' WHERE category = 'promo' AND %s$$, '? grant_date',
   'of two dates, neither is taken on trust'),
  ('0.2.0', 'DELETE FROM purse.order_state WHERE %s', '? hold', 'nor is a lost hold made up'),
  ('0.2.0', 'DELETE FROM purse.later_credit WHERE %s', 'expiring grant', 'free points are added up'),
  ('0.2.0', $$UPDATE purse.credit_record SET revoked = 3, expired = 2 WHERE category = 'promo' AND %s$$, 'expired revoked', 'and so are totals'),
  ('pruned', 'DELETE FROM purse.later_credit WHERE %s', '? expiring', 'a grant''s lost points do not turn plain'),
  ('0.1.0|pruned', 'DELETE FROM purse.wallet WHERE %s',
   'its row is gone, and old or pruned entries do not say which of its points expire | balance', 'nor do those of a lost wallet')
) AS cases (ages, damage, outcome, promise) ON name ~ ages;

CALL given($$UPDATE purse.wallet SET balance = balance + 1$$);
SELECT is(rows_of($$SELECT * FROM purse.reconcile_wallet('ann')$$), ARRAY['(ann,points,balance,134,135)'],
          'reconcile_wallet has the rows of one wallet');
SELECT same_rows($$SELECT * FROM purse.reconcile_wallet('ann', 'miles')$$,
                 $$SELECT * FROM purse.reconcile() WHERE asset = 'miles'$$, 'which are reconcile''s');
SELECT is_empty($$SELECT * FROM purse.reconcile_wallet(7) UNION ALL SELECT * FROM purse.repair_wallet(7, 'why')$$, 'no wallet, no problem');
SELECT refuses($$purse.repair_wallet('ann', NULL)$$, 'reason', 'a repair needs a reason');
SELECT refuses($$purse.repair_wallet('ann', '')$$, 'reason', 'that is not empty');

SELECT rows_of('SELECT * FROM purse.entry ORDER BY id') AS entries \gset
SELECT is(rows_of($$SELECT * FROM purse.repair_wallet('ann', 'bad disk')$$), ARRAY['(ann,points,balance,134,135)'],
          'a repair returns the rows that it cleared');
SELECT is_empty($$SELECT * FROM purse.repair_wallet('ann', 'again')$$, 'and a second one none');
SELECT is((SELECT count(*) FROM purse.reconcile()), 2::bigint, 'other wallets are left as they were');
SELECT is(rows_of('SELECT * FROM purse.entry ORDER BY id'), :'entries', 'and so is the journal');
SELECT same_rows($$SELECT concat_ws(' ', user_id, asset, reason, before -> 0 ->> 'problem', before -> 0 -> 'actual', after)
                   FROM purse.admin_log WHERE action = 'repair_wallet'$$,
                 ARRAY['ann points bad disk balance 135 []'], 'the repair that changed something is logged');
CALL given($$SELECT purse.repair_wallet('ann', 'bad disk', 'miles'), purse.repair_wallet('bob', 'bad disk')$$);

\ir ../lib/finish.sql
