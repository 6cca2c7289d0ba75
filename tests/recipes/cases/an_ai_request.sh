# shellcheck shell=bash
# Blocks: 1 reserves, 2 bills, 3 reports.

sql "SELECT purse.start_sandbox(); SELECT credit_wallet('ann', 100, 'fund')" >/dev/null

# reserve REQUEST ESTIMATE: sets status and order_id.
reserve() {
  read -r status order_id <<<"$(block 1 user=ann request="$1" estimate="$2" fingerprint=5d41402a)"
}
# bill REQUEST MODEL COST
bill() {
  block 2 user=ann request="$1" order_id="$order_id" model="$2" cost="$3" tokens=$(($3 * 10))
}

reserve cheap 40
tap_is "the estimate is reserved" "$status $(sql "SELECT available FROM get_wallet('ann')")" "ok 60"
tap_is "only the real cost is billed" "$(bill cheap small 15)" "ok 85"
reserve cheap 40
tap_is "a retry from the top bills nothing more" "$(bill cheap small 15)" "ok 85"
reserve cached 40
tap_is "a request may cost nothing" "$(bill cached small 0)" "ok 85"
reserve slow 40
sql "SELECT purse.advance_clock('1 hour')" >/dev/null
tap_is "one that outlasts its hold and the balance is billed in full" "$(bill slow large 120)" "ok -35"
reserve next 1
tap_is "the debt stops the next one" "$status" insufficient_funds
tap_is "usage is reported by model" "$(block 3 user=ann)" $'large 1 1200 120\nsmall 2 150 15'
