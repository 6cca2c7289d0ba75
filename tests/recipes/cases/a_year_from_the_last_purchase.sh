# shellcheck shell=bash
# Block 1 records a purchase.

# buy PURCHASE POINTS [USER]
buy() { as_app block 1 user="${3:-ann}" purchase="$1" points="$2" | xargs; }
dated() {
  sql "SELECT sum(remaining), (expires_at AT TIME ZONE 'UTC')::date FROM purse.grants WHERE remaining > 0 GROUP BY 2 ORDER BY 2" | xargs
}

sql "SELECT purse.start_sandbox()" >/dev/null
go_to '2101-03-01 12:00Z'
tap_is "the first points last a year" "$(buy hat 100), $(dated)" "100 100, 100 2102-03-01"
sql "SELECT place_order('ann', 30, 'spent', 'h')" >/dev/null
sql "SELECT grant_credit('ann', 5, 'promo', category => 'promo', expires_at => '2101-12-24 12:00Z')" >/dev/null
go_to '2101-11-01 12:00Z'
tap_is "a purchase moves them all, and no other category" "$(buy coat 50), $(dated)" "50 125, 5 2101-12-24 120 2102-11-01"

go_to '2102-06-01 12:00Z'
tap_is "a purchase that is sent again moves nothing" "$(buy hat 100), $(dated)" "100 100, 120 2102-11-01"
tap_is "one that earns nothing moves the date" "$(buy gum 0), $(dated)" "120, 120 2103-06-01"
tap_is "and is no error for a user without a wallet" "$(buy mint 0 bob)" ""
sql "SELECT refund_order('ann', id, 'refund') FROM purse.requests WHERE idem_key = 'spent'" >/dev/null
tap_is "refunded points have the new date" "$(dated)" "150 2103-06-01"

go_to '2103-06-02 12:00Z'
tap_is "a purchase a day too late brings nothing back" "$(buy scarf 7), $(dated)" "7 7, 7 2104-06-02"
