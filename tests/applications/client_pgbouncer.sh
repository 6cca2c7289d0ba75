#!/usr/bin/env bash
# The client's tests again, through PgBouncer in transaction mode.
set -euo pipefail
source scripts/lib/cluster.sh
source scripts/lib/cmake.sh
source tests/lib/tap.sh
need_packages pgbouncer

program=$(cmake_program client_tests)
cluster_create main
cluster_use main
port=$(free_port)

printf '"%s" ""\n' postgres client_test_patient client_test_impatient >"$CLUSTER_ROOT/users.txt"
# Round robin moves a client to another server connection at every chance.
cat >"$CLUSTER_ROOT/pgbouncer.ini" <<END
[databases]
postgres = host=127.0.0.1 port=$PGPORT
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = $port
unix_socket_dir =
auth_type = trust
auth_file = users.txt
admin_users = postgres
pool_mode = transaction
server_round_robin = 1
logfile = pgbouncer.out
pidfile = pgbouncer.pid
END
chmod a+r "$CLUSTER_ROOT"/{users.txt,pgbouncer.ini}
quietly as_server_user env PATH="$PATH:/usr/sbin" pgbouncer -d pgbouncer.ini
wait_until 60 pg_isready -q -p "$port"
at_exit kill "$(cat "$CLUSTER_ROOT/pgbouncer.pid")"

# Those left out set up their own sessions, whose settings the pooler would pass on to other clients.
tap_ok "the client's tests pass" env PGPORT="$port" "$program" --gtest_brief=1 \
  --gtest_filter='-SessionState.*:*WithoutTheStandby.*'
tap_like "their transactions went through the pooler" \
  "$(psql -XAt -p "$port" -d pgbouncer -c 'SHOW STATS_TOTALS' | grep '^postgres|')" '^postgres\|[0-9]{4,}\|'
tap_done
