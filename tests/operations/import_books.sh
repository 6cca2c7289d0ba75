#!/usr/bin/env bash
# purse-import books terms and debts, whatever the order of the rows, and never the same row twice.
# Slow: runs in make test-full.
set -uo pipefail
# shellcheck source=scripts/lib/cluster.sh
source "$(dirname "$0")/../../scripts/lib/cluster.sh"
# shellcheck source=tests/lib/tap.sh
source "$PURSE_ROOT/tests/lib/tap.sh"
# shellcheck source=tests/lib/import.sh
source "$PURSE_ROOT/tests/lib/import.sh"

cluster_create main && quietly cluster_sql main "SELECT purse.start_sandbox()" && import_into main || exit
check_imported_books
tap_done
