#!/usr/bin/env bash
# The guards, the access levels and the doctor on a sharded database.
set -euo pipefail
source tests/lib/citus.sh
source tests/lib/tap.sh

citus_cluster "citus.shard_count = 4" "fsync = off"
quietly cluster_psql coordinator <<'SQL'
CREATE ROLE clerk LOGIN; CREATE ROLE boss LOGIN;
SELECT count(credit_wallet(n, 100, 'top-up-' || n)) FROM generate_series(1, 20) n;
SELECT purse.distribute();
SELECT purse.grant_access('clerk', 'reader'), purse.grant_access('boss', 'admin');
SQL
refused='ERROR: .*pg_purse.*HINT: .*DROP EXTENSION pg_purse'

tap_is the_doctor_has_no_rows "$(sql "SELECT * FROM purse.doctor()" boss)" ""
tap_is a_reader_reads "$(sql "SELECT sum(balance) FROM purse.wallets; SELECT balance FROM get_wallet(1)" clerk)" $'2000\n100'
tap_ok an_admin_dumps "$(cluster_bin coordinator)/pg_dump" "$(cluster_conninfo coordinator) user=boss" -f "$CLUSTER_ROOT/dump"
tap_is revoke_access_is_quiet "$(sql "SELECT purse.revoke_access('clerk')" boss)" ""
for node in coordinator worker1; do
  tap_is "and_leaves_nothing_on_$node" \
    "$(cluster_sql $node "SELECT pg_describe_object(classid, objid, 0) FROM pg_shdepend WHERE refobjid = 'clerk'::regrole")" ""
  tap_like "truncate_is_refused_on_$node" "$(cluster_sql $node "TRUNCATE purse.wallet" 2>&1)" "$refused"
done
tap_like a_cascade_is_refused "$(sql "DROP SCHEMA public CASCADE")" "$refused"
tap_like so_is_dropping_citus "$(sql "DROP EXTENSION citus CASCADE")" "$refused"
tap_is the_books_are_whole "$(sql "SELECT count(*) FROM purse.journal; SELECT * FROM purse.reconcile()")" 20

cluster_stop worker2
tap_is a_worker_that_is_down_is_not_taken_for_lost_books \
  "$(sql "SELECT status FROM credit_wallet('$(citus_user_on coordinator worker1 early)', 5, 'new')" | tail -n 1)" ok
cluster_start worker2

for node in worker1 worker2; do
  cluster_sql $node "SET citus.override_table_visibility = off; SET citus.enable_manual_changes_to_shards = on;
    DO \$\$DECLARE shard regclass; BEGIN
      FOR shard IN SELECT oid FROM pg_class WHERE relname ~ '^entry_[0-9]+$' LOOP EXECUTE 'TRUNCATE ' || shard; END LOOP;
    END\$\$"
done
tap_like a_new_user_cannot_hide_a_lost_journal "$(sql "SELECT credit_wallet('new', 5, 'new')")" 55000
tap_like a_lost_journal_is_refused "$(sql "SELECT credit_wallet(1, 100, 'top-up-1')")" "55000: purse.entry has lost all its rows"

tap_like drop_extension_warns "$(sql "DROP EXTENSION pg_purse CASCADE")" "WARNING: .*dropping pg_purse"
tap_is and_works_everywhere "$(sql "SELECT DISTINCT result FROM run_command_on_all_nodes(
  'SELECT count(*) FROM pg_namespace WHERE nspname = ''purse''')")" 0
tap_done
