# shellcheck shell=bash
# Blocks: 1 holds, 2 makes the function, 3 charges a parcel.

# checkout USER: sets order_id.
checkout() { read -r _ order_id <<<"$(as_app block 1 user="$1" order="$1-order" points=900 cart='["lamp"]')"; }
# ship USER PARCEL POINTS
ship() { as_app block 3 user="$1" order_id="$order_id" parcel="$1-$2" points="$3"; }
wallet() { sql "SELECT balance, held FROM get_wallet('$1')"; }
days_pass() { sql "SELECT purse.advance_clock('$1 days')" >/dev/null; }

sql "SELECT purse.start_sandbox(); SELECT credit_wallet('ann', 900, 'ann')" >/dev/null
tap_is "the function is made" "$(as_app block 2)" ""
checkout ann
days_pass 20
first=$(ship ann 1 200)
tap_is "a parcel is paid from the hold, though nothing else is free" "$(wallet ann)" "700 700"
ship ann 2 300 >/dev/null
tap_is "a repeat, even after the next parcel, charges nothing" "$(ship ann 1 200) $(wallet ann)" "$first 400 400"
tap_like "a repeat with another price is refused" "$(ship ann 1 100)" key_conflict
tap_like "so is a parcel for more than is left" "$(ship ann 3 401)" exceeds_order
days_pass 20
tap_is "the last parcel ends the hold, once" "$(ship ann 3 400) $(ship ann 3 400) $(wallet ann)" "$order_id $order_id 0 0"
tap_like "no parcel follows it" "$(ship ann 4 1)" wrong_order_state
tap_is "each parcel is refunded by itself" "$(sql "SELECT amount FROM refund_order('ann', $first, 'return')")" 200

sql "SELECT credit_wallet('bob', 900, 'bob')" >/dev/null
checkout bob
sql "SELECT bill_usage('bob', 50, 'debt', 'h')" >/dev/null
ship bob 1 200 >/dev/null
tap_is "debt that came later does not stop a parcel" "$(wallet bob)" "650 700"
days_pass 31
tap_like "a hold that has lapsed does" "$(ship bob 2 200)" wrong_order_state

sql "SELECT grant_credit('cy', 900, 'promo', expires_at => purse.now() + '1 day'), credit_wallet('cy', 500, 'cy')" >/dev/null
checkout cy
days_pass 2
tap_like "held points that have passed their date are not lost to a parcel" "$(ship cy 1 200) $(wallet cy)" \
  "charge all the rest now.* 1400 900$"
tap_is "and still pay for the whole order" "$(ship cy all 900) $(wallet cy)" "$order_id 500 0"
