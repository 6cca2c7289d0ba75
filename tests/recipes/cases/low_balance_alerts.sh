# shellcheck shell=bash
# Blocks: 1 makes the table and subscribes, 2 is the poller.

alerts() {
  sql "SELECT string_agg(user_id || ' ' || balance, ', ' ORDER BY user_id, version) FROM low_balance_alert"
}

sql "SELECT purse.start_sandbox()" >/dev/null
tap_is "with no events the poller does nothing" "$(block 1)$(block 2 low=100)" "0 "
sql "SELECT credit_wallet('ann', 150, 'ann'), credit_wallet('bob', 20, 'bob'), credit_wallet('ann', 150, 'miles', 'miles');
     SELECT place_order('ann', 50, 'o' || n, 'h') FROM generate_series(1, 3) n;
     SELECT place_order('ann', 150, 'flight', 'h', 'miles')" >/dev/null
tap_is "only the order that crosses the line makes an alert" "$(block 2 low=100)$(alerts)" "7 ann 50"
tap_is "the events are acknowledged" "$(block 2 low=100)" "0 "

sql "SELECT credit_wallet('ann', 200, 'promo', expires_at => purse.now() + '1 day');
     SELECT purse.advance_clock('2 days')" >/dev/null
sql "CALL purse.maintain()" >/dev/null
tap_is "a second fall makes a second alert, by an expiry too" "$(block 2 low=100)$(alerts)" "2 ann 50, ann 0"
