-- Balances reach the top of bigint exactly, and no verb takes one past it.
\ir ../lib/begin.sql

SELECT is(said(credit_wallet('max', 9223372036854775807, 'fill')),
          'ok 9223372036854775807 balance=9223372036854775807 available=9223372036854775807 v1',
          'a wallet holds the largest bigint');
SELECT refuses($$credit_wallet('max', 1, 'k')$$, 'amount', 'a credit cannot overflow');
SELECT refuses($$purse.adjust_wallet('max', 1, 'k', 'why')$$, 'delta', 'an adjustment cannot overflow');

CALL given($$SELECT credit_wallet('ann', 10, 'fund')$$);
SELECT refuses($$transfer_funds('ann', 'max', 1, 'k')$$, 'amount', 'a transfer cannot overflow its recipient');

CALL given($$SELECT place_order('max', 5, 'paid', 'h'); SELECT credit_wallet('max', 5, 'refill')$$);
SELECT refuses($$refund_order('max', id_of('paid'), 'k')$$, 'amount', 'a refund cannot overflow');
SELECT is(status(credit_wallet('max', 5, 'refill')), 'ok replayed', 'a replay on a full wallet is no overflow');

SELECT is(status(place_order('ann', 9223372036854775807, 'greedy', 'h')), 'insufficient_funds',
          'the largest amount is an ordinary decline');
SELECT is(said(place_order('max', 9223372036854775807, 'empty', 'h')),
          'ok 9223372036854775807 balance=0 available=0 v4', 'one order spends the largest balance');

\ir ../lib/finish.sql
