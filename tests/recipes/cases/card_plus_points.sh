# shellcheck shell=bash
# Blocks: 1 holds, 2 captures, 3 voids.

sql "SELECT purse.start_sandbox(); SELECT credit_wallet('ann', 1000, 'fund')" >/dev/null
checkout=(user=ann points=600 'cart={"item": "Jo'\''s mug"}')

read -r status order_id <<<"$(block 1 "${checkout[@]}" checkout=declined)"
tap_is "the points are held" "$status $(sql "SELECT available FROM get_wallet('ann')")" "ok 400"
tap_is "a declined card gives them back" "$(block 3 user=ann checkout=declined order_id="$order_id")" "ok 1000"
tap_is "a hold that has ended cannot be captured" \
  "$(block 2 user=ann checkout=declined order_id="$order_id")" "wrong_order_state 1000"

read -r status order_id <<<"$(block 1 "${checkout[@]}" checkout=accepted)"
sql "SELECT purse.advance_clock('9 minutes')" >/dev/null
tap_is "a second start finds the same hold" "$(block 1 "${checkout[@]}" checkout=accepted)" "ok $order_id"
sql "SELECT purse.advance_clock('9 minutes')" >/dev/null
tap_is "and has its own ten minutes: an accepted card spends the points" "$(block 2 user=ann checkout=accepted order_id="$order_id")" "ok 400"
tap_is "a start after that skips the card" "$(block 1 "${checkout[@]}" checkout=accepted)" "wrong_order_state $order_id"
tap_is "and the capture says that it was completed" "$(block 2 user=ann checkout=accepted order_id="$order_id")" "ok 400"

tap_is "a decline stays a decline" \
  "$(block 1 "${checkout[@]}" checkout=poor)$(block 1 "${checkout[@]}" checkout=poor)" "insufficient_funds insufficient_funds "

read -r status order_id <<<"$(block 1 "${checkout[@]}" points=300 checkout=crashed)"
sql "SELECT purse.advance_clock('11 minutes')" >/dev/null
tap_is "a start after the hold has lapsed skips the card" "$(block 1 "${checkout[@]}" points=300 checkout=crashed)" \
  "wrong_order_state $order_id"
tap_is "and the capture says that it was not completed" "$(block 2 user=ann checkout=crashed order_id="$order_id")" \
  "wrong_order_state 400"
