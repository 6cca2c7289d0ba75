#!/usr/bin/env bash
# Without shared_preload_libraries every verb and purse.lock_wait work, and the statistics say what to set.
set -uo pipefail
# shellcheck source=tests/lib/contract.sh
source "$(dirname "$0")/../lib/contract.sh"

cluster_create main "shared_preload_libraries = ''" || exit
check_public_contract "without preloading"

for view in contention stats; do
  tap_like "purse.$view raises 55000 and names the setting" "$(sql "SELECT * FROM purse.$view")" \
    '55000.*shared_preload_libraries'
done

sql "SELECT credit_wallet('ann', 100, 'fund');
     SELECT place_order('ann', 1, 'stale', 'h', expected_version => 0) FROM generate_series(1, 50)" >/dev/null
tap_is "no wallet is hot" "$(sql "SELECT hot FROM purse.wallets UNION ALL SELECT hot FROM get_wallet('ann')")" $'f\nf'

# These sessions set lock_wait before the library is loaded. If the default of 3 s applied, lock_timeout would raise.
hold_wallet ann || exit
order="SELECT status FROM place_order('ann', 1, 'order', 'h')"
tap_is "lock_wait = 0 is busy at once" "$(sql "SET lock_timeout = '2s'; SET purse.lock_wait = 0; $order")" busy
tap_is "a short lock_wait ends in busy" "$(sql "SET lock_timeout = '2s'; SET purse.lock_wait = '20ms'; $order")" busy
tap_is "a committed key is answered" "$(sql "SELECT status, replayed FROM credit_wallet('ann', 100, 'fund')")" "ok t"

sql "SET purse.lock_wait = '10min'; $order" >"$CLUSTER_ROOT/waiter" &
waiter=$!
wait_until 120 cluster_true main "SELECT true FROM pg_stat_activity WHERE wait_event_type = 'Lock'"
release_wallet
wait "$waiter"
tap_is "a call that waits is served when the wallet is free" "$(cat "$CLUSTER_ROOT/waiter")" ok
tap_done
