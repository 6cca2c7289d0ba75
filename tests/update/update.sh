#!/usr/bin/env bash
# A database of a real release carries on as it would have under that release: after ALTER EXTENSION, and from
# its dump. The updated schema is that of a fresh installation.
set -euo pipefail
source tests/lib/released.sh

sql() { cluster_sql main "$2" "$1" 2>&1; }
copy() { cluster_sql main "CREATE DATABASE $2 TEMPLATE $1" && copied "$1" "$2"; }
dump() { "$(cluster_bin main)/pg_dump" "$(cluster_conninfo main "$1")" >"$CLUSTER_ROOT/$1.dump"; }

# restore DUMPED_DATABASE NEW_DATABASE
restore() {
  cluster_sql main "CREATE DATABASE $2" && copied "$1" "$2" &&
    cluster_psql main -d "$2" -o /dev/null -f "$CLUSTER_ROOT/$1.dump"
}

# The DBA's columns sit where this release adds its own, and have the same type.
dba_tables=(wallet entry order_state later_credit)
dba_values() {
  local table
  for table in "${dba_tables[@]}"; do sql "$1" "SELECT DISTINCT shelf FROM purse.$table"; done | xargs
}

programs=$(released_postgres)
cluster_initdb main "$programs"
cluster_config main "fsync = off"
cluster_start main
play main postgres roles
cluster_sql main "CREATE DATABASE plain"
sql plain "CREATE EXTENSION pg_purse"
tap_is "the release under test is $RELEASED_VERSION" \
  "$(sql plain "SELECT extversion FROM pg_extension WHERE extname = 'pg_purse'")" "$RELEASED_VERSION"
cluster_sql main "CREATE DATABASE owing TEMPLATE plain"
[[ $RELEASED_VERSION == 0.1.0 ]] || quietly play main owing owing
fill main plain
dump plain

copy plain added
for table in "${dba_tables[@]}"; do sql added "ALTER TABLE purse.$table ADD shelf bigint DEFAULT 7"; done
copy added dropped
for table in "${dba_tables[@]}"; do sql dropped "ALTER TABLE purse.$table DROP shelf"; done

copy plain reference
learn_from main reference
check_history main reference

install_this_release main
cluster_sql main "CREATE DATABASE fresh"
sql fresh "CREATE EXTENSION pg_purse"
version=$(sql fresh "SELECT purse.version()")

copy plain late
check_refuses main late "before ALTER EXTENSION"
check_refuses main late "after an update that was used and rolled back" \
  "BEGIN; ALTER EXTENSION pg_purse UPDATE; SELECT FROM credit_wallet('gus', 5, 'gus-1'); ROLLBACK;"
tap_is "a session lives through the update" "$(cluster_psql main -d late -v ON_ERROR_STOP=0 -v VERBOSITY=sqlstate 2>&1 <<SQL
SELECT balance FROM purse.wallets WHERE user_id = 'eve';
SELECT status FROM credit_wallet('gus', 5, 'gus-1');
\\! "$programs/psql" -Xq "$(cluster_conninfo main late)" -c "ALTER EXTENSION pg_purse UPDATE"
SELECT status, balance, replayed FROM credit_wallet('gus', 5, 'gus-1');
SELECT * FROM purse.reconcile();
SQL
)" $'100\nERROR:  55000\n'"${update_warning}ok|5|f"

for database in plain added dropped; do
  tap_is "$database columns: the update says nothing unforeseen" \
    "$(sql $database "ALTER EXTENSION pg_purse UPDATE; SET ROLE analyst; SELECT purse.version()")" "$update_warning$version"
  [[ $database != plain ]] || copy plain untouched
  check_carries_on main $database "$database columns: after ALTER EXTENSION"
done
tap_is "the DBA's columns are left alone" "$(dba_values added)" "7 7 7 7"

restore plain restored
check_carries_on main restored "from $RELEASED_VERSION's dump"
tap_is "the allocations of its entries add up to their deltas" "$(sql restored "
  SELECT count(*) > 40, bool_and(j.delta = (SELECT coalesce(sum(delta), 0) FROM purse.allocations WHERE entry_id = j.id))
  FROM purse.journal j")" "t|t"

dump untouched
restore untouched dumped_again
same "a dump of the updated database has every grant" "$(play main dumped_again schema)" "$(play main untouched schema)"
check_carries_on main dumped_again "from that dump"

check_new_verbs main untouched "with expiries not booked"
check_new_verbs main plain "after ALTER EXTENSION"
check_new_verbs main added "beside the DBA's columns"
check_new_verbs main restored "from $RELEASED_VERSION's dump"

if [[ $RELEASED_VERSION != 0.1.0 ]]; then # which had no debt
  quietly sql owing "ALTER EXTENSION pg_purse UPDATE"
  check_owing main owing
fi

fresh=$(play main fresh access schema)
for database in plain dropped restored; do
  same "with grant_access repeated, $database has the schema of a fresh installation" \
    "$(play main $database access schema)" "$fresh"
done
tap_done
