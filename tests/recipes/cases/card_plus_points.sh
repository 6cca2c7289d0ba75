# shellcheck shell=bash
# Blocks: 1 holds, 2 captures, 3 voids.

sql "SELECT credit_wallet('ann', 1000, 'fund')" >/dev/null
checkout=(user=ann points=600 'cart={"item": "Jo'\''s mug"}')

read -r status order_id < <(block 1 "${checkout[@]}" checkout=declined)
tap_is "the points are held" "$status $(sql "SELECT available FROM get_wallet('ann')")" "ok 400"
tap_is "a declined card gives them back" "$(block 3 user=ann checkout=declined order_id="$order_id")" "ok 1000"
tap_is "a hold that has ended cannot be captured" \
  "$(block 2 user=ann checkout=declined order_id="$order_id")" "wrong_order_state 1000"

read -r status order_id < <(block 1 "${checkout[@]}" checkout=accepted)
tap_is "an accepted card spends them" "$(block 2 user=ann checkout=accepted order_id="$order_id")" "ok 400"
tap_is "starting again from the top finds the same order" "$(block 1 "${checkout[@]}" checkout=accepted)" "ok $order_id"
tap_is "and charges nothing more" "$(block 2 user=ann checkout=accepted order_id="$order_id")" "ok 400"
