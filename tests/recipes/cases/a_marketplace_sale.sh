# shellcheck shell=bash
# Blocks: 1 pays, 2 refunds, 3 shows what came from promotions.

balances() {
  sql "SELECT string_agg(user_id || ' ' || balance, ', ' ORDER BY user_id) FROM purse.wallets"
}

sql "SELECT grant_credit('ann', 400, 'promo', category => 'promo'), purse.open_wallet('jo'), purse.open_wallet('fees')" >/dev/null
mugs=(buyer=ann seller=jo price=99 fee=7)

read -r status order_id <<<"$(block 1 "${mugs[@]}" items=3 sale=s1 cart='["mug"]')"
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
tap_is "a sale that came back whole leaves nothing from promotions" "$(block 3 category=promo)" ""

# Bo pays 200: first a promotion of 60, and then bought points. Kim has a promotion of her own.
sql "SELECT grant_credit('bo', 60, 'promo-bo', category => 'promo'), credit_wallet('bo', 500, 'bought'),
  grant_credit('kim', 500, 'promo-kim', category => 'promo')" >/dev/null
lamps=(buyer=bo seller=kim price=50 fee=5)
read -r _ order_id <<<"$(block 1 "${lamps[@]}" items=4 sale=s2 cart='["lamp"]')"
tap_is "the payees share the promotion that the buyer spent" "$(block 3 category=promo)" $'kim points 54.00\nfees points 6.00'
tap_is "and hold it as plain points" "$(sql "SELECT count(*) FROM purse.grants WHERE user_id = 'fees'")" 0
sql "SELECT transfer_funds('kim', 'bo', 500, 'gift'), place_order('kim', 180, 'spent', 'h'),
  grant_credit('kim', 500, 'promo-kim-2', category => 'promo')" >/dev/null
block 2 "${lamps[@]}" order_id="$order_id" items=3 return=r5 >/dev/null
tap_is "a refund returns bought points first, and the seller's own promotion does not count" "$(block 3 category=promo)" \
  $'kim points 45.00\nfees points 5.00'
