# shellcheck shell=bash
# Blocks: 1 pays, 2 refunds.

balances() {
  sql "SELECT string_agg(user_id || ' ' || balance, ', ' ORDER BY user_id) FROM purse.wallets"
}

sql "SELECT grant_credit('ann', 400, 'promo', category => 'promo'), purse.open_wallet('jo'), purse.open_wallet('fees')" >/dev/null
mugs=(buyer=ann seller=jo price=99 fee=7)

read -r status order_id < <(block 1 "${mugs[@]}" items=3 sale=s1 cart='["mug"]')
tap_is "the seller and the fee are paid" "$status $(balances)" "ok ann 103, fees 21, jo 276"
tap_is "a retry finds the same order" "$(block 1 "${mugs[@]}" items=3 sale=s1 cart='["mug"]')" "ok $order_id"

mugs+=(order_id="$order_id")
tap_is "one item comes back, with its fee" "$(block 2 "${mugs[@]}" items=1 return=r1) $(balances)" \
  "ok 99 ann 202, fees 14, jo 184"
tap_is "no more come back than were sold" "$(block 2 "${mugs[@]}" items=3 return=r2)" "exceeds_order 297"
sql "SELECT place_order('jo', 100, 'payout', 'h')" >/dev/null
tap_is "a seller who has spent the points cannot refund" "$(block 2 "${mugs[@]}" items=2 return=r3)" "insufficient_funds 198"
sql "SELECT purse.allow_overdraft('jo', 100)" >/dev/null
tap_is "but can with an overdraft" "$(block 2 "${mugs[@]}" items=2 return=r4) $(balances)" "ok 198 ann 400, fees 0, jo -100"
