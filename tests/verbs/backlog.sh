#!/usr/bin/env bash
# A wallet with very much due: a call books it in bounded memory for as long as it may wait, and only then is busy.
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
for database in copy slow timed; do sql "CREATE DATABASE $database TEMPLATE postgres" template1; done

# call SETTINGS STATEMENT [DATABASE]
call() { PGOPTIONS=$1 sql "${@:2}"; }
left() { sql "SELECT count(*) FROM purse.due_entry" "$@"; }
order="place_order('ann', 1, 'k', 'h')"
balance=$((100 + due / 4))
patient='-c purse.lock_wait=1h'
hasty='-c purse.lock_wait=0'

tap_is "the wallet reads right before anything is booked" "$(sql "SELECT balance, held FROM get_wallet('ann')")" "$balance 0"
read -r status peak <<<"$(call "$patient" "
  SELECT status, substring(pg_read_file('/proc/self/status') FROM 'VmData:\\s*(\\d+)') FROM purse.require_ok($order)")"
tap_is "a call that may wait books it all, and places its order" "$status $(sql "SELECT balance FROM get_wallet('ann')") $(left)" \
  "ok $((balance - 1)) 0"
tap_ok "in less than 32 MB (peak: $peak kB)" test "$peak" -lt 32768
tap_is "the books reconcile" "$(sql "SELECT * FROM purse.reconcile()")" ""

# Here any round of booking takes more than the 100 ms that a call always has.
sql "CREATE FUNCTION dawdle() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM pg_sleep(0.11); RETURN NULL; END';
     CREATE TRIGGER dawdle AFTER INSERT ON purse.entry FOR EACH ROW WHEN (NEW.version % 1000 = 0) EXECUTE FUNCTION dawdle()" slow
tap_like "one that runs out of time is busy" "$(call "$hasty" "SELECT purse.require_ok($order)" slow)" PU011
tap_is "its rollback, like any, keeps nothing" "$(left slow)" "$due"
tap_ok "the log names the wallet" grep -q 'more due than one call books: user_id "ann"' "$(cluster_log main)"
tap_is "a batch is busy on that wallet alone" \
  "$(call "$hasty" "SELECT status FROM place_orders('{ann,bob}'::text[], '{1,1}', '{k,l}', '{h,h}')" slow)" $'busy\nok'
tap_ok "and keeps what it has booked" test "$(left slow)" -lt "$due"

calls=0 status=busy
while [[ $status == busy ]] && ((calls++ <= due / 1000)); do
  status=$(call "$patient -c statement_timeout=${TIMEOUT:-1min}" "SELECT status FROM $order" timed)
done
tap_is "under a statement_timeout no call times out, and each gets further" "$status" ok

tap_is "one run of maintain books it all, in silence" "$(sql "CALL purse.maintain()" copy)$(left copy)" 0
tap_done
