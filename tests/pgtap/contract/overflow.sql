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

CALL given($$SELECT credit_wallet('sum', 9223372036854775787, 'sum'); SELECT pay_order('sum', ARRAY['ann'], '{5}', 'sale', 'h');
             SELECT grant_credit('sum', 15, 'pending', starts_at => '2101-06-01')$$);
SELECT refuses($$purse.allow_overdraft('sum', 11)$$, 'amount', 'balance, pending points and overdraft must fit together');
SELECT is((SELECT available FROM purse.allow_overdraft('sum', 10)), 9223372036854775792, 'they may just fit');
SELECT is((SELECT available FROM purse.allow_overdraft('sum', 10)), 9223372036854775792, 'a new overdraft replaces the old');
SELECT refuses(call, argument, call || ' cannot add to them') FROM (VALUES
  ($$credit_wallet('sum', 1, 'k')$$, 'amount'),
  ($$grant_credit('sum', 1, 'k')$$, 'amount'),
  ($$grant_credit('sum', 1, 'k', starts_at => '2101-06-01')$$, 'amount'),
  ($$purse.adjust_wallet('sum', 1, 'k', 'why')$$, 'delta'),
  ($$transfer_funds('ann', 'sum', 1, 'k')$$, 'amount'),
  ($$pay_order('ann', ARRAY['max', 'sum'], '{1,1}', 'k', 'h')$$, 'amount'),
  ($$refund_payment('sum', id_of('sale'), ARRAY['ann'], '{1}', 'k')$$, 'amount')) AS too_much (call, argument);

CALL given($$SELECT credit_wallet('min', 3, 'min'); SELECT hold_order('min', 1, 'hold-' || n, 'h') FROM generate_series(1, 3) n$$);
SELECT is(said(finish_order('min', id_of('hold-1'), 9223372036854775807, 'deep')),
          'ok 9223372036854775807 balance=-9223372036854775804 available=-9223372036854775806 v5', 'debt can be huge');
SELECT refuses($$finish_order('min', id_of('hold-2'), 9223372036854775807, 'k')$$, 'amount', 'but a cost cannot wrap it round');
SELECT refuses($$finish_order('min', id_of('hold-2'), 4, 'k')$$, 'amount', 'nor what is available');
SELECT refuses($$revoke_credit('min', id_of('min'), 3, 'k', claw_back => true)$$, 'amount', 'and nor can a claw-back');
SELECT is(status(place_order('min', 9223372036854775807, 'hopeless', 'h')), 'insufficient_funds',
          'the largest order on the deepest debt is an ordinary decline');
SELECT is(said(grant_credit('min', 9223372036854775807, 'rescue')), 'ok 9223372036854775807 balance=3 available=1 v6',
          'and the largest grant repays it');

\ir ../lib/finish.sql
