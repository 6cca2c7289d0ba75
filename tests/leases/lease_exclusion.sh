#!/usr/bin/env bash
# A lease has one holder at a time, and a waiter gets it once it is free.
set -euo pipefail
source scripts/lib/cluster.sh
source tests/lib/tap.sh
source tests/lib/sessions.sh
need_packages pgbouncer

cluster_create main
sql() { cluster_sql main "$1"; }

for level in 'read committed' serializable; do
  token=$(sql "SELECT purse.acquire_lease('{a}', '0', '1 hour')")
  session_start waiter main "SET default_transaction_isolation = '$level';
    SELECT purse.release_lease(purse.acquire_lease('{a,0free}', '1 hour', '1 hour'))"
  wait_until 60 cluster_true main "SELECT wait_event IN ('Extension', 'PgSleep') FROM pg_stat_activity
    WHERE application_name = 'waiter'"
  tap_is "at $level, a waiter keeps none of its other names" \
    "$(sql "SELECT purse.release_lease(purse.acquire_lease('{0free}', '1 min'))")" t
  sql "SELECT purse.release_lease($token)" >/dev/null
  tap_is "and gets the lease when it is released" "$(session_result waiter)" t
done

# Each holder reads a counter and writes it back in separate transactions, which loses counts unless it is alone.
sql "CREATE TABLE counter AS SELECT 0 AS n, 0::bigint AS token, 0 AS out_of_order"
cat >"$CLUSTER_ROOT/count.sql" <<'SQL'
\set pick random(1, 4)
SELECT purse.acquire_lease((ARRAY['{x,y}', '{y,x}', '{z,y,x}', '{y}'])[:pick]::text[], '1 min', '1 hour') AS mine \gset
SELECT n AS seen FROM counter \gset
BEGIN;
SELECT purse.pin_lease(:mine);
UPDATE counter SET n = :seen + 1, out_of_order = out_of_order + (token >= :mine)::int, token = :mine;
COMMIT;
SELECT purse.release_lease(:mine);
SQL
count_through() {
  sql "UPDATE counter SET n = 0"
  quietly "$(cluster_bin main)/pgbench" -n -c 8 -t 50 --random-seed=1 -f "$CLUSTER_ROOT/count.sql" \
    -h 127.0.0.1 -p "$1" -U postgres postgres
  sql "SELECT n, out_of_order FROM counter"
}
tap_is "crossed sets of names exclude each other without deadlock, and tokens rise" \
  "$(count_through "$(cluster_port main)")" "400|0"

# A waiter occupies a server connection, so the pool needs one more than there can be waiters.
pooler_port=$(free_port)
install -m 644 /dev/stdin "$CLUSTER_ROOT/pgbouncer.ini" <<INI
[databases]
postgres = $(cluster_conninfo main)
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = $pooler_port
unix_socket_dir =
auth_type = any
pool_mode = transaction
default_pool_size = 8
server_round_robin = 1
pidfile = $CLUSTER_ROOT/pgbouncer.pid
logfile = $CLUSTER_ROOT/pgbouncer.log
INI
as_server_user env PATH="$PATH:/usr/sbin" pgbouncer -q -d "$CLUSTER_ROOT/pgbouncer.ini"
wait_until 60 "$(cluster_bin main)/pg_isready" -q -h 127.0.0.1 -p "$pooler_port" -U postgres
wait_until 60 test -s "$CLUSTER_ROOT/pgbouncer.pid"
at_exit kill "$(cat "$CLUSTER_ROOT/pgbouncer.pid")"
tap_is "the same holds through PgBouncer in transaction mode" "$(count_through "$pooler_port")" "400|0"

tap_done
