#!/usr/bin/env bash
# The SQL edition's one file, run by a database's owner on a server without the extension: it installs closed, runs
# again without a change, updates an earlier version, and refuses what it must not touch.
set -euo pipefail
EDITION=sql
source scripts/lib/cluster.sh
source tests/lib/tap.sh

cluster_init main
cluster_config main "fsync = off"
cluster_start main
file=$(sql_edition_file)
version=$(purse_version)

# as ROLE DATABASE PSQL_ARGUMENT...: prints the rows, or the error.
as() { cluster_psql main -U "$1" -d "$2" -v SHOW_CONTEXT=never "${@:3}" 2>&1 || true; }
owner() { as purse_owner "$@"; }
new_database() { cluster_sql main "CREATE DATABASE $1" && cluster_give main "$1"; }
dump() { "$(cluster_bin main)/pg_dump" "$(cluster_conninfo main "$1") user=purse_owner" | grep -v '^\\\(un\)\?restrict '; }
installed() { owner "$1" -c "SELECT to_regnamespace('purse') IS NOT NULL"; }
privileges() {
  owner "$1" -c "SELECT identity, a.grantee::regrole, a.privilege_type FROM purse.own_objects(), aclexplode(acl) a
                 WHERE a.grantee <> a.grantor ORDER BY 1, 2, 3"
}

cluster_sql main "CREATE ROLE anon LOGIN; CREATE ROLE shop LOGIN"
new_database plain
tap_is "the owner is no superuser, and the server has no pg_purse" \
  "$(owner plain -c "SHOW is_superuser" -c "SELECT name FROM pg_available_extensions WHERE name = 'pg_purse'")" off
owner plain -c BEGIN -f "$file" -c ROLLBACK
tap_is "a rollback takes it all back" "$(installed plain)" f

tap_is "it is one statement, so any driver can send it" "$(sed '$s/;$/ \\gdesc/' "$file" | owner plain)" \
  "The command has no result, or the result has no columns."

owner plain -f "$file" >"$CLUSTER_ROOT/rival.out" &
tap_is "two migrations can run it at once" "$(owner plain -f "$file")" ""
wait $!
tap_is "and it records its version" "$(cat "$CLUSTER_ROOT/rival.out")$(as anon plain -c "SELECT purse.version()")" "$version"

new_database lavish
owner lavish <<'SQL'
ALTER DEFAULT PRIVILEGES IN SCHEMA public GRANT ALL ON FUNCTIONS TO anon;
ALTER DEFAULT PRIVILEGES GRANT ALL ON FUNCTIONS TO anon WITH GRANT OPTION;
ALTER DEFAULT PRIVILEGES GRANT ALL ON TABLES TO anon, PUBLIC;
ALTER DEFAULT PRIVILEGES GRANT ALL ON SEQUENCES TO anon;
ALTER DEFAULT PRIVILEGES GRANT ALL ON SCHEMAS TO anon, PUBLIC;
CREATE FUNCTION place_order(integer) RETURNS text RETURN 'mine';
SQL
tap_is "it installs quietly under a host's default privileges" "$(owner lavish -f "$file")" ""
tap_is "with the privileges that it has without them" "$(privileges lavish)" "$(privileges plain)"
tap_is "the host's role can call no verb" "$(owner lavish -c "SELECT p.oid::regprocedure FROM pg_proc p
  WHERE p.pronamespace = 'public'::regnamespace AND has_function_privilege('anon', p.oid, 'EXECUTE')
    AND (p.prosecdef OR p.proname NOT IN ('transfer_funds', 'pay_order', 'refund_payment'))")" "place_order(integer)"
tap_like "nor reach one by another form" "$(as anon lavish -c "SELECT transfer_funds('1', 2, 1, 'k')")" \
  "permission denied for function transfer_funds"
tap_like "and write no table" "$(as anon lavish -c "UPDATE purse.wallet SET balance = 1")" "permission denied"

tap_is "the owner needs no level, and can give one" \
  "$(owner lavish -c "SELECT status FROM credit_wallet(1, 100, 'k')" -c "SELECT purse.grant_access('shop', 'app')" \
    -c "CALL purse.maintain()" -c "SELECT * FROM purse.reconcile()")" ok
tap_is "which lets a role in" "$(as shop lavish -c "SELECT balance FROM place_order(1, 30, 'o', 'h')")" 70
for view in stats contention; do
  tap_is "purse.$view raises 55000" "$(owner lavish -v VERBOSITY=sqlstate -c "TABLE purse.$view")" "ERROR:  55000"
done

owner lavish -c "REVOKE EXECUTE ON FUNCTION purse.version FROM PUBLIC"
before=$(dump lavish)
# shellcheck disable=SC2016 # $user is the server's
tap_is "running it again writes nothing, and leaves the session as it was" "$(owner lavish -1 -f "$file" \
  -c "SELECT pg_current_xact_id_if_assigned(), current_setting('search_path')")" '|"$user", public'
tap_is "so the dump is the same" "$(diff <(echo "$before") - <<<"$(dump lavish)")" ""

new_database restored
tap_is "the owner can restore that dump" "$(owner restored -1 -o /dev/null <<<"$before")" ""
tap_is "with the books" "$(as shop restored -c "SELECT balance, replayed FROM place_order(1, 30, 'o', 'h')")" "70|t"
tap_is "and the grants" "$(privileges restored)" "$(privileges lavish)"

new_database careless
owner careless -c "ALTER DEFAULT PRIVILEGES IN SCHEMA public GRANT ALL ON FUNCTIONS TO anon"
owner careless -1 -o /dev/null <<<"$before"
doctor() { owner "$1" -c "SELECT severity || ': ' || problem FROM purse.doctor()"; }
tap_is "the doctor has nothing to say of a sound installation" "$(doctor lavish)" ""
tap_like "but names a role that a restore let in" "$(doctor careless)" "^critical: role anon has no level, but can call .*credit_wallet"
tap_like "TRUNCATE is refused" "$(owner lavish -c "TRUNCATE purse.wallet")" "cannot truncate purse.wallet"

quietly cluster_psql main -d careless -U purse_owner -c "DROP SCHEMA public CASCADE; CREATE SCHEMA public" \
  -c "ALTER DEFAULT PRIVILEGES IN SCHEMA public GRANT ALL ON FUNCTIONS TO anon"
tap_is "once the verbs' schema has been dropped, it puts them back, closed" "$(owner careless -f "$file" \
  -c "SELECT balance, replayed FROM place_order(1, 30, 'o', 'h')")$(doctor careless)" "70|t"
tap_is "DROP SCHEMA purse removes it all" "$(owner careless -c "SET client_min_messages = warning; DROP SCHEMA purse CASCADE" \
  -c "SELECT count(*) FROM pg_proc WHERE pronamespace = 'public'::regnamespace")" 0

# A later version, with a new column and a new function.
later=$CLUSTER_ROOT/later
mkdir -p "$later/scripts"
cp -r sql "$later" && cp scripts/join-sql "$later/scripts"
"$later/scripts/join-sql" edition 10.0.0 >"$later/without_update.sql"
sed -i "/updatable constant/s/'{.*}'/'{$version}'/; s/('[0-9.]*', /('$version', /; s|lists/changes_.*|new.sql|" \
  "$later/sql/edition/install.in"
echo "ALTER TABLE purse.wallet ADD purse_new integer DEFAULT 7; ALTER TABLE purse.entry ADD purse_new integer DEFAULT 7;
  CREATE FUNCTION purse.newcomer() RETURNS integer RETURN 1;" >"$later/sql/new.sql"
"$later/scripts/join-sql" edition 10.0.0 >"$later/pg_purse.sql"
tap_like "a later file refuses a version that it has no update for" "$(owner lavish -f "$later/without_update.sql")" \
  "has pg_purse $version, which the file of 10.0.0 cannot update"
tap_is "one that has the update applies it" "$(owner lavish -c "SET search_path = ''" -f "$later/pg_purse.sql" \
  -c "SELECT purse.version(), balance, purse_new, purse.newcomer() FROM purse.wallet")" "10.0.0|70|7|1"
tap_is "it keeps the grants, and closes what is new" "$(privileges lavish)" "$(privileges restored)"
tap_like "this file then refuses the newer version" "$(owner lavish -f "$file")" "has pg_purse 10.0.0, which is newer"

tap_like "it refuses to run as another role" "$(as postgres plain -f "$file")" 'belongs to the role "purse_owner"'
new_database taken
tap_like "it refuses another's schema purse" "$(owner taken -c BEGIN -c "CREATE SCHEMA purse" -f "$file")" "is not pg_purse's"
tap_like "or to go without a schema" "$(owner taken -c "SET search_path = ''" -f "$file")" "cannot go into the schema"
tap_like "or to replace a function of the user's" "$(owner taken -f <(echo "CREATE FUNCTION void_order(user_id anycompatible,
  order_id bigint, idem_key text) RETURNS text LANGUAGE sql AS 'SELECT idem_key';") -f "$file")" '"void_order" already exists'
tap_is "and a refusal leaves nothing behind" "$(installed taken)" f
tap_is "the verbs go into the current schema" "$(owner taken -c 'CREATE SCHEMA "My shop"' -c 'SET search_path = "My shop"' \
  -f "$file" -c "RESET search_path" -c "SELECT FROM purse.grant_access('shop', 'app')")$(as shop taken \
  -c "SELECT status FROM \"My shop\".credit_wallet(1, 100, 'k')")" ok
tap_done
