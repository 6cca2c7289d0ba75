# shellcheck shell=bash
# Blocks: 1 sets the sale up, 2 buys, 3 cancels.

holdings() {
  sql "SELECT string_agg(asset || '=' || total, ' ' ORDER BY asset)
       FROM (SELECT asset, sum(balance) AS total FROM purse.wallets GROUP BY asset) AS by_asset"
}

sql "ALTER DATABASE $PGDATABASE SET purse.lock_wait = '10min';
     SELECT credit_wallet('u' || n, 1000, 'fund-' || n) FROM generate_series(1, 13) n" >/dev/null
tap_is "twelve users get a coupon" "$(block 1 stock=5 invited="{$(echo u{1..12} | tr ' ' ,)}")" $'ok\nok 12'

buyers=()
for user in u{1..12}; do
  block 2 user="$user" purchase="first-$user" >"$user.out" &
  buyers+=($!)
done
wait "${buyers[@]}"
tap_is "of twelve at once, five get a mug and seven are told it is sold out" \
  "$(cat u*.out | grep -c '^stock ok$') $(cat u*.out | grep -c '^stock insufficient_funds$')" "5 7"
tap_is "only those five pay" "$(holdings)" "mug=0 mug-coupon=7 points=10500"

winner=$(grep -l '^stock ok$' u*.out | head -n 1)
winner=${winner%.out}
tap_is "a repeated purchase replays" "$(block 2 user="$winner" purchase="first-$winner")" "$(cat "$winner.out")"
tap_is "a coupon works once" "$(block 2 user="$winner" purchase=second)" \
  $'points batch_aborted\ncoupon insufficient_funds\nstock batch_aborted'
tap_like "a user without a coupon cannot buy" "$(block 2 user=u13 purchase=uninvited)" 'coupon unknown_wallet'

tap_is "a cancellation refunds three parts, and is safe to repeat" \
  "$(block 3 purchase="first-$winner") $(block 3 purchase="first-$winner")" "3 3"
tap_is "the mug, the coupon and the points are back" "$(holdings)" "mug=1 mug-coupon=8 points=11000"
