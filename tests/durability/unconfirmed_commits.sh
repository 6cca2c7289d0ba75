#!/usr/bin/env bash
# With the synchronous standby down, nothing that ends a wait for it may look like success.
set -euo pipefail
source scripts/lib/cluster.sh
source tests/lib/tap.sh
source tests/lib/peek.sh
source tests/lib/sessions.sh

cluster_create main
cluster_psql main -o /dev/null -c "CREATE TABLE own (n int)" \
  -c "SELECT credit_wallet('cold', 1000, 'cold'), credit_wallet('hot', 1000, 'hot')"
cluster_config main "synchronous_standby_names = 'absent'"
cluster_restart main
heat main hot

# interrupt cancel|terminate SQL [VISIBLE_KEY]: ends the SQL's wait for the standby, and sets `outcome`.
interrupt() {
  session_start caller main "$2"$'\n\\echo carried on'
  session_waits_on caller main SyncRep
  early=$(peek main "SELECT count(*) FROM purse.requests WHERE idem_key = '${3:-}'")
  signal "$1" caller
  outcome=$(session_result caller)
}

lost=$'server closed the connection.*connection to server was lost$'
unknown="^(WARNING:  01000.)?FATAL:  08007.*$lost"

interrupt cancel "SELECT status FROM place_order('cold', 1, 'k1', 'h');" k1
tap_like "a cancel of an ordinary commit ends the connection, with no receipt" "$early $outcome" "^0 ${unknown#^}"
tap_is "a commit that does not ask for the standby is acknowledged" \
  "$(cluster_sql main "SET synchronous_commit = local; SELECT status FROM place_order('cold', 1, 'k7', 'h')")" ok
interrupt cancel "SELECT status FROM place_order('hot', 1, 'k2', 'h');" k2
tap_like "so does one of a late flush" "$early $outcome" "^1 ${unknown#^}"
interrupt terminate "SELECT status FROM place_order('cold', 1, 'k3', 'h');" k3
tap_like "and a terminate of an ordinary commit" "$early $outcome" "^0 WARNING:  57P01.$lost"
interrupt terminate "SELECT status FROM place_order('hot', 1, 'k4', 'h');" k4
tap_like "or of a late flush" "$early $outcome" "^1 WARNING:  57P01.$lost"

interrupt cancel "SET client_min_messages = error; BEGIN; SELECT FROM place_order('cold', 1, 'k5', 'h');
  INSERT INTO own VALUES (1); COMMIT;"
tap_like "a COMMIT is not acknowledged, even to a caller who hears no warnings" "$outcome" "$unknown"
interrupt cancel "DO \$\$ BEGIN PERFORM place_order('cold', 1, 'k6', 'h'); COMMIT; RAISE NOTICE 'paid'; END \$\$;"
tap_like "a procedure does not go on" "$outcome" "$unknown"
interrupt cancel "SELECT purse.acquire_lease('{job}');"
tap_like "a lease's token is withheld" "$outcome" "$unknown"

interrupt cancel "SELECT status FROM place_order('cold', 1, 'k1', 'h');"
tap_is "a retry waits for the standby too, and a cancel of that is an error" "$outcome" "ERROR:  57014"

interrupt cancel "INSERT INTO own VALUES (3);"
tap_is "a transaction without pg_purse ends as PostgreSQL has it" "$outcome" $'WARNING:  01000\ncarried on'
interrupt cancel "SET synchronous_commit = local; SELECT status FROM place_order('hot', 1, 'k9', 'h');"
tap_is "an order that asks for no standby waits for the late commits before it, and a cancel undoes it" \
  "$outcome $(peek main "SELECT count(*) FROM purse.requests WHERE idem_key = 'k9'")" "ERROR:  57014 0"

session_start holder main "BEGIN; SELECT FROM lock_wallet('cold'); SELECT pg_sleep(3600)"
session_waits_on holder main PgSleep
tap_is "a call that had nothing to write is answered" \
  "$(cluster_sql main "SET purse.lock_wait = 1; SET purse.flush_after_unlock = off;
                       SELECT status FROM place_order('cold', 1, 'k8', 'h')")" busy

name="transaction_timeout ends a retry's wait"
if cluster_true main "SELECT current_setting('server_version_num')::int >= 170000"; then
  session_start timed main "SET transaction_timeout = 300; SELECT status FROM place_order('cold', 1, 'k1', 'h');"
  tap_like "$name" "$(session_result timed)" "^FATAL:  25P04"
else
  tap_skip "$name" "it needs PostgreSQL 17"
fi

# The same kind of interrupt, on every version.
PGOPTIONS='-c client_connection_check_interval=20' PGAPPNAME=gone \
  "$(cluster_bin main)/psql" -X "$(cluster_conninfo main)" -c "SELECT get_wallet('cold')" &
client=$!
session_waits_on gone main SyncRep
{ kill -KILL "$client" && wait "$client"; } 2>/dev/null || true
tap_ok "so does the loss of the client" \
  wait_until 20 cluster_true main "SELECT count(*) = 0 FROM pg_stat_activity WHERE application_name = 'gone'"

session_start retry main "SELECT status, replayed FROM place_order('cold', 1, 'k1', 'h');"
session_waits_on retry main SyncRep
cluster_standby absent main
cluster_start absent
tap_is "once the standby is back, the retry gets its receipt" "$(session_result retry)" "ok|t"
tap_done
