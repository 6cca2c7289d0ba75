-- The tables refuse a superuser's stray statement.
\ir ../lib/begin.sql

CALL given($$SELECT credit_wallet('ann', 100, 'fund', details => '"note"');
             SELECT place_order('ann', 10, 'order', 'h', order_ref => 'A'), hold_order('ann', 20, 'hold', 'h'),
                    place_order('ann', 999, 'declined', 'h'), purse.adjust_wallet('ann', 1, 'adjust', 'why')$$);

CREATE TEMP TABLE stray (statement text, code char(5), harm text);
INSERT INTO stray VALUES
  ('UPDATE purse.wallet SET balance = -1, held = 0', '23514', 'a negative balance'),
  ('UPDATE purse.wallet SET balance = 19', '23514', 'a balance below what is held'),
  ('UPDATE purse.wallet SET held = -1', '23514', 'a negative hold'),
  ('UPDATE purse.wallet SET balance = NULL', '23502', 'a NULL balance'),
  ($$INSERT INTO purse.wallet (user_id, asset) VALUES ('ann', 'points')$$, '23505', 'a second row for a wallet'),
  ('UPDATE purse.order_state SET refunded = amount + 1', '23514', 'a refund beyond its order'),
  ($$INSERT INTO purse.order_ref VALUES (0, 'ann', 'points', 'A')$$, '23505', 'a second order with one ref'),
  ($$INSERT INTO purse.entry (id, created_at, user_id, idem_key) VALUES (0, now(), 'bob', 'order')$$, '23505',
   'a second use of a key'),
  ($$INSERT INTO purse.entry (id, created_at, user_id, asset, version) VALUES (0, now(), 'ann', 'points', 1)$$,
   '23505', 'a second entry with one version'),
  ('UPDATE purse.entry SET delta = 0', '23000', 'a changed amount'),
  ($$UPDATE purse.journal SET delta = 0, details = NULL WHERE idem_key = 'fund'$$, '23000',
   'a change that passes for a redaction'),
  ($$UPDATE purse.entry SET details = '"forged"' WHERE idem_key = 'fund'$$, '23000', 'rewritten details'),
  ($$UPDATE purse.entry SET details = NULL WHERE idem_key = 'adjust'$$, '23000', 'a blanked adjustment'),
  ($$UPDATE purse.entry SET idem_key = NULL WHERE idem_key = 'order'$$, '23000', 'a freed key'),
  ($$DELETE FROM purse.entry WHERE idem_key = 'declined'$$, '23000', 'a deleted decline'),
  ('DELETE FROM purse.journal', '23000', 'a deleted journal'),
  ('TRUNCATE purse.entry', '23000', 'a truncated journal');

SELECT throws_ok(statement, code, NULL, 'the tables refuse ' || harm) FROM stray;
SET LOCAL session_replication_role = replica;
SELECT throws_ok(statement, code, NULL, format('the tables refuse %s, in replica mode too', harm)) FROM stray;
RESET session_replication_role;

SELECT is(wallet('ann'), 'balance=91 held=20 available=71 v4', 'the wallet is as it was');

CALL given($$SELECT credit_wallet(who, 1, who), purse.allow_overdraft(who, 10) FROM unnest('{owes,repaid}'::text[]) who;
             SELECT place_order(who, 11, who || '-order', 'h') FROM unnest('{owes,repaid}'::text[]) who;
             SELECT credit_wallet('repaid', 10, 'repay'), purse.allow_overdraft('repaid', 0)$$);
SELECT throws_ok(format('UPDATE purse.wallet SET balance = %s WHERE user_id = %L', balance, who), '23514', NULL, promise)
FROM (VALUES ('ann', -1, 'one wallet''s debt does not let another be overdrawn'),
             ('owes', -11, 'a debt cannot be deepened'),
             ('repaid', -1, 'a wallet that has repaid its debt is guarded again')) AS overdrawn (who, balance, promise);

CALL given($$SELECT credit_wallet('logged', 1, 'logged'); SELECT purse.freeze_wallet('logged')$$);
SELECT throws_ok($$UPDATE purse.admin_log SET reason = 'x'$$, '23000', NULL, 'a row of the log cannot be changed');
SELECT throws_ok('DELETE FROM purse.admin_log', '23000', NULL, 'or deleted');

\ir ../lib/finish.sql
