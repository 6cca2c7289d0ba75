#!/usr/bin/env bash
# purse.group_orders on a wallet with more due than one round books: the first call books it all, as it would alone.
set -euo pipefail
# shellcheck source=tests/lib/groups.sh
source "$(dirname "$0")/../lib/groups.sh"

create_server main "purse.lock_wait = '5min'"
local_sql "SELECT purse.start_sandbox()"
new_wallet
local_sql "SELECT count(credit_wallet('$wallet'::text, 1, 'credit' || n, expires_at => '2100-01-01'))
  FROM generate_series(1, 2000) n; SELECT purse.advance_clock('100 years');
  BEGIN; SELECT lock_wallet('$wallet'::text); PREPARE TRANSACTION 'holder'"
line_up a "$(bare_order a 1)"
line_up b "$(bare_order b 1)"
release_wallet
tap_is "neither call is busy, and they keep their order" "$(results a b)" "ok|99 ok|98"
tap_done
