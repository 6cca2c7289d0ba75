# shellcheck shell=bash
# Blocks: 1 grants a reward, 2 takes a credit back.

sql "SELECT purse.start_sandbox()" >/dev/null
read -r status credit_id <<<"$(block 1 user=ann points=100 purchase=shoes)"
tap_is "the reward cannot be spent yet" "$status $(sql "SELECT available FROM get_wallet('ann')")" "ok 0"
tap_is "a return in time takes pending points" "$(block 2 user=ann credit_id="$credit_id" points=40 case=r1)" "ok 40 0"

sql "SELECT purse.advance_clock('31 days')" >/dev/null
tap_is "the rest starts after the return period" "$(sql "SELECT status, balance FROM place_order('ann', 50, 'o', 'h')")" "ok 10"
tap_is "a later chargeback leaves a debt" "$(block 2 user=ann credit_id="$credit_id" points=100 case=c1)" "ok 60 -50"
tap_is "its retry takes no more" "$(block 2 user=ann credit_id="$credit_id" points=100 case=c1)" "ok 60 -50"

credit_id=$(sql "SELECT id FROM credit_wallet('ann', 80, 'top-up')")
tap_is "a top-up is undone in the same way" "$(block 2 user=ann credit_id="$credit_id" points=80 case=c2)" "ok 80 -50"

block 1 user=ann points=70 purchase=hat >/dev/null
sql "SELECT purse.advance_clock('31 days')" >/dev/null
tap_is "the next reward repays the debt when it starts" \
  "$(sql "SELECT balance, (SELECT sum(remaining) FROM purse.grants) FROM get_wallet('ann')")" "20 20"
