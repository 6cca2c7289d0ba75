-- purse.prune deletes what is old and unused, and changes no answer about the time since. tests/citus/prune.sh runs
-- this on shards too.
\ir ../lib/begin_pruning.sql

SELECT refuses(format('purse.check_cut(%L)', cut), 'before', 'a cut is refused that is ' || what)
FROM (VALUES (NULL, 'NULL'), ('-infinity', 'infinite'), (in_days(-89), 'less than 90 days back')) AS bad (cut, what);

CALL given($$
  SELECT credit_wallet(who, 1000, who || '-fund') FROM unnest('{idle, busy, holds, refunds, giver}'::text[]) AS who;
  SELECT place_order('idle', 10, 'idle-order', 'h', order_ref => 'A');
  SELECT place_order('idle', 9999, 'idle-declined', 'h');
  SELECT purse.adjust_wallet('idle', -1, 'idle-adjust', 'why');
  SELECT place_order('nobody', 1, 'no-wallet', 'h');
  SELECT refund_order('nobody', 1, 'no-order');
  SELECT place_order('busy', n, 'busy-' || n, 'h') FROM generate_series(1, 9) n;

  SELECT hold_order('holds', 10, name, 'h', '90 days')
  FROM unnest('{captured-early, captured-late, voided-late, open}'::text[]) AS name;
  SELECT capture_order('holds', id_of('captured-early'), 'capture-early', 4);
  SELECT place_order('refunds', 100, 'refunded', 'h');
  SELECT refund_order('refunds', id_of('refunded'), 'refund-early', 10);

  SELECT credit_wallet('dated', 10, 'used-up', expires_at => in_days(500));
  SELECT place_order('dated', 10, 'uses-up', 'h');
  SELECT credit_wallet('dated', 10, 'ran-out', expires_at => in_days(1));
  SELECT purse.advance_clock('2 days');
  SELECT credit_wallet('dated', 10, 'drawn-on', expires_at => in_days(400));
  SELECT credit_wallet('dated', 10, 'first-left', expires_at => in_days(600));
  SELECT credit_wallet('dated', 10, 'second-left', expires_at => in_days(700));

  SELECT credit_wallet('giver', 5, 'giver-dated', expires_at => in_days(500));
  SELECT purse.open_wallet(who) FROM unnest('{taker, friend}'::text[]) AS who;
  SELECT transfer_funds('giver', 'taker', 3, 'gift');
  SELECT transfer_funds('giver', 'friend', 2, 'gift-with-note', details => '"for you"');
  SELECT transfer_funds('giver', 'idle', 7, 'plain-gift', details => '"thanks"')$$);
CALL given($$SELECT purse.subscribe('mail')$$);
CALL given($$
  SELECT credit_wallet('mailed', 50, 'mailed-fund');
  SELECT place_order('mailed', 5, 'unread', 'h');
  SELECT refund_order('mailed', id_of('unread'), 'unread-refund', 1);
  SELECT purse.ack_events('mail', ARRAY[id_of('mailed-fund'), id_of('unread-refund')]);
  SELECT purse.advance_clock('10 days')$$);
SELECT purse.now() AS cut, id_of('idle-order') AS idle_order, id_of('refunded') AS refunded,
       id_of('used-up') AS used_up \gset
CALL given($$
  SELECT purse.advance_clock('10 days');
  SELECT place_order('busy', 1, 'busy-late', 'h');
  SELECT capture_order('holds', id_of('captured-late'), 'capture-late', 8);
  SELECT void_order('holds', id_of('voided-late'), 'void-late');
  SELECT refund_order('refunds', id_of('refunded'), 'refund-late', 20);
  SELECT place_order('dated', 10, 'draws-on', 'h');
  SELECT purse.advance_clock('80 days')$$);

SELECT figures(:'cut') AS figures \gset
CALL purse.prune(:'cut');
SELECT is(figures(:'cut'), :'figures', 'wallets, and the reports from the cut on, are as they were');
SELECT is_empty('SELECT * FROM purse.reconcile()', 'the books reconcile');

SELECT is(keys_of('idle') || history('idle'), '', 'an idle wallet keeps no entry');
SELECT is(keys_of('nobody'), '', 'declines go, those of no wallet too');
SELECT is(keys_of('busy'), 'busy-late', 'later entries stay');
SELECT is(keys_of('holds'), 'capture-late captured-late open void-late',
          'a hold stays if it was captured after the cut, or is still booked as open');
SELECT is(keys_of('refunds'), 'refund-late', 'a later refund does not keep its order');
SELECT is(keys_of('dated') || ': ' || history('dated'),
          'drawn-on draws-on first-left second-left: credit 10, credit 10, credit 10, order -10',
          'a dated credit stays if it has points left or a kept order drew on it');
SELECT is(history('taker'), 'transfer_in 3', 'so does a transfer that brought dated points');
SELECT is(keys_of('giver'), 'gift-with-note giver-dated',
          'its other side stays only for the sake of its details, with the credit that it drew on');
CALL given($$SELECT purse.redact('giver')$$);
SELECT is(rows_of($$SELECT details IS NULL FROM purse.journal WHERE user_id = 'friend'$$), '{(t)}', 'which redact still reaches');
SELECT is(keys_of('mailed'), 'unread unread-refund', 'an unacknowledged order stays, with its refunds');
SELECT is(rows_of($$SELECT idem_key FROM purse.poll_events('mail') WHERE user_id = 'mailed'$$), '{(unread)}',
          'and is still offered');

SELECT is(status(place_order('idle', 10, 'idle-order', 'h', order_ref => 'A')), 'key_conflict',
          'the same request with a pruned key gets key_conflict');
SELECT is(status(credit_wallet('idle', 5, 'idle-declined')), 'key_conflict', 'as does any verb, and a decline''s key');
SELECT is(status(credit_wallet('nobody', 5, 'no-wallet')), 'key_conflict', 'a credit too');
SELECT is(wallet('nobody'), NULL, 'which opens no wallet');
SELECT is(status(refund_order('idle', :idle_order, 'idle-adjust')), 'key_conflict', 'it ranks before unknown_order');
SELECT is(answers($$place_orders(ARRAY['busy', 'busy', 'idle'], '{1,1,1}', '{busy-1,fresh,idle-fund}', '{h,h,h}')$$),
          '{"key_conflict 1", "ok 1 balance=953 available=953 v12", "key_conflict 1"}', 'in a batch it stops only its own order');
SELECT is(answers($$place_orders(ARRAY['busy', 'busy'], '{1,1}', '{sunk,busy-2}', '{h,h}', all_or_nothing => true)$$),
          '{"batch_aborted 1", "key_conflict 1"}', 'and sinks one that is all or nothing');

SELECT is(status(refund_order('refunds', :refunded, 'again')), 'unknown_order', 'a pruned order is unknown');
SELECT is((r.status, r.id), ('duplicate_order'::purse.status, :idle_order::bigint), 'but its ref still guards')
FROM place_order('idle', 10, 'second', 'h', order_ref => 'A') r;
SELECT is(status(purse.adjust_wallet('dated', -1, 'fix', 'why', credit_id => :used_up)), 'unknown_credit',
          'a pruned credit is unknown');
SELECT is(status(refund_order('holds', id_of('captured-late'), 'back', 9)), 'exceeds_order',
          'a kept order remembers what was captured');
SELECT is(said(refund_order('mailed', id_of('unread'), 'rest')), 'ok 4 balance=50 available=50 v4', 'and what was refunded');
SELECT is(said(place_order('idle', 1, 'awake', 'h')), 'ok 1 balance=995 available=995 v5', 'versions carry on');

SELECT throws_ok(format('SELECT purse.balance_at(%L, %L)', 'busy', :'cut'::timestamptz - interval '1 microsecond'), '55000',
                 NULL, 'balance_at refuses a time before the cut');
SELECT throws_ok(format('SELECT purse.settlement(%1$L, %1$L)', :'cut'::date), '55000', NULL,
                 'and settlement a day that began before it');
SELECT throws_ok($$DELETE FROM purse.entry WHERE user_id = 'holds'$$, '23000', NULL, 'the journal still refuses a DELETE');

CALL purse.prune(:'cut'::timestamptz - interval '1 year');
SELECT throws_ok(format('SELECT purse.balance_at(%L, %L)', 'busy', :'cut'::timestamptz - interval '1 day'), '55000', NULL,
                 'an earlier prune does not move the cut back');

-- Damage, before and after a prune.
CALL given($$UPDATE purse.wallet SET balance = balance + 1 WHERE user_id = 'busy'$$);
CALL given($$SELECT purse.unsubscribe('mail')$$);
CALL given($$SELECT purse.advance_clock('1000 days')$$);
CALL purse.maintain();
CALL purse.prune(in_days(-90));
SELECT is(keys_of('giver'), 'giver-dated', 'a credit outlasts by one prune the transfer that drew on it');
CALL purse.prune(in_days(-90));
SELECT is(keys_of('busy'), 'busy-late fresh', 'a wallet that does not reconcile is passed over');
SELECT is_empty($$SELECT * FROM purse.journal WHERE user_id <> 'busy'$$, 'all else goes once nothing needs it');
SELECT is_empty('SELECT id FROM purse.order_state UNION ALL SELECT id FROM purse.credit_record', 'with its other rows');
CALL given($$UPDATE purse.wallet SET version = version + 1 WHERE user_id = 'idle'$$);
SELECT is(rows_of('SELECT * FROM purse.reconcile() ORDER BY 1'), '{"(busy,points,balance,953,954)","(idle,points,version,5,6)"}',
          'reconcile finds damage in a wallet that has lost some of its entries, or all');
SELECT balance AS had FROM purse.wallet WHERE user_id = 'idle' \gset
CALL given($$DELETE FROM purse.wallet WHERE user_id = 'idle'$$);
SELECT is(rows_of($$SELECT expected, actual FROM purse.reconcile() WHERE user_id = 'idle' AND problem = 'balance'$$),
          ARRAY[format('(%s,)', :had)], 'and the loss of such a wallet''s row');

CALL given('SELECT purse.reset_books()');
SELECT is(status(credit_wallet('idle', 1, 'idle-fund')), 'ok', 'reset_books frees pruned keys');
SELECT is(purse.balance_at('idle', '2000-01-01'), 0::bigint, 'and forgets the cut');

BEGIN;
\ir ../lib/finish.sql
