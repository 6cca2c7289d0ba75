-- On one server a key is unique across users. On Citus it is per user.
\ir ../lib/begin.sql

CALL given($$SELECT credit_wallet('ann', 100, 'ann'), credit_wallet('bob', 100, 'bob');
             SELECT place_order('ann', 10, 'shared', 'h')$$);

SELECT is(said(place_order('bob', 10, 'shared', 'h')), 'key_conflict 10', 'another user''s key is a conflict');
SELECT is(said(place_order('nobody', 10, 'shared', 'h')), 'key_conflict 10', 'also for a user without a wallet');
SELECT is(said(credit_wallet('new', 100, 'ann')), 'key_conflict 100', 'and for a first credit');
SELECT is(wallet('new'), NULL, 'which opens no wallet');
SELECT is(answers($$place_orders('{ann,bob}'::text[], '{1,1}', '{twice,twice}', '{h,h}')$$),
          ARRAY['ok 1 balance=89 available=89 v3', 'key_conflict 1'],
          'of two users with one key in a batch, the first has it');
SELECT is(wallet('bob'), 'balance=100 held=0 available=100 v1', 'the other user paid nothing');

CALL given($$SELECT credit_wallet('north:1', 5, 'welcome')$$);
SELECT is(status(credit_wallet('south:1', 5, 'welcome')), 'key_conflict', 'keys are shared by all tenants');
SELECT is(status(credit_wallet('south:1', 5, 'south:welcome')), 'ok', 'unless they begin with the tenant');

\ir ../lib/finish.sql
