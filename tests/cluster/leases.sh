#!/usr/bin/env bash
# Leases among several connections, on a server that does not preload pg_purse. Waits and lifetimes are an hour
# long wherever something else must end them, so a missed wake-up fails the test instead of slowing it.
set -euo pipefail
source scripts/lib/cluster.sh
source tests/lib/tap.sh
source tests/lib/sessions.sh
need_packages pgbouncer

cluster_create main "shared_preload_libraries = ''"
sql() { cluster_sql main "$1"; }
acquire() { echo "SELECT purse.acquire_lease('{$1}', '${2:-1 hour}', '1 hour')"; }

# shellcheck disable=SC2317 # called through wait_until
sleeps_for_a_second() {
  local before
  before=$(grep ctxt_switches "/proc/$1/status")
  sleep 1
  [[ $(grep ctxt_switches "/proc/$1/status") == "$before" ]]
}

token=$(sql "$(acquire a)")
session_start first main "$(acquire a)"
session_waits_on first main Extension
session_start second main "SET default_transaction_isolation = serializable; $(acquire a)"
session_waits_on second main advisory

tap_ok "a waiter does not poll" wait_until 20 sleeps_for_a_second "$(session_pid first main)"
tap_is "a wait in the queue ends with NULL" "$(sql "$(acquire a '50 ms') IS NULL")" t

sql "SELECT purse.release_lease($token)" >/dev/null
tap_is "a release wakes the waiter that came first" "$(session_result first)" $((token + 1))
session_waits_on second main Extension
sql "SELECT purse.renew_lease($token + 1, '200 ms')" >/dev/null
tap_is "an expiry wakes the next, at SERIALIZABLE too" "$(session_result second)" $((token + 2))

session_start both main "$(acquire a,0free)"
session_waits_on both main Extension
tap_is "a waiter keeps none of its other names from others" "$(sql "$(acquire 0free 0) > 0")" t
session_start behind main "SET default_transaction_isolation = serializable; $(acquire a) > 0"
session_waits_on behind main advisory
sql "SELECT pg_cancel_backend($(session_pid both main))" >/dev/null
tap_like "a waiter can be cancelled" "$(session_result both)" 57014
session_start releaser main "SET default_transaction_isolation = serializable; SELECT purse.release_lease($token + 2)"
tap_is "and the one behind it takes its place" "$(session_result behind)" t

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
