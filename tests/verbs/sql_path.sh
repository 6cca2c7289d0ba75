#!/usr/bin/env bash
# The verbs keep their contract when a user's trigger sends their reads and writes through SQL.
set -uo pipefail
# shellcheck source=tests/lib/contract.sh
source "$(dirname "$0")/../lib/contract.sh"

cluster_create main "track_functions = pl" && force_sql_path || exit

tap_is "the triggers fire for a credit" \
  "$(cluster_psql main -c "BEGIN" -c "SELECT FROM credit_wallet('ann', 1, 'k')" \
    -c "SELECT calls >= 2 FROM pg_stat_xact_user_functions WHERE funcname = 'do_nothing'" -c "ROLLBACK")" t
check_public_contract "on the SQL path"
tap_done
