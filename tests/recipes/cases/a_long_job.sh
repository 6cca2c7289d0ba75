# shellcheck shell=bash
# Blocks: 1 holds, 2 renews, 3 finishes, 4 bills a report.

# renew USED ESTIMATE
renew() { as_app block 2 user=ann order_id="$order_id" used="$1" estimate="$2"; }
minutes_pass() { sql "SELECT purse.advance_clock('$1 minutes')" >/dev/null; }

sql "SELECT purse.start_sandbox(); SELECT credit_wallet('ann', 100, 'fund')" >/dev/null
read -r status order_id <<<"$(as_app block 1 user=ann job=j1 estimate=20 fingerprint=f)"
minutes_pass 4
tap_is "the hold grows with the job, and a repeat adds nothing" "$status, $(renew 25 20), $(renew 25 20)" "ok, ok 55, ok 55"
minutes_pass 4
tap_is "it outlives its first five minutes, until the points run out" "$(renew 60 50)" "insufficient_funds 55"
sql "SELECT credit_wallet('ann', 100, 'top-up')" >/dev/null
tap_is "after a top-up the same step can go on" "$(renew 60 50)" "ok 90"

minutes_pass 6
tap_is "a worker that comes back too late is told so" "$(renew 60 50)" "wrong_order_state 200"
finish=(user=ann job=j1 order_id="$order_id" used=60)
tap_is "and still bills what it used, once" "$(as_app block 3 "${finish[@]}"), $(as_app block 3 "${finish[@]}")" "ok 140, ok 140"

sql "SELECT purse.freeze_wallet('ann'), purse.set_limit('ann', 'cap', 0)" >/dev/null
report=(user=ann job=j1 report=s1 cost=150)
tap_is "a late report is billed once, past a freeze, a limit and the balance" \
  "$(as_app block 4 "${report[@]}"), $(as_app block 4 "${report[@]}")" "ok -10, ok -10"
tap_is "one that comes again with another cost is refused" "$(as_app block 4 "${report[@]}" cost=151)" "key_conflict "
