# shellcheck shell=bash
# Blocks: 1 makes the tables, 2 makes bills, 3 charges them.

bills() {
  sql "SELECT string_agg(concat_ws(' ', user_id, amount, status), ', ' ORDER BY user_id, id) FROM bill"
}
balances() {
  sql "SELECT string_agg(balance::text, ' ' ORDER BY user_id) FROM purse.wallets"
}

tap_is "the tables are made, and a run with nothing due does nothing" "$(block 1)$(block 2 price=3)$(block 3)" ""
sql "SELECT credit_wallet('ann', 100, 'ann'), credit_wallet('bob', 10, 'bob');
     INSERT INTO unbilled_usage VALUES ('ann', 4), ('bob', 7), ('ann', 6), ('cy', 1)" >/dev/null

block 2 price=3
block 3
tap_is "each user gets one bill, with its own outcome" "$(bills)" \
  "ann 30 ok, bob 21 insufficient_funds, cy 3 unknown_wallet"

sql "SELECT credit_wallet('bob', 20, 'top-up'); INSERT INTO unbilled_usage VALUES ('ann', 1)" >/dev/null
block 2 price=3
block 3
tap_is "late usage goes on a new bill, and a top-up lets an old one through" "$(bills)" \
  "ann 30 ok, ann 3 ok, bob 21 ok, cy 3 unknown_wallet"
tap_is "the wallets paid those bills" "$(balances)" "67 9"

sql "UPDATE bill SET order_id = NULL"
block 3
tap_is "a bill that is sent again under a new key is not paid twice" "$(balances)" "67 9"
