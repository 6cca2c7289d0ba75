# shellcheck shell=bash
# Blocks: 1 grants an allowance or a cap, 2 a promotion, 3 a pack; 4 is a member's use.

# Sets the clock to the second day of the next month.
next_month() {
  sql "SET TimeZone = UTC; SELECT purse.advance_clock(date_trunc('month', purse.now()) + '1 month 1 day' - purse.now())"
}
monthly_job() {
  block 1 user=acme asset=points points=100
  block 1 user=ann asset=cap:acme points=120
  block 1 user=bob asset=cap:acme points=900
}
# use KEY MEMBER POINTS
use() {
  block 4 team=acme use="$1" member="$2" points="$3" | paste -sd ' '
}
left() {
  sql "SELECT string_agg(category || ' ' || remaining, ', ' ORDER BY priority) FROM purse.grants
       WHERE user_id = 'acme' AND remaining > 0"
}

sql "SELECT purse.start_sandbox()" >/dev/null
next_month >/dev/null
tap_is "a pack and a promotion are granted" \
  "$(block 3 team=acme points=500 purchase=p1) $(block 2 team=acme points=50 campaign=spring)" "ok ok"
monthly_job >/dev/null
tap_is "the job can run twice in a month" "$(monthly_job | paste -sd ' ') $(left)" \
  "ok ok ok allowance 100, promo 50, paid 500"

tap_is "the allowance goes first, then the promotion" "$(use u1 ann 110) $(left)" "team ok cap ok promo 40, paid 500"
tap_is "a member stops at the cap, and the team pays nothing" "$(use u2 ann 11) $(left)" \
  "team batch_aborted cap insufficient_funds promo 40, paid 500"
tap_is "another member goes on, into the pack" "$(use u3 bob 60) $(left)" "team ok cap ok paid 480"
tap_is "no cap lets the team overspend" "$(use u4 bob 481)" "team insufficient_funds cap batch_aborted"

{ next_month && monthly_job; } >/dev/null
tap_is "a new month renews the allowance and the cap" "$(use u5 ann 30) $(left)" "team ok cap ok allowance 70, paid 480"
{ next_month && monthly_job; } >/dev/null
tap_is "and neither rolls over" "$(left) $(sql "SELECT balance FROM get_wallet('ann', 'cap:acme')")" \
  "allowance 100, paid 480 120"
