-- transfer_funds moves points between two wallets of one asset, in one step.
\ir ../lib/begin.sql

CALL given($$SELECT credit_wallet('ann', 100, 'ann'), credit_wallet('bob', 5, 'bob'),
                    credit_wallet('ann', 9, 'miles', 'miles'), credit_wallet(1, 10, 'one'), purse.open_wallet(2)$$);

SELECT is(said(transfer_funds('ann', 'bob', 30, 'gift', details => '{"for": "lunch"}')),
          'ok 30 balance=70 available=70 v2', 'the receipt is the sender''s');
SELECT is(wallet('bob'), 'balance=35 held=0 available=35 v2', 'the recipient has the points');
SELECT same_rows($$SELECT user_id, kind::text, delta, balance, counterparty FROM purse.journal
                   WHERE counterparty IS NOT NULL ORDER BY user_id$$,
                 $$VALUES ('ann', 'transfer_out', -30::bigint, 70::bigint, 'bob'), ('bob', 'transfer_in', 30, 35, 'ann')$$,
                 'each wallet has an entry that names the other');
SELECT same_rows($$SELECT id, details FROM purse.journal WHERE kind = 'transfer_out'$$,
                 $$VALUES (id_of('gift'), '{"for": "lunch"}'::jsonb)$$, 'the receipt''s id is the sender''s entry');
SELECT is((SELECT count(*) FROM purse.requests WHERE idem_key = 'gift'), 1::bigint, 'a transfer is one request');
SELECT is_empty('SELECT * FROM purse.orders', 'and no order');

SELECT is(said(transfer_funds('ann', 'bob', 71, 'dear')), 'insufficient_funds 71 balance=70 available=70 v2',
          'a transfer cannot overdraw');
SELECT is(said(transfer_funds('nobody', 'bob', 1, 'no-sender')), 'unknown_wallet 1', 'the sender needs a wallet');
SELECT is(said(transfer_funds('ann', 'nobody', 1, 'no-recipient')), 'unknown_recipient 1 balance=70 available=70 v2',
          'so does the recipient');
SELECT is(wallet('nobody'), NULL, 'a mistyped recipient gets no wallet');
SELECT is(status(transfer_funds('ann', 'bob', 1, 'no-miles', 'miles')), 'unknown_recipient',
          'the recipient needs a wallet of that asset');
SELECT is(wallet('bob'), 'balance=35 held=0 available=35 v2', 'declines leave the recipient alone');

SELECT is(said(transfer_funds('bob', 'ann', 35, 'back')), 'ok 35 balance=0 available=0 v3',
          'a transfer may empty the wallet, in either direction');
SELECT is(status(transfer_funds(1, 2::bigint, 1, 'widths')), 'ok', 'integer ids of two widths go together');
SELECT refuses($$transfer_funds('ann', 'ann', 1, 'k')$$, 'to_user_id', 'a transfer to oneself raises');

\ir ../lib/finish.sql
