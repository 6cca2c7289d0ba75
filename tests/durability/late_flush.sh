#!/usr/bin/env bash
# Which transactions flush late, and what purse.fast_paths says of the others.
set -euo pipefail
source scripts/lib/cluster.sh
source tests/lib/tap.sh
source tests/lib/peek.sh
source tests/lib/sessions.sh

cluster_create main
cluster_psql main -o /dev/null <<'SQL'
SELECT credit_wallet('ann', 1000, 'ann'), credit_wallet('cold', 1000, 'cold');
CREATE TABLE shipments (id integer PRIMARY KEY);
CREATE TABLE seats (id integer UNIQUE DEFERRABLE);
CREATE EXTENSION tcn;
CREATE TABLE announced (id integer PRIMARY KEY);
CREATE TRIGGER announce AFTER INSERT ON announced FOR EACH ROW EXECUTE FUNCTION triggered_change_notification();
CREATE EXTENSION postgres_fdw;
SELECT format('CREATE SERVER self FOREIGN DATA WRAPPER postgres_fdw OPTIONS (host %L, port %L)',
              '127.0.0.1', current_setting('port')) \gexec
CREATE USER MAPPING FOR postgres SERVER self OPTIONS (user 'postgres');
CREATE TABLE spread (id integer) PARTITION BY RANGE (id);
SELECT format('CREATE TABLE part_%s PARTITION OF spread FOR VALUES FROM (%1$s) TO (%s)', i, i + 1)
FROM generate_series(1, 70) i \gexec
CREATE FOREIGN TABLE remote PARTITION OF spread FOR VALUES FROM (100) TO (200) SERVER self OPTIONS (table_name 'shipments');
SQL

# outcome_of STATEMENT [USER]: what becomes of a transaction with an order and this statement.
outcome_of() {
  cluster_psql main -o /dev/null -c "SELECT purse.reset_stats()"
  heat main ann
  cluster_psql main -o /dev/null -c "BEGIN" -c "SELECT place_order('${2:-ann}', 1, gen_random_uuid()::text, 'h')" \
    -c "$1" -c "COMMIT"
  cluster_sql main "SELECT outcome FROM purse.fast_paths WHERE path = 'late_flush'"
}

tap_is "an order on a wallet that nobody wants commits as usual" "$(outcome_of "SELECT 1" cold)" no_contention
while IFS='|' read -r expected statement; do
  tap_is "$expected: $statement" "$(outcome_of "$statement")" "$expected"
done <<'CASES'
taken|SELECT 1
taken|INSERT INTO shipments VALUES (1)
taken|COPY spread FROM PROGRAM 'seq 3'
taken|SAVEPOINT s; NOTIFY orders; CREATE TABLE undone (); ROLLBACK TO s
switched_off|SET purse.flush_after_unlock = off
asynchronous_commit|SET synchronous_commit = off
remote_apply|SET synchronous_commit = remote_apply
notify|NOTIFY orders
notify|SELECT pg_notify('orders', '')
notify|INSERT INTO announced VALUES (1)
catalog_write|CREATE TABLE made ()
catalog_write|TRUNCATE shipments
catalog_write|SELECT lo_from_bytea(0, 'picture')
foreign_write|INSERT INTO remote VALUES (100)
foreign_write|INSERT INTO spread VALUES (101)
foreign_write|COPY spread FROM PROGRAM 'echo 102'
deferrable_key|INSERT INTO seats VALUES (1)
too_many_tables|INSERT INTO spread SELECT generate_series(1, 70)
track_counts_off|SET track_counts = off; INSERT INTO shipments VALUES (2); RESET track_counts
CASES

cluster_config main "synchronous_standby_names = 'absent'" "max_connections = 5" "max_worker_processes = 1" \
  "autovacuum_max_workers = 1" "max_wal_senders = 1"
if cluster_true main "SELECT current_setting('server_version_num')::int >= 180000"; then
  cluster_config main "autovacuum_worker_slots = 1"
fi
cluster_restart main

# visible_before_durable KEY STATEMENT: 1 if the order can be seen while its commit waits for the standby.
visible_before_durable() {
  heat main ann
  session_start "$1" main "BEGIN; SELECT place_order('ann', 1, '$1', 'h'); $2; COMMIT;"
  session_waits_on "$1" main SyncRep
  peek main "SELECT count(*) FROM purse.requests WHERE idem_key = '$1'"
  signal cancel "$1"
  session_result "$1" >/dev/null
}

ship="INSERT INTO shipments SELECT max(id) + 1 FROM shipments"
always="SET LOCAL purse.flush_after_unlock = always"
tap_is "with a standby, a write to the user's table flushes first" "$(visible_before_durable write "$ship")" 0
tap_is "so that readers go on without the standby" "$(cluster_sql main "SELECT count(*) FROM shipments")" 5
tap_is "an order by itself flushes late" "$(visible_before_durable plain "SELECT 1")" 1
tap_is "and with always, so does that write" "$(visible_before_durable always "$always; $ship")" 1
tap_is "but not with NOTIFY" "$(visible_before_durable both "$always; NOTIFY orders")" 0

# Each of these is left unconfirmed, until there are as many as the server has backends.
for ((late = 2; late < 20; late++)); do
  [[ $(visible_before_durable "left-$late" "SELECT 1") == 1 ]] || break
done
tap_is "unconfirmed commits do not pile up without end" \
  "$(cluster_sql main "SELECT outcome, times FROM purse.fast_paths WHERE outcome LIKE 'standby%' ORDER BY 1")" \
  $'standby|1\nstandby_backlog|1'
cluster_config main "synchronous_standby_names = ''"
cluster_reload main
tap_is "once no standby is required, readers go on" "$(cluster_sql main "SELECT count(*) FROM shipments")" 6
tap_is "and commits flush late again" "$(outcome_of "SELECT 1")" taken

tap_is "the setting takes a boolean too" \
  "$(cluster_sql main "SET purse.flush_after_unlock = false; SHOW purse.flush_after_unlock")" off

cluster_config main "shared_preload_libraries = ''" "synchronous_standby_names = 'absent'"
cluster_restart main
session_start first main "BEGIN; SELECT FROM place_order('ann', 1, 'unloaded', 'h');
  DO \$\$ BEGIN WHILE NOT EXISTS (SELECT FROM pg_locks WHERE NOT granted) LOOP PERFORM pg_sleep(0.01); END LOOP; END \$\$;
  COMMIT;"
session_waits_on first main PgSleep
session_start second main "SET purse.lock_wait = '1h'; SELECT lock_wallet('ann');"
session_waits_on first main SyncRep
tap_is "without preloading there is no late flush" \
  "$(peek main "SELECT count(*) FROM purse.requests WHERE idem_key = 'unloaded'")" 0
tap_done
