#!/usr/bin/env bash
# A custom-format pg_dump, restored by several jobs at once, keeps everything. One taken under load is consistent.
# Slow: runs in make test-full.
set -euo pipefail
# shellcheck source=tests/lib/copies.sh
source "$(dirname "$0")/../lib/copies.sh"

create_server original
cluster_use original
fill original
pg_dump --format custom --file "$CLUSTER_ROOT/under_load.dump"
finish_filling original
pg_dump --format custom --file "$CLUSTER_ROOT/at_rest.dump"

cluster_init copy
cluster_config copy "max_prepared_transactions = 16"
cluster_start copy
create_roles copy
cluster_use copy
tap_ok "the dump restores without an error" \
  pg_restore --exit-on-error --jobs 4 --dbname postgres "$CLUSTER_ROOT/at_rest.dump"
check_copy copy

createdb under_load
pg_restore --exit-on-error --jobs 4 --dbname under_load "$CLUSTER_ROOT/under_load.dump"
tap_is "a dump taken under load reconciles" "$(cluster_sql copy "SELECT * FROM purse.reconcile()" under_load)" ""
tap_is "it gives out new ids" "$(cluster_sql copy "SELECT id > (SELECT max(id) FROM purse.journal)
  FROM credit_wallet('ann', 1, 'new')" under_load)" t
tap_done
