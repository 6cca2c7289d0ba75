#!/usr/bin/env bash
# ALTER EXTENSION beside a release's calls and queries: the calls are refused until it commits, and nothing deadlocks.
# Slow: runs in make test-full.
set -euo pipefail
source tests/lib/released.sh
source tests/lib/sessions.sh

programs=$(released_postgres)
cluster_initdb main "$programs"
cluster_start main
cluster_sql main "CREATE DATABASE books"
quietly cluster_psql main -d books -c "CREATE EXTENSION pg_purse" -c "SELECT purse.subscribe('mailer')" \
  -c "SELECT credit_wallet(u, 1e9::bigint, 'top-up-' || u, expires_at => '2100-01-01') FROM generate_series(1, 21) u"
cluster_psql main -d books <<'SQL'
CREATE SEQUENCE refusals;
CREATE FUNCTION try(call text) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
  EXECUTE 'SELECT FROM ' || call;
EXCEPTION WHEN object_not_in_prerequisite_state THEN
  PERFORM nextval('refusals');
END $$;
SQL
cluster_sql main "CREATE EXTENSION pg_purse"
install_this_release main

# The query queues behind the update, which must not come to need a lock that the query already has.
session_start caller main "BEGIN; SELECT FROM purse.wallet; SELECT pg_sleep(600)"
session_waits_on caller main PgSleep
session_start update main "ALTER EXTENSION pg_purse UPDATE"
session_waits_on update main Lock
session_start query main "SELECT count(*) FROM purse.journal"
session_waits_on query main Lock
quietly cluster_sql main "SELECT pg_terminate_backend($(session_pid caller main))"
tap_is "an update and a query behind it both go through" "$(session_result update && session_result query)" 0

cat >"$CLUSTER_ROOT/load.sql" <<'SQL'
\set user random(1, 20)
SELECT try('place_order(:user, 1, gen_random_uuid()::text, ''h'', order_ref => gen_random_uuid()::text)');
SELECT * FROM purse.wallets WHERE user_id = ':user';
SELECT try('hold_order(:user, 1, gen_random_uuid()::text, ''h'')');
SELECT * FROM purse.orders WHERE id = :user;
SELECT try('transfer_funds(:user, :user + 1, 1, gen_random_uuid()::text)');
SELECT * FROM purse.credits WHERE user_id = ':user';
SELECT try('get_wallet(:user)');
SQL

# await_calls DATABASE: return once the load has written 50 more entries.
# shellcheck disable=SC2317 # called through tap_ok
await_calls() {
  local entries
  entries=$(cluster_sql main "SELECT count(*) FROM purse.journal" "$1") &&
    wait_until 60 cluster_true main "SELECT count(*) > $entries + 50 FROM purse.journal" "$1"
}

for ((round = 1; round <= ${ROUNDS:-3}; round++)); do
  database=round$round
  cluster_sql main "CREATE DATABASE $database TEMPLATE books"
  "$programs/pgbench" -n -c 4 -T 600 -f "$CLUSTER_ROOT/load.sql" "$(cluster_conninfo main "$database")" \
    >"$CLUSTER_ROOT/load.out" 2>&1 &
  load=$!
  wait_until 60 cluster_true main "SELECT last_value > 50 FROM refusals" "$database"
  tap_is "round $round: the update goes through" "$(cluster_sql main "ALTER EXTENSION pg_purse UPDATE" "$database" 2>&1)" ""
  tap_ok "round $round: the calls then go through" await_calls "$database"
  kill "$load"
  wait "$load" || true
  tap_is "round $round: the books reconcile" "$(cluster_sql main "SELECT * FROM purse.reconcile()" "$database")" ""
done
tap_is "no call or query failed" "$(grep -A 6 ERROR "$(cluster_log main)")" ""
tap_done
