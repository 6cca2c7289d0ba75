#!/usr/bin/env bash
# The client's tests again, through PgBouncer in transaction mode.
set -euo pipefail
source scripts/lib/cluster.sh
source scripts/lib/cmake.sh
source tests/lib/tap.sh
source tests/lib/pgbouncer.sh

program=$(cmake_program client_tests)
cluster_create main
cluster_use main
# Round robin moves a client to another server connection at every chance.
pgbouncer_start main "client_test_patient client_test_impatient" "server_round_robin = 1"

# Those left out set up their own sessions, whose settings the pooler would pass on to other clients.
tap_ok "the client's tests pass" env PGPORT="$pgbouncer_port" "$program" --gtest_brief=1 \
  --gtest_filter='-SessionState.*:*WithoutTheStandby.*'
tap_like "their transactions went through the pooler" \
  "$(psql -XAt -p "$pgbouncer_port" -d pgbouncer -c 'SHOW STATS_TOTALS' | grep '^postgres|')" '^postgres\|[0-9]{4,}\|'
tap_done
