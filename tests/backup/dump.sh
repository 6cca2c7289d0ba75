#!/usr/bin/env bash
# A plain pg_dump, restored on another server, keeps everything.
set -euo pipefail
# shellcheck source=tests/lib/copies.sh
source "$(dirname "$0")/../lib/copies.sh"

create_server original
fill original
finish_filling original

cluster_init copy
cluster_config copy "max_prepared_transactions = 16"
cluster_start copy
create_roles copy
cluster_use original
pg_dump --file "$CLUSTER_ROOT/dump.sql"
tap_ok "the dump restores without an error" cluster_psql copy --single-transaction -f "$CLUSTER_ROOT/dump.sql"
check_copy copy
tap_done
