-- What purse.prune keeps of grants and payments. tests/citus/prune.sh runs this on shards too.
\ir ../lib/begin_pruning.sql

CALL given($$
  SELECT grant_credit('left', 100, 'left', category => 'promo');
  SELECT place_order('left', 30, 'left-order', 'h');
  SELECT revoke_credit('left', id_of('left'), 20, 'left-revoke');
  SELECT grant_credit('pending', 100, 'pending', starts_at => in_days(500));
  SELECT revoke_credit('pending', id_of('pending'), 5, 'pending-revoke');
  SELECT grant_credit('spent', 100, 'spent');
  SELECT place_order('spent', 100, 'spent-order', 'h');
  SELECT credit_wallet('plain', 100, 'plain');
  SELECT revoke_credit('plain', id_of('plain'), 1, 'plain-revoke');

  SELECT grant_credit('drawn', 100, 'drawn', category => 'promo', expires_at => in_days(1));
  SELECT hold_order('drawn', 60, 'drawn-hold', 'h', '90 days');
  SELECT grant_credit('named', 100, 'named', category => 'gift', expires_at => in_days(15));
  SELECT grant_credit('given', 100, 'given');
  SELECT set_allowance('ended', 'plan', 100, 'ended', every => '6 days', ends_at => in_days(15));
  SELECT set_allowance(who, 'plan', 100, who, every => '1 year'), place_order(who, 100, who || '-order', 'h')
  FROM unnest('{cancelled, upgraded}'::text[]) AS who;
  SELECT set_allowance('cancelled', 'plan', 0, 'cancel'), set_allowance('upgraded', 'plan', 200, 'upgrade', every => '1 year');
  SELECT grant_credit('noted', 100, 'noted'), purse.open_wallet('friend');
  SELECT transfer_funds('noted', 'friend', 100, 'note', details => '{"note": "a gift"}');
  SELECT credit_wallet('lapsed', 100, 'lapsed');
  SELECT hold_order('lapsed', 10, key, 'h', '1 day') FROM unnest('{finished-late, never-finished}'::text[]) AS key;

  SELECT credit_wallet('payer', 100, 'payer');
  SELECT purse.open_wallet(who) FROM unnest('{seller, damaged}'::text[]) AS who;
  SELECT pay_order('payer', ARRAY['seller', 'damaged'], '{30, 5}', 'payment', 'h');
  SELECT refund_payment('payer', id_of('payment'), ARRAY['seller'], '{3}', 'early-return');
  SELECT purse.advance_clock('10 days')$$);
CALL purse.maintain();
SELECT purse.now() AS cut, id_of('spent') AS spent, id_of('plain') AS plain, id_of('named') AS named,
       id_of('given') AS given, id_of('ended') AS ended, id_of('cancelled') AS cancelled,
       id_of('upgraded') AS upgraded, id_of('noted') AS noted,
       id_of('never-finished') AS never_finished, id_of('payment') AS payment \gset
CALL given($$
  SELECT purse.advance_clock('10 days');
  SELECT capture_order('drawn', id_of('drawn-hold'), 'drawn-capture');
  SELECT finish_order('lapsed', id_of('finished-late'), 15, 'finish');
  SELECT transfer_funds('given', 'seller', 100, 'giving');
  SELECT refund_payment('payer', id_of('payment'), ARRAY['seller'], '{4}', 'late-return');
  SELECT purse.advance_clock('80 days')$$);
CALL purse.maintain();

\set allocations 'rows_of(format($$SELECT * FROM purse.allocations WHERE created_at >= %L ORDER BY 1, credit_id$$, :''cut''))'
\set grants 'rows_of($$SELECT * FROM purse.grants WHERE user_id IN (''left'', ''pending'', ''drawn'') ORDER BY id$$)'
SELECT figures(:'cut') || :allocations || :grants AS figures \gset
CALL given($$UPDATE purse.wallet SET balance = balance + 1 WHERE user_id = 'damaged'$$);
CALL purse.prune(:'cut');
CALL given($$UPDATE purse.wallet SET balance = balance - 1 WHERE user_id = 'damaged'$$);
SELECT is(figures(:'cut') || :allocations || :grants, :'figures',
          'wallets, kept grants, and allocations from the cut on with their categories, are as they were');
SELECT is(history('damaged') || ' / ' || history('payer'), 'payment 5 / payment_refund 4', 'one side of a payment is left');
SELECT is_empty('SELECT * FROM purse.reconcile()', 'and the books reconcile');

SELECT is(keys_of('left') || ' ' || keys_of('pending'), 'left pending pending-revoke',
          'a grant with points free or pending stays, and one that has yet to start keeps its revocations');
SELECT is((revoke_credit('left', id_of('left'), 100, 'chargeback', claw_back => true)).amount, 80::bigint,
          'and remembers what was revoked of it');
SELECT is(keys_of('drawn'), 'drawn drawn-capture drawn-hold', 'so does one that a kept order drew on');
SELECT is((revoke_credit('drawn', id_of('drawn'), 100, 'returned', claw_back => true)).amount, 60::bigint,
          'and remembers what expired of it');
SELECT is(status(revoke_credit(who, id, 1, 'revoke-' || who, claw_back => true)), 'unknown_credit', what || ' is unknown')
FROM (VALUES ('spent', :spent, 'a grant that pruned orders used up'), ('plain', :plain, 'a plain credit')) AS pruned (who, id, what);
SELECT is(r.status || ' ' || r.amount, 'ok ' || taken, what || ' can still be revoked')
FROM (VALUES ('named', :named, 0, 'a grant that expired after the cut'),
             ('given', :given, 100, 'one that was given away after it'),
             ('noted', :noted, 100, 'one that a kept transfer gave away'),
             ('ended', :ended, 0, 'an ended allowance that granted after the cut'),
             ('cancelled', :cancelled, 100, 'the running period of a cancelled plan'),
             ('upgraded', :upgraded, 100, 'that of an upgraded one')) AS kept (who, id, taken, what),
     revoke_credit(who, kept.id, 100, 'revoke-' || who, claw_back => true) r;
SELECT is_empty($$SELECT * FROM purse.grants WHERE user_id = 'spent'$$, 'a pruned grant is no longer listed');

SELECT is(order_state('finished-late'), 'paid 15 refunded=0', 'a lapsed hold that was finished after the cut stays');
SELECT is(status(finish_order('lapsed', :never_finished, 1, 'too-late')), 'unknown_order', 'any other goes');
SELECT is(status(refund_payment('payer', :payment, ARRAY['seller'], '{1}', 'again')), 'unknown_order', 'a pruned payment is unknown');
SELECT is(status(pay_order('payer', ARRAY['seller', 'damaged'], '{30, 5}', 'payment', 'h')), 'key_conflict', 'and is not paid again');

-- A credit of 0.1.0 has no record, so only the journal says what has expired of it.
CALL given($$
  INSERT INTO purse.wallet (user_id, asset, balance, version) VALUES ('old', 'points', 0, 4);
  INSERT INTO purse.order_state (id, user_id, asset, state, amount, refunded, expires_at, credit_ids, credit_expiries, credit_amounts)
  VALUES (900002, 'old', 'points', 'paid', 60, 0, '2001-03-01', '{900001}', '{2001-02-01}', '{60}')$$);
CALL given($$
  INSERT INTO purse.entry (id, user_id, asset, version, created_at, kind, verb, status, idem_key, asked, delta, balance,
                           order_id, source_id, credit_ids, credit_expiries, credit_amounts)
  VALUES (900001, 'old', 'points', 1, '2001-01-01', 'credit', 'credit_wallet', 'ok', 'old', 100, 100, 100, NULL, NULL, NULL, NULL, NULL),
         (900002, 'old', 'points', 2, '2001-01-02', 'hold', 'hold_order', 'ok', 'old-hold', 60, 0, 100, 900002, NULL,
          '{900001}', '{2001-02-01}', '{60}'),
         (900003, 'old', 'points', 3, '2001-02-01', 'expiry', NULL, NULL, NULL, NULL, -40, 60, NULL, 900001, NULL, NULL, NULL),
         (900004, 'old', 'points', 4, '2001-02-20', 'capture', 'capture_order', 'ok', 'old-capture', NULL, -60, 0, 900002, NULL,
          NULL, NULL, NULL)$$);
SELECT is_empty('SELECT * FROM purse.reconcile()', 'rows as 0.1.0 wrote them reconcile');
CALL purse.prune('2001-02-10');
SELECT is((revoke_credit('old', 900001, 100, 'old-returned', claw_back => true)).amount, 60::bigint,
          'a kept credit of 0.1.0 remembers what expired of it');

CALL given($$
  INSERT INTO purse.wallet (user_id, asset, balance, version) VALUES ('older', 'points', 50, 3);
  INSERT INTO purse.entry (id, user_id, asset, version, created_at, kind, verb, status, idem_key, asked, delta, balance,
                           order_id, credit_ids, credit_expiries, credit_amounts)
  VALUES (900011, 'older', 'points', 1, '2001-01-01', 'credit', 'credit_wallet', 'ok', 'older-plain', 50, 50, 50, NULL, NULL, NULL, NULL),
         (900012, 'older', 'points', 2, '2001-01-01', 'credit', 'credit_wallet', 'ok', 'older-dated', 9, 9, 59, NULL, NULL, NULL, NULL),
         (900013, 'older', 'points', 3, '2001-01-02', 'order', 'place_order', 'ok', 'older-order', 9, -9, 50, 900013,
          '{900012}', '{2001-02-01}', '{9}')$$);
CALL given($$SELECT purse.prune_step('orders', '2001-02-10', '{900013}', '{older}', NULL)$$);
SELECT throws_ok($$SELECT revoke_credit('older', 900012, 9, 'midway')$$, '55000', NULL,
                 'one whose date went with a pruned order does not pass for plain points');
CALL purse.prune('2001-02-10');
SELECT is(status(revoke_credit('older', 900012, 9, 'midway')), 'unknown_credit', 'and is unknown once the prune has ended');

-- Damage that only a whole history shows: to a grant, and to a transfer whose wallets each add up.
CALL given($$
  SELECT grant_credit('left', 100, 'skewed', priority => 1);
  SELECT revoke_credit('left', id_of('skewed'), 10, 'skewed-revoke');
  SELECT credit_wallet('sender', 5, 'sender');
  SELECT purse.open_wallet('recipient')$$);
CALL given($$
  UPDATE purse.credit_record SET revoked = 9, expired = 1 WHERE user_id = 'left' AND priority = 1;
  UPDATE purse.wallet SET balance = 0, version = 2 WHERE user_id = 'sender';
  UPDATE purse.wallet SET balance = 4, version = 1 WHERE user_id = 'recipient'$$);
CALL given(format($$
  INSERT INTO purse.entry (id, user_id, asset, version, created_at, kind, delta, balance, counterparty, source_id)
  VALUES (900021, 'sender', 'points', 2, %1$L, 'transfer_out', -5, 0, 'recipient', NULL),
         (900022, 'recipient', 'points', 1, %1$L, 'transfer_in', 4, 4, 'sender', 900021)$$, purse.now()));
CALL given($$SELECT purse.advance_clock('100 days')$$);
CALL purse.prune(in_days(-90));
CALL purse.prune(in_days(-90));
SELECT is(rows_of($$SELECT split_part(problem, ':', 1), expected, actual FROM purse.reconcile() ORDER BY 1$$),
          '{"(expired,0,1)","(revoked,10,9)","(transfer,5,4)"}', 'damage from before the cut is reported after two prunes');
CALL given($$UPDATE purse.credit_record SET revoked = 10, expired = 0 WHERE user_id = 'left' AND priority = 1$$);
CALL given($$UPDATE purse.wallet SET balance = 5, version = 2 WHERE user_id = 'recipient'$$);
CALL given(format($$
  INSERT INTO purse.entry (id, user_id, asset, version, created_at, kind, delta, balance, counterparty, source_id)
  VALUES (900023, 'recipient', 'points', 2, %L, 'transfer_in', 1, 5, 'sender', 900021)$$, in_days(-100)));
CALL purse.prune(in_days(-90));
SELECT is(rows_of('SELECT * FROM purse.reconcile()') || rows_of($$SELECT id FROM purse.journal WHERE user_id = 'recipient'$$),
          '{}', 'once mended, it is pruned like the rest');

CALL given('SELECT purse.reset_books()');
CALL given($$SELECT credit_wallet('lost', 9, 'lost'); SELECT revoke_credit('lost', id_of('lost'), 2, 'lost-revoke')$$);
CALL given($$DELETE FROM purse.credit_record WHERE user_id = 'lost'$$);
CALL given($$SELECT purse.advance_clock('100 days')$$);
CALL purse.prune(in_days(-90));
SELECT is(rows_of('SELECT expected, actual FROM purse.reconcile()'), '{"(2,0)"}', 'a lost record stays reported too');
CALL given($$SELECT purse.repair_wallet('lost', 'a test')$$);

BEGIN;
\ir ../lib/finish.sql
