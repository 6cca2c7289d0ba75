# shellcheck shell=bash
# Blocks: 1 lists the movements, 2 the grants and open holds.

sql "SELECT purse.start_sandbox();
     SELECT grant_credit('ann', 30, 'promo', category => 'promo', priority => 10, expires_at => purse.now() + '1 day');
     SELECT grant_credit('ann', 50, 'pack', category => 'paid'), credit_wallet('ann', 20, 'plain');
     SELECT credit_wallet('ann', 7, 'stamps', 'stamps'), credit_wallet('bob', 1, 'bob');
     SELECT refund_order('ann', id, 'refund', 15) FROM place_order('ann', 40, 'order', 'h');
     SELECT purse.adjust_wallet('ann', -3, 'typo', 'why'), purse.advance_clock('2 days')" >/dev/null

movements() { as_reader block 1 user=ann | sed -E 's/ [0-9-]{10} [0-9:.+-]+//'; }
tap_is "each grant is followed by what became of it" "$(movements)" "1 promo credit  30
1 promo order 6 -30
1 promo refund 6 5
2 paid credit  50
2 paid order 6 -10
2 paid refund 6 10
  credit  20
  adjustment  -3"
tap_like "an expiry that is not booked shows in the grants" "$(as_reader block 2 user=ann | xargs)" \
  '^1 promo expired 0 [0-9 :.+-]+ 2 paid active 50$'

sql "SELECT hold_order('ann', 12, 'held', 'h', order_ref => 'SO-9')" >/dev/null
tap_like "once booked it is a movement" "$(movements)" '1 promo expiry  -5'
tap_like "and points on hold show with their order" "$(as_reader block 2 user=ann | xargs)" '2 paid active 38 [0-9]+ SO-9 12 '
