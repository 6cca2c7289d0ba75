#!/usr/bin/env bash
# A hot wallet cools by itself once it is left alone, which takes a real minute.
# Slow: runs in make test-full.
set -uo pipefail
# shellcheck source=tests/lib/contract.sh
source "$(dirname "$0")/../lib/contract.sh"

cluster_create main || exit
sql "SELECT credit_wallet('ann', 1, 'fund');
     SELECT place_order('ann', 1, 'stale', 'h', expected_version => 0) FROM generate_series(1, 1000)" >/dev/null

tap_is "the wallet is hot" "$(sql "SELECT hot FROM purse.wallets")" t
tap_ok "it cools without another call" wait_until 180 cluster_true main "SELECT NOT hot FROM purse.wallets"
tap_is "its counts remain" "$(sql "SELECT hot, stale FROM purse.contention")" "f 1000"
tap_done
