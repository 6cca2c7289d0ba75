#!/usr/bin/env bash
# The primary dies under load, with commits that its synchronous standby never got, and the standby is promoted.
# The seeded workload and the C++ client both move over by a connection string that names both servers.
# Slow: runs in make test-full.
set -euo pipefail
# shellcheck source=tests/lib/groups.sh
source "$(dirname "$0")/../lib/groups.sh"

shopper=$(cmake_program purse_shopper)
receipts=$CLUSTER_ROOT/receipts

# shellcheck disable=SC2317 # wait_until calls it
has_receipts() { (($(wc -l <"$receipts") >= $1)) || process_gone "$shopper_pid"; }

create_server main
add_synchronous_standby standby main
cluster_sql main "SELECT credit_wallet('shopper', 1000000000, 'shopper')" >/dev/null

# The standby comes first, so that the clients must pass it over while it takes no writes.
both="host=127.0.0.1,127.0.0.1 port=$(cluster_port standby),$(cluster_port main) user=postgres dbname=postgres"
start_workload "$both target_session_attrs=read-write" --connections 24
: >"$receipts"
"$shopper" "$both" shopper >>"$receipts" 2>"$CLUSTER_ROOT/shopper.err" &
shopper_pid=$!
at_exit end_process "$shopper_pid"

await_calls 10
wait_until 300 has_receipts 200
token=$(lease_token main)
hold_wallet
for name in a b c; do line_up $name "SET purse.lock_wait = '5min'; $(bare_order $name 1)"; done
stall_standby main
release_wallet
wait_until 60 peek_true main "SELECT balance = 97 FROM purse.wallets WHERE user_id = '$wallet'"
group=$(commits)
sleep 0.3 # time for a wrong answer
cluster_kill main
before=$(wc -l <"$receipts")
cluster_promote standby
cluster_sql standby "ROLLBACK PREPARED 'holder'" # it never got that either
await_calls 10
wait_until 300 has_receipts $((before + 200))

kill -TERM "$shopper_pid" 2>/dev/null || true
status=0
wait "$shopper_pid" || status=$?
tap_is "every call of the C++ client ends in a receipt" "$status" 0
tap_like "the client reconnected by itself" "$(cat "$CLUSTER_ROOT/shopper.err")" '^connection retries: [1-9]'
tap_ok "the new primary has exactly the client's orders, with the ids that it was told" diff <(sort "$receipts") \
  <(cluster_sql standby "SELECT idem_key, id FROM purse.orders WHERE user_id = 'shopper'" | sort)
tap_note "the client placed $before orders before the failover, and $(wc -l <"$receipts") in all"

tap_is "nobody in a group that the standby never got was told ok" "$group: $(results a b c | grep -o 'ok|')" "a+b+c: "
check_workload "a failover loses and doubles no acknowledged call, and the books reconcile"
check_workload_met "calls were cut off with their outcome unknown" "retried after an unknown outcome"
check_groups_formed standby
tap_ok "lease tokens rise across the failover" test "$(lease_token standby)" -gt "$token"
tap_done
