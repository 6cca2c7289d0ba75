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

sql "TRUNCATE low_balance_alert;
     SELECT set_allowance('cy', 'plan', 500, 'cy', every => '1 day', rollover => 50);
     SELECT set_allowance('di', 'plan', 500, 'di', every => '1 day'), set_allowance('di', 'plan', 60, 'less', every => '1 day');
     SELECT purse.advance_clock('73 hours')" >/dev/null
sql "CALL purse.maintain()" >/dev/null
block 2 low=100 >/dev/null
tap_is "renewals make no alert, but for one that leaves too little" "$(alerts)" "di 60"

# The poller's page ends between the expiry and the new points.
sql "TRUNCATE low_balance_alert; SELECT set_allowance('di', 'plan', 0, 'ends'); SELECT purse.advance_clock('1 day');
     SELECT place_order('cy', 460, 'o5', 'h')" >/dev/null
sed -i 's/, 1000)/, 1)/' 2.sql
for _ in {1..6}; do block 2 low=100 >/dev/null; done
tap_is "nor does one that is read an event at a time, while the order after it does" "$(block 2 low=100)$(alerts)" "0 cy 90"
