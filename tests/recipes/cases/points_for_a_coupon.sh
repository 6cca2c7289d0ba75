# shellcheck shell=bash
# Block 1 swaps.

swap() { as_app block 1 user=ann swap="$1" | xargs; }
holdings() { sql "SELECT asset, balance FROM purse.wallets ORDER BY asset" | xargs; }

sql "SELECT credit_wallet('ann', 499, 'fund')" >/dev/null
tap_like "a user who cannot pay is declined" "$(swap s1)" insufficient_funds
tap_is "and has no coupon" "$(holdings)" "points 499"
sql "SELECT credit_wallet('ann', 501, 'top-up')" >/dev/null
tap_is "a swap makes both changes, once" "$(swap s1), $(swap s1), $(holdings)" "1 500, 1 500, coupon 1 points 500"

swaps=()
for number in {2..6}; do
  swap "s$number" >/dev/null &
  swaps+=($!)
done
wait "${swaps[@]}"
tap_is "of five at once, only the one that is paid for gets a coupon" "$(holdings)" "coupon 2 points 0"
