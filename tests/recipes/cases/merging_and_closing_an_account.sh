# shellcheck shell=bash
# Blocks: 1 makes the function, 2 calls it. An admin who is no superuser runs them.

# close USER [HEIR]
close() { as_app block 2 user="$1" heir="${2:-}"; }
wallets() { sql "SELECT asset, available, frozen FROM purse.wallets WHERE user_id = '$1' ORDER BY asset" | xargs; }

sql "SELECT purse.grant_access('shop', 'admin'), purse.start_sandbox();
     SELECT credit_wallet('old', 100, 'plain'), credit_wallet('old', 7, 'stamps', 'stamps'), credit_wallet('ann', 1, 'ann');
     SELECT place_order('old', 10, 'order', 'h');
     SELECT set_allowance('old', 'plan', 50, 'plan'), purse.set_limit('old', 'cap', 20), purse.allow_overdraft('old', 500);
     SELECT hold_order('old', 1, 'hold', 'h', asset => 'stamps')" >/dev/null
tap_is "the function is made" "$(as_app block 1)" ""

tap_like "an open hold stops a merge" "$(close old ann)" "the wallet of stamps has a hold"
tap_is "and no wallet has changed" "$(wallets old), $(wallets ann)" "points 640 f stamps 6 f, points 1 f"
sql "SELECT purse.advance_clock('1 hour')" >/dev/null
tap_is "a merge moves every asset, past a limit and without the overdraft, once" \
  "$(close old ann)$(close old ann)$(wallets old), $(wallets ann)" "points 0 t stamps 0 t, points 141 f stamps 7 f"
sql "SELECT purse.advance_clock('40 days')" >/dev/null
tap_is "the moved points keep their date, and the old plan gives no more" "$(wallets old), $(wallets ann)" \
  "points 0 t stamps 0 t, points 91 f stamps 7 f"

sql "SELECT refund_order('old', id, 'refund') FROM purse.requests WHERE idem_key = 'order'" >/dev/null
tap_like "points do not leave a frozen wallet" "$(close old ann)" wallet_frozen
sql "SELECT purse.unfreeze_wallet('old')" >/dev/null
tap_is "unfrozen, it passes a late refund on" "$(close old ann)$(wallets ann)" "points 101 f stamps 7 f"
tap_is "without an heir the points are written off" "$(close ann)$(wallets ann)" "points 0 t stamps 0 t"

sql "SELECT purse.open_wallet('bob'); SELECT bill_usage('bob', 5, 'debt', 'h');
     SELECT grant_credit('cy', 5, 'reward', starts_at => purse.now() + '1 day')" >/dev/null
tap_like "debt is not left behind" "$(close bob)" "the wallet of points has"
tap_like "nor is a grant that has not started" "$(close cy ann)" "the wallet of points has"
