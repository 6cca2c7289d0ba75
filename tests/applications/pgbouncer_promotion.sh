#!/usr/bin/env bash
# PgBouncer repeats to each new client what the server said at first: that it is a standby. So after a promotion,
# clients that look for the primary pass it over until RECONNECT, as docs/backup.md says.
# Slow: runs in make test-full.
set -euo pipefail
source scripts/lib/cluster.sh
source tests/lib/tap.sh
source tests/lib/pgbouncer.sh

cluster_create primary
quietly cluster_sql primary "SELECT credit_wallet(1, 100, 'top-up')"
cluster_standby standby primary
cluster_start standby
cluster_use standby
pgbouncer_start standby ""

order() {
  psql -XAt "port=$pgbouncer_port target_session_attrs=read-write" -c "SELECT status FROM place_order(1, 1, 'k', 'h')" 2>&1 || true
}

tap_like "a standby is passed over" "$(order)" "session is read-only"
cluster_kill primary
cluster_promote standby
tap_like "and still is once it is promoted" "$(order)" "session is read-only"
quietly psql -X -p "$pgbouncer_port" -d pgbouncer -c RECONNECT -c WAIT_CLOSE
tap_is "until RECONNECT" "$(order)" ok
tap_done
