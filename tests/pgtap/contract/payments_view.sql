-- purse.payments says who was paid for an order, and what each has returned.
\ir ../lib/begin.sql

CALL given($$SELECT credit_wallet('ann', 1000, 'ann'), credit_wallet('bob', 1000, 'bob');
             SELECT FROM purse.open_wallet('shop'), purse.open_wallet('fees') fees;
             SELECT pay_order('ann', ARRAY['shop', 'fees'], ARRAY[90, 10], 'sale', 'h');
             SELECT pay_order('bob', ARRAY['shop', 'fees'], ARRAY[50, 0], 'other', 'h');
             SELECT pay_order('bob', ARRAY['shop'], ARRAY[5000], 'declined', 'h'), transfer_funds('ann', 'shop', 7, 'gift');
             SELECT refund_payment('ann', id_of('sale'), ARRAY['shop'], ARRAY[30], 'back');
             SELECT refund_payment('ann', id_of('sale'), ARRAY['fees', 'shop'], ARRAY[4, 6], 'more')$$);

SELECT same_rows(format($$SELECT concat_ws(' ', to_user_id, asset, amount, refunded) FROM purse.payments
                          WHERE user_id = 'ann' AND order_id = %s ORDER BY 1$$, id_of('sale')),
                 ARRAY['fees points 10 4', 'shop points 90 36'], 'an order has a row for each payee');
SELECT same_rows($$SELECT concat_ws(' ', user_id, amount, refunded) FROM purse.payments WHERE to_user_id = 'shop' ORDER BY 1$$,
                 ARRAY['ann 90 36', 'bob 50 0'], 'a payee has one for each payment, and none for a transfer or a decline');
SELECT same_rows($$SELECT concat_ws(' ', to_user_id, amount) FROM purse.payments WHERE user_id = 'bob' ORDER BY 1$$,
                 ARRAY['fees 0', 'shop 50'], 'a part of 0 is there too');
SELECT same_rows($$SELECT DISTINCT order_id, created_at FROM purse.payments WHERE user_id = 'ann'$$,
                 $$SELECT id, created_at FROM purse.orders WHERE user_id = 'ann'$$, 'the id and date are the order''s');

\ir ../lib/finish.sql
