#!/usr/bin/env bash
# A database of the real 0.2.0's SQL edition carries on as it would have under 0.2.0: once its owner has run this
# release's file, from its dump, and with its books moved. The updated schema is that of a fresh installation.
set -euo pipefail
EDITION=sql
source tests/lib/released.sh

sql() { cluster_sql main "$2" "$1" 2>&1; }
as_owner() { cluster_psql main -U purse_owner -d "$@" 2>&1; }
create() { cluster_sql main "CREATE DATABASE $1 TEMPLATE ${2:-template1}" && cluster_give main "$1" && copied plain "$1"; }
dump() { "$(cluster_bin main)/pg_dump" "$(cluster_conninfo main plain)" "$@"; }
update() { as_owner "$1" -f "$(sql_edition_file)" -c "SELECT purse.version()" | sed 's/^psql:[^ ]* //'; }

cluster_init main
cluster_config main "fsync = off"
cluster_start main
play main postgres roles
cluster_sql main "CREATE DATABASE plain"
cluster_give main plain
"$(released_source)/scripts/join-sql" edition "$RELEASED_VERSION" | as_owner plain
tap_is "the release under test is $RELEASED_VERSION" "$(sql plain "SELECT purse.version()")" "$RELEASED_VERSION"
cluster_sql main "CREATE DATABASE owing TEMPLATE plain OWNER purse_owner"
quietly play main owing owing
fill main plain
dump >"$CLUSTER_ROOT/whole.sql"
dump --data-only --table='purse.*' --exclude-table=purse.consumer_change >"$CLUSTER_ROOT/books.sql"
create reference plain
learn_from main reference
check_history main reference

tap_is "the file updates it, and says nothing unforeseen" "$(update plain)" "$update_warning$(purse_version)"
create untouched plain
check_carries_on main plain "after the update"
check_new_verbs main untouched "with expiries not booked"

create restored
cluster_psql main -d restored -o /dev/null -f "$CLUSTER_ROOT/whole.sql"
tap_is "the file updates a restored dump too" "$(update restored)" "$update_warning$(purse_version)"
check_carries_on main restored "from $RELEASED_VERSION's dump"

create moved
cluster_install main moved
as_owner moved --single-transaction -o /dev/null -f "$CLUSTER_ROOT/books.sql"
play main moved access user_objects
check_carries_on main moved "with the books moved into a new installation"

quietly update owing
check_owing main owing

create fresh
cluster_install main fresh
fresh=$(play main fresh access schema)
for database in plain restored; do
  same "with grant_access repeated, $database has the schema of a fresh installation" \
    "$(play main $database access schema)" "$fresh"
done
tap_done
