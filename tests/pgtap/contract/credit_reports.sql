-- What the views and reports make of grants, debt and payments.
\ir ../lib/begin.sql

CALL given($$
  SELECT grant_credit('ann', 30, 'promo', category => 'promo', priority => 10, expires_at => '2101-01-01Z');
  SELECT grant_credit('ann', 50, 'pack', category => 'paid'), credit_wallet('ann', 20, 'plain');
  SELECT purse.open_wallet('bob'), purse.open_wallet('shop'), purse.open_wallet('fees'), purse.allow_overdraft('ann', 9);
  SELECT transfer_funds('ann', 'bob', 35, 'gift');
  SELECT pay_order('ann', ARRAY['shop', 'fees'], ARRAY[45, 5], 'sale', 'h');
  SELECT refund_payment('ann', id_of('sale'), ARRAY['shop'], ARRAY[10], 'return');
  SELECT hold_order('ann', 10, 'estimate', 'h');
  SELECT finish_order('ann', id_of('estimate'), 40, 'cost');
  SELECT grant_credit('ann', 100, 'second pack', category => 'paid');
  SELECT revoke_credit('ann', id_of('second pack'), 4, 'revoke'), place_order('ann', 0, 'free', 'h')$$);

SELECT same_rows(
  $$SELECT concat_ws(' ', j.version, a.kind, a.category, a.delta)
    FROM purse.allocations a JOIN purse.journal j ON j.user_id = a.user_id AND j.id = a.entry_id
    WHERE a.user_id = 'ann' ORDER BY j.version, a.kind, a.category$$,
  ARRAY['1 credit promo 30', '2 credit paid 50', '3 credit 20', '4 transfer_out paid -5', '4 transfer_out promo -30',
        '5 payment paid -45', '5 payment -5', '6 payment_refund paid 5', '6 payment_refund 5', '8 capture paid -5',
        '8 capture -35', '9 credit paid 100', '9 repayment paid -15', '9 repayment 15', '10 revocation paid -4'],
  'allocations split each delta by grant; a hold and a free order have none');
SELECT is_empty($$
  SELECT j.id FROM purse.journal j LEFT JOIN purse.allocations a ON a.user_id = j.user_id AND a.entry_id = j.id
  GROUP BY j.user_id, j.id, j.delta HAVING coalesce(sum(a.delta), 0) <> j.delta$$, 'in every wallet they add up to the delta');
SELECT same_rows($$SELECT concat_ws(' ', category, priority, amount, remaining, state, extract(year FROM expires_at AT TIME ZONE 'UTC'))
                   FROM purse.grants WHERE user_id = 'bob' ORDER BY priority$$,
                 ARRAY['promo 10 30 30 active 2101', 'paid 50 5 5 active'], 'a transfer brings a grant for each set of terms');
SELECT same_rows($$SELECT concat_ws(' ', category, delta) FROM purse.allocations WHERE user_id = 'bob' ORDER BY delta$$,
                 ARRAY['paid 5', 'promo 30'], 'and though they share an id, each has its own category');
SELECT same_rows($$SELECT remaining FROM purse.grants WHERE user_id = 'ann' ORDER BY starts_at$$, ARRAY[0, 0, 81],
                 'grants lists those that are used up too');
SELECT same_rows($$SELECT concat_ws(' ', user_id, idem_key, amount, refunded, state) FROM purse.orders ORDER BY created_at$$,
                 ARRAY['ann sale 50 10 paid', 'ann estimate 40 0 paid', 'ann free 0 0 paid'],
                 'a payment is one order, under the payer; a finished hold has its real cost');
SELECT is(id_of('cost'), id_of('estimate'), 'requests has the order''s id for finish_order');
SELECT same_rows($$SELECT concat_ws(' ', user_id, asset, overdraft) FROM purse.overdrafts$$, ARRAY['ann points 9'],
                 'overdrafts lists only the wallets that have one');
SELECT is((SELECT format('+%s -%s +%s %s =%s', sum(credited), sum(spent), sum(refunded), sum(adjusted),
                         max(closing) FILTER (WHERE day = current_date + 2))
           FROM purse.settlement(current_date - 2, current_date + 2)), '+200 -40 +0 -4 =156',
          'settlement counts a revocation as adjusted, and payments not at all');

\ir ../lib/finish.sql
