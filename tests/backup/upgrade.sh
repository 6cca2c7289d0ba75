#!/usr/bin/env bash
# pg_upgrade from PostgreSQL 15 to 18 keeps everything.
# Slow: runs in make test-full.
set -euo pipefail
# shellcheck source=tests/lib/copies.sh
source "$(dirname "$0")/../lib/copies.sh"
# shellcheck source=scripts/lib/conda.sh
source "$PURSE_ROOT/scripts/lib/conda.sh"

# The old server must not be a later release than the new: 15.20 writes a column option, pg_attver, that 18.6 rejects,
# with or without pg_purse. So it is a fixed release and not Debian's latest.
status=0
{ old=${PG_CONFIG_15:-$(conda_prefix pg15 postgresql=15.18)/bin/pg_config} && new=$(pg_config_for 18); } || status=$?
if ((status == 3)); then
  tap_skip "pg_upgrade keeps everything" "needs PostgreSQL 15 and 18: set PG_CONFIG_15 and PG_CONFIG_18"
  tap_done
fi
((status == 0))

PG_CONFIG=$old create_server original
fill original
finish_filling original
cluster_stop original

cluster_init copy "$new"
cluster_config copy "max_prepared_transactions = 16"
tap_ok "pg_upgrade succeeds" as_server_user env -u PGHOST "$(cluster_bin copy)/pg_upgrade" --username postgres \
  --no-sync --old-bindir "$(cluster_bin original)" --new-bindir "$(cluster_bin copy)" \
  --old-datadir "$(cluster_dir original)" --new-datadir "$(cluster_dir copy)" \
  --old-port "$(cluster_port original)" --new-port "$(cluster_port copy)" --socketdir "$CLUSTER_ROOT"
cluster_start copy
tap_like "the copy runs PostgreSQL 18" "$(cluster_sql copy "SHOW server_version")" '^18'
check_copy copy
tap_done
