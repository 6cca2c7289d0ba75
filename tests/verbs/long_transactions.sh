#!/usr/bin/env bash
# 100,000 calls in one transaction neither fill the lock table nor get dearer as they go. Cost is counted in
# buffers, which do not depend on the machine.
# Slow: runs in make test-full.
set -uo pipefail
# shellcheck source=tests/lib/contract.sh
source "$(dirname "$0")/../lib/contract.sh"

# The smallest lock table that PostgreSQL allows: some hundreds of locks.
cluster_create main "max_locks_per_transaction = 10" "max_connections = 10" "autovacuum = off" || exit

cluster_psql main <<'SQL' || exit
-- Runs the call for n from first to last, and gives the buffers that took.
CREATE FUNCTION buffers(call text, first int, last int) RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE
  plan jsonb;
BEGIN
  EXECUTE format('EXPLAIN (ANALYZE, BUFFERS, TIMING OFF, FORMAT json)
                  SELECT count(purse.require_ok(%s)) FROM generate_series(%s, %s) n', call, first, last) INTO plan;
  RETURN (plan #>> '{0,Plan,Shared Hit Blocks}')::bigint + (plan #>> '{0,Plan,Shared Read Blocks}')::bigint;
END $$;
SELECT FROM credit_wallet('one', 100000, 'fund');
SQL

# check_run WHAT CALLS CALL: compares the last twentieth of the calls with the second.
check_run() {
  local step=$(($2 / 20)) call="\$\$$3\$\$" early late locks ids
  { read -r && read -r && read -r early && read -r && read -r late && read -r locks && read -r ids; } <<<"$(
    cluster_psql main -1 -c "SELECT pg_current_xact_id()" \
      -c "SELECT buffers($call, 1, $step)" \
      -c "SELECT buffers($call, $step + 1, 2 * $step)" \
      -c "SELECT buffers($call, 2 * $step + 1, 19 * $step)" \
      -c "SELECT buffers($call, 19 * $step + 1, $2)" \
      -c "SELECT count(*) FROM pg_locks WHERE pid = pg_backend_pid() AND locktype <> 'relation'" \
      -c "SELECT count(DISTINCT xmin::text) FROM purse.entry WHERE created_at >= now()"
  )"
  tap_note "$1: ${early:-?} buffers for $step early calls, ${late:-?} for $step late ones, ${locks:-?} locks"
  tap_ok "$1: late calls read at most twice the buffers of early ones" test "${late:-1}" -le $((2 * ${early:-0}))
  tap_ok "$1: the transaction holds at most 20 locks besides its tables'" test "${locks:-999}" -le 20
  tap_is "$1: no call uses up a subtransaction id" "${ids:-}" 1
}

check_run "orders on one wallet" 100000 "place_order('one', 1, 'one-' || n, 'h')"
check_run "first credits to 100,000 wallets" 100000 "credit_wallet(n, 3, 'fund-' || n)"
check_run "orders on 100,000 wallets" 100000 "place_order(n, 1, 'order-' || n, 'h')"
tap_is "every one of those orders was paid" \
  "$(sql "SELECT count(*), sum(balance), sum(version) FROM purse.wallets")" "100001 200000 300001"

check_run "transfers to one wallet" 10000 "transfer_funds(n::text, 'one', 1, 'gift-' || n)"
check_run "holds on one wallet" 10000 "hold_order('one', 1, 'hold-' || n, 'h', order_ref => 'ref-' || n)"
check_run "expiring credits to one wallet" 10000 \
  "credit_wallet('lots', 2, 'lot-' || n, expires_at => now() + n * interval '1 hour')"
check_run "orders on a wallet of 10,000 credits" 10000 "place_order('lots', 1, 'spend-' || n, 'h')"
tap_done
