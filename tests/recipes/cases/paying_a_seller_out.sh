# shellcheck shell=bash
# Blocks: 1 makes the function, 2 starts a payout, 3 undoes one that failed.

# pay_out PAYOUT POINTS
pay_out() { as_app block 2 seller=jo payout="$1" points="$2"; }
has() { sql "SELECT balance FROM get_wallet('jo')"; }

sql "SELECT credit_wallet('jo', 9000, 'earned')" >/dev/null
tap_is "the function is made" "$(as_app block 1)" ""
tap_is "a payout takes the points once, however often it is started" "$(pay_out p1 9000) $(pay_out p1 9000) $(has)" "t t 0"
tap_like "they cannot be paid out twice" "$(pay_out p2 9000)" insufficient_funds
tap_is "a failure returns them once" "$(as_app block 3 payout=p1) $(as_app block 3 payout=p1) $(has)" "ok ok 9000"
tap_is "a payout that has failed is not sent again" "$(pay_out p1 9000) $(has)" "f 9000"
tap_is "a failure of an unknown payout returns nothing" "$(as_app block 3 payout=p9)$(has)" 9000

sql "SELECT purse.allow_overdraft('jo', 500), hold_order('jo', 1000, 'held', 'h')" >/dev/null
tap_like "neither an overdraft nor held points are paid out" "$(pay_out p2 8001) $(has)" "an overdraft cannot be paid out.* 9000$"
tap_is "the rest is" "$(pay_out p2 8000) $(has)" "t 1000"
sql "SELECT bill_usage('jo', 1200, 'later', 'h')" >/dev/null
tap_is "and later debt does not stop a restart of that payout" "$(pay_out p2 8000)" t
