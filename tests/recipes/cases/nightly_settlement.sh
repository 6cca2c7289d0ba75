# shellcheck shell=bash
# Blocks: 1 makes the table and the procedure, 2 is the nightly call.

tap_is "the job is installed" "$(block 1)" ""
sql "SELECT credit_wallet('ann', 1000, 'fund');
     SELECT refund_order('ann', id, 'refund', 50) FROM place_order('ann', 300, 'order', 'h');
     SELECT purse.adjust_wallet('ann', -5, 'adjust', 'why');
     SELECT hold_order('ann', 10, 'lapses', 'h', '1 microsecond')" >/dev/null

tap_is "the nightly call runs, and is safe to repeat" "$(block 2)$(block 2)" ""
tap_is "it books due expiries" "$(sql "SELECT count(*) FROM purse.journal WHERE kind = 'hold_expiry'")" 1
tap_is "it leaves today open" \
  "$(sql "SELECT count(*) FROM daily_settlement WHERE day >= (now() AT TIME ZONE 'Europe/London')::date")" 0

# Stand-ins for later nights. Sums over the days keep the test true when it runs across midnight.
first_day=$(sql "SELECT (min(created_at) AT TIME ZONE 'Europe/London')::date FROM purse.journal")
sql "CALL close_books('Europe/London', '$first_day')"
sql "SELECT place_order('ann', 45, 'late', 'h')" >/dev/null
sql "CALL close_books('Europe/London', date '$first_day' + 3)"
tap_is "a later run makes up for missed nights and takes in a late order" \
  "$(sql "SELECT count(*), sum(credited), sum(spent), sum(refunded), sum(adjusted), min(closing)
          FROM daily_settlement WHERE day >= '$first_day'")" "4 1000 345 50 -5 700"

sql "UPDATE purse.wallet SET balance = balance + 1"
tap_like "it stops when the books are wrong" "$(block 2)" 'the books do not reconcile: \(ann,points'
sql "UPDATE purse.wallet SET balance = balance - 1"
