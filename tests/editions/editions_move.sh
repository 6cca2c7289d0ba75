#!/usr/bin/env bash
# Books move between the editions by the commands in docs/editions.md: from the real 0.1.0 to the SQL edition, on to
# the extension, and back. At each stop they answer as 0.1.0 would have.
# Slow: runs in make test-full.
set -euo pipefail
EDITION=extension
RELEASED_VERSION=0.1.0
source tests/lib/released.sh

# move FROM_SERVER DATABASE ROLE TO_SERVER NEW_DATABASE ROLE
# shellcheck disable=SC2317 # called through tap_ok
move() {
  "$(cluster_bin "$1")/pg_dump" "$(cluster_conninfo "$1" "$2") user=$3" --data-only --table='purse.*' \
    --exclude-table=purse.consumer_change --file="$CLUSTER_ROOT/books.sql" &&
    cluster_psql "$4" -d "$5" -U "$6" --single-transaction -o /dev/null -f "$CLUSTER_ROOT/books.sql" &&
    play "$4" "$5" access user_objects
}

# new_database SERVER NAME
new_database() { cluster_sql "$1" "CREATE DATABASE $2" && cluster_install "$1" "$2"; }

# sequences SERVER DATABASE
sequences() { cluster_sql "$1" "SELECT sequencename, last_value FROM pg_sequences WHERE schemaname = 'purse' ORDER BY 1" "$2"; }

# new_verbs SERVER DATABASE: played again, each call is a replay.
new_verbs() {
  cluster_psql "$1" -d "$2" -U shop 2>&1 <<'SQL'
SELECT * FROM grant_credit('ann', 50, 'new-grant', category => 'promo', priority => 1, expires_at => '2100-01-01');
SELECT * FROM grant_credit('ann', 9, 'new-pending', starts_at => '2100-01-01');
SELECT * FROM pay_order('ann', ARRAY['bob', 'cy'], '{20,5}', 'new-payment', 'h');
SELECT r.* FROM purse.requests q, revoke_credit('ann', q.id, 40, 'new-revocation', true) r WHERE q.idem_key = 'new-grant';
SQL
}

cluster_initdb own "$(released_postgres)"
EDITION=sql cluster_init hosted
for server in own hosted; do
  cluster_config $server "fsync = off"
  cluster_start $server
  play $server postgres roles
done
new_database own released
fill own released
cluster_sql own "CREATE DATABASE reference TEMPLATE released"
learn_from own reference

EDITION=sql new_database hosted first
tap_ok "0.1.0's books load into the SQL edition, as its owner" move own released postgres hosted first purse_owner
copied released first
privileges_of[first]=$(grep -v cluster_statistics <<<"${privileges_of[first]}") # internal, and for Citus
same "its ids and lease tokens carry on" "$(sequences hosted first)" "$(sequences own released)"
check_carries_on hosted first "on the SQL edition"

install_this_release own
receipts=$(new_verbs hosted first)
tap_is "the SQL edition books grants and payments there" "$(cut -d '|' -f 1 <<<"$receipts" | xargs)" "ok ok ok ok"

# check_moved FROM_SERVER DATABASE TO_SERVER NEW_DATABASE WHERE
check_moved() {
  same "$5, the views show the same books" "$(play "$3" "$4" books)" "$(play "$1" "$2" books)"
  same "$5, every key replays" "$(play "$3" "$4" history later && new_verbs "$3" "$4")" \
    "$(as_replays "${history_of[first]}"$'\n'"${later_of[first]}"$'\n'"$receipts")"
}

new_database own onward
tap_ok "the SQL edition's books load into the extension" move hosted first purse_owner own onward postgres
same "their ids and lease tokens carry on" "$(sequences own onward)" "$(sequences hosted first)"
check_moved hosted first own onward "on the extension"

EDITION=sql new_database hosted back
tap_ok "the extension's books load into the SQL edition" move own onward boss hosted back purse_owner
same "their ids and lease tokens carry on again" "$(sequences hosted back)" "$(sequences own onward)"
check_moved own onward hosted back "back on the SQL edition"

tap_like "the SQL edition refuses a database that has the extension" \
  "$(cluster_psql own -d onward -f "$(sql_edition_file)" 2>&1)" "ERROR:  this database has the pg_purse extension"
EDITION=sql new_database own other
tap_like "and the extension one that has the SQL edition" "$(cluster_install own other 2>&1)" \
  "ERROR:  this database has the SQL edition of pg_purse"
tap_done
