#!/usr/bin/env bash
# The queries of docs/operations.md, as they stand there, give the answers that its advice rests on.
set -euo pipefail
source scripts/lib/cluster.sh
source tests/lib/tap.sh
source tests/lib/sessions.sh

# documented WORD: run the paragraph of SQL that has this word.
documented() {
  awk '/^```/ { sql = /sql/; print ""; next } sql' docs/operations.md | awk -v RS= "/$1/" | cluster_psql main
}

# queue_up NAME...: each of these sessions waits for wallet 1, behind the one before it.
queue_up() {
  local name
  for name in "$@"; do
    session_start "$name" main "SELECT status FROM place_order(1, 1, '$name', 'h')"
    session_waits_on "$name" main Lock
  done
}

cluster_create main "max_prepared_transactions = 1" "purse.lock_wait = '10min'" "autovacuum = off"
quietly cluster_sql main "SELECT credit_wallet(n, 100, 'top-up-' || n) FROM generate_series(1, 1000) n"
tap_like "the size of an entry is right before the first vacuum" "$(documented bytes_per_entry)" '^[1-9][0-9]{2}$'

quietly cluster_sql main "BEGIN; SELECT place_order(1, 1, 'prepared', 'h'); PREPARE TRANSACTION 'forgotten'"
queue_up first second third
tap_is "behind a prepared transaction there are waiters but no blocker" "$(documented pg_blocking_pids)" ""
cluster_sql main "ROLLBACK PREPARED 'forgotten'"
wait

session_start holder main "BEGIN; SELECT FROM lock_wallet(1); SELECT pg_sleep(3600)"
session_waits_on holder main PgSleep
queue_up fourth fifth
tap_is "only the holder of a wallet is named as its blocker" "$(documented pg_blocking_pids | cut -d'|' -f2)" holder
quietly cluster_sql main "SELECT pg_terminate_backend($(session_pid holder main))"
tap_is "ending it lets the queue through" "$(session_result fourth && session_result fifth)" $'ok\nok'

quietly cluster_psql main <<'SQL'
SELECT place_order(2, 30, 'lost', 'h');
ALTER TABLE purse.entry DISABLE TRIGGER never_deleted;
CREATE TABLE backup AS SELECT * FROM purse.entry WHERE idem_key = 'lost';
DELETE FROM purse.entry WHERE idem_key = 'lost';
SQL
tap_is "a wallet's lost last entry shows as a version above the expected one" \
  "$(cluster_sql main "SELECT problem, expected, actual FROM purse.reconcile() ORDER BY 1")" $'balance|100|70\nversion|1|2'
tap_like "and a repair refuses to give its points back" \
  "$(cluster_sql main "SELECT purse.repair_wallet(2, 'why')" 2>&1 || true)" 'entries are missing'
cluster_sql main "INSERT INTO purse.entry TABLE backup"
tap_is "copying it back mends the books" "$(cluster_sql main "SELECT * FROM purse.reconcile()")" ""

cluster_sql main "UPDATE purse.wallet SET balance = 900 WHERE user_id = '42'"
tap_is "a damaged wallet is frozen and shown" "$(documented reconcile_wallet)" $'t\nbalance|100|900'
tap_is "and then repaired and unfrozen" "$(documented repair_wallet)" $'balance\nf'
tap_is "to what its journal says" "$(cluster_sql main "SELECT available FROM get_wallet(42)")" 100

cluster_sql main "UPDATE purse.wallet SET purse_pending = 1 WHERE user_id = '3'"
quietly cluster_sql main "BEGIN; SELECT place_order(3, 10, 'in flight', 'h'); PREPARE TRANSACTION 'in flight'"
session_start repairer main "SELECT problem FROM purse.repair_wallet(3, 'why')"
session_waits_on repairer main Lock
cluster_sql main "COMMIT PREPARED 'in flight'"
tap_is "a repair waits for an order in flight" "$(session_result repairer)" pending
tap_is "and counts it" "$(cluster_sql main "SELECT available FROM get_wallet(3)")" 90
tap_done
