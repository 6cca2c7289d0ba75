#!/usr/bin/env bash
# purse-import gives the same books on Citus as on one server.
set -uo pipefail
# shellcheck source=tests/lib/citus.sh
source "$(dirname "$0")/../lib/citus.sh"
# shellcheck source=tests/lib/tap.sh
source "$PURSE_ROOT/tests/lib/tap.sh"
# shellcheck source=tests/lib/import.sh
source "$PURSE_ROOT/tests/lib/import.sh"

citus_cluster "citus.shard_count = 4" &&
  quietly cluster_psql coordinator -c "SELECT purse.distribute()" -c "SELECT purse.start_sandbox()" &&
  import_into coordinator || exit
check_imported_books
tap_done
