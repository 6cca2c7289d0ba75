#!/usr/bin/env bash
# A wallet with more due than one call may book: each call gets further, in bounded memory, until the wallet works.
# tests/verbs/large_backlog.sh runs this at full size.
set -uo pipefail
# shellcheck source=tests/lib/contract.sh
source "$(dirname "$0")/../lib/contract.sh"

due=${DUE:-4000}
cluster_create main "synchronous_commit = off" || exit
cluster_psql main >/dev/null <<SQL || exit
SELECT purse.start_sandbox(), credit_wallet('ann', 100, 'ann'), credit_wallet('bob', 100, 'bob');
SELECT count(credit_wallet('ann', 1, 'credit' || n, expires_at => '2100-01-01')) FROM generate_series(1, $due / 2) n;
SELECT count(hold_order('ann', 1, 'hold' || n, 'h', '1 day')) FROM generate_series(1, $due / 4) n;
SELECT count(grant_credit('ann', 1, 'grant' || n, starts_at => '2100-01-02')) FROM generate_series(1, $due / 4) n;
SELECT purse.advance_clock('100 years');
SQL
sql "CREATE DATABASE copy TEMPLATE postgres" template1

call() { PGOPTIONS="-c statement_timeout=${TIMEOUT:-0}" sql "$@"; }
left() { sql "SELECT count(*) FROM purse.due_entry" "$@"; }
order="place_order('ann', 1, 'k', 'h')"
balance=$((100 + due / 4))

tap_is "the wallet reads right before anything is booked" "$(sql "SELECT balance, held FROM get_wallet('ann')")" "$balance 0"
tap_like "require_ok raises its busy" "$(call "SELECT purse.require_ok($order)")" PU011
call "BEGIN; SELECT $order; ROLLBACK" >/dev/null
tap_is "which, like any rollback, keeps nothing" "$(left)" "$due"
tap_ok "the log names the wallet" grep -q 'more due than one call books: user_id "ann"' "$(cluster_log main)"

tap_is "a batch is busy on that wallet alone" \
  "$(call "SELECT status FROM place_orders('{ann,bob}'::text[], '{1,1}', '{k,l}', '{h,h}')")" $'busy\nok'
each=$((due - $(left)))
tap_ok "and keeps what it has booked" test "$each" -gt 0

# Prints the status, and the backend's peak of private memory in kB. One backend makes one call.
call_and_measure() {
  call "SELECT status, substring(pg_read_file('/proc/self/status') FROM 'VmData:\\s*(\\d+)') FROM $order"
}
calls=1 peak=0 status=busy
while [[ $status == busy ]] && ((calls++ <= due / each + 1)); do
  read -r status memory < <(call_and_measure)
  [[ $status == busy || $status == ok ]] && ((memory > peak)) && peak=$memory
done
tap_is "every call books as much, and the one that finishes places its order" "$status $calls" "ok $(((due + each - 1) / each))"
tap_ok "no call takes 32 MB (peak: $peak kB)" test "$peak" -gt 0 -a "$peak" -lt 32768
tap_is "the balance is right, and nothing is due" "$(sql "SELECT balance FROM get_wallet('ann')") $(left)" "$((balance - 1)) 0"
tap_is "the books reconcile" "$(sql "SELECT * FROM purse.reconcile()")" ""

tap_is "one run of maintain books it all, in silence" "$(sql "CALL purse.maintain()" copy)$(left copy)" 0
tap_done
