# shellcheck shell=bash
# Blocks: 1 makes the function, 2 calls it.

# pay CHECKOUT TOTAL [FIRST SECOND]
pay() {
  block 2 checkout="$1" total="$2" first="${3:-b}" second="${4:-a}"
}
balances() {
  sql "SELECT string_agg(balance::text, ' ' ORDER BY user_id) FROM purse.wallets"
}

tap_is "the function is made" "$(block 1)" ""
sql "SELECT credit_wallet('a', 30, 'a'), credit_wallet('b', 50, 'b')" >/dev/null

tap_like "an unknown card raises" "$(pay c0 40 a nothing)" unknown_wallet
tap_is "two cards cover a total" "$(pay c1 40) $(balances)" "0 0 40"
tap_is "a retry replays" "$(pay c1 40) $(balances)" "0 0 40"
tap_is "what they cannot cover is left to pay" "$(pay c2 100) $(balances)" "60 0 0"

sql "SELECT credit_wallet('a', 500, 'top-up')" >/dev/null
tap_is "a retry after a top-up still replays" "$(pay c2 100) $(balances)" "60 500 0"
tap_like "a retry with another total is refused" "$(pay c2 101)" key_conflict
tap_is "a card that is given twice pays once" "$(pay c3 600 a a) $(balances)" "100 0 0"
