#!/usr/bin/env bash
# PgBouncer repeats to each new client what the server said at first: that it is a standby. So after a promotion,
# clients that look for the primary pass it over until RECONNECT, as docs/backup.md says.
# Slow: runs in make test-full.
set -euo pipefail
source scripts/lib/cluster.sh
source tests/lib/tap.sh
need_packages pgbouncer

cluster_create primary
quietly cluster_sql primary "SELECT credit_wallet(1, 100, 'top-up')"
cluster_standby standby primary
cluster_start standby
cluster_use standby
port=$(free_port)

echo '"postgres" ""' >"$CLUSTER_ROOT/users.txt"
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
logfile = pgbouncer.out
pidfile = pgbouncer.pid
END
chmod a+r "$CLUSTER_ROOT"/{users.txt,pgbouncer.ini}
quietly as_server_user env PATH="$PATH:/usr/sbin" pgbouncer -d pgbouncer.ini
wait_until 60 pg_isready -q -p "$port"
at_exit kill "$(cat "$CLUSTER_ROOT/pgbouncer.pid")"

order() {
  psql -XAt "port=$port target_session_attrs=read-write" -c "SELECT status FROM place_order(1, 1, 'k', 'h')" 2>&1 || true
}

tap_like "a standby is passed over" "$(order)" "session is read-only"
cluster_kill primary
cluster_promote standby
tap_like "and still is once it is promoted" "$(order)" "session is read-only"
quietly psql -X -p "$port" -d pgbouncer -c RECONNECT -c WAIT_CLOSE
tap_is "until RECONNECT" "$(order)" ok
tap_done
