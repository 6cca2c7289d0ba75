#!/usr/bin/env bash
# The SQL edition's one file, run by a database's owner on a server without the extension: it installs closed, runs
# again without a change, mends what was changed, updates an earlier version, and refuses what it must not touch.
set -euo pipefail
EDITION=sql
source scripts/lib/cluster.sh
source tests/lib/tap.sh
source tests/lib/sql_edition.sh
source tests/lib/sessions.sh

cluster_init main
cluster_config main "fsync = off"
cluster_start main
file=$(sql_edition_file)
version=$(purse_version)

new_database() { cluster_sql main "CREATE DATABASE $1" && cluster_give main "$1"; }
dump() { "$(cluster_bin main)/pg_dump" "$(cluster_conninfo main "$1") user=purse_owner" | grep -v '^\\\(un\)\?restrict '; }
installed() { owner "$1" -c "SELECT to_regnamespace('purse') IS NOT NULL"; }
definitions() { owner "$1" -f tests/editions/definitions.sql; }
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

# Four copies of an application migrate at once, each with a snapshot from before the first has finished.
new_database crowd
migrate() { as purse_owner crowd -v VERBOSITY=sqlstate -c "BEGIN ISOLATION LEVEL $1" -c "SELECT FROM pg_class LIMIT 1" -f "$file" \
  -c "SELECT FROM purse.grant_access('shop', 'app')" -c COMMIT -c "SELECT 'done'" | sed 's/^psql:.*ERROR: *//'; }
# migrate_at_once LEVEL: what the four say, sorted.
migrate_at_once() {
  local pid pids=()
  session_start gate main "\\c crowd
    SELECT pg_advisory_lock(x'70750000'::integer, 0); SELECT pg_sleep(3600)"
  session_waits_on gate main PgSleep
  for _ in 1 2 3 4; do
    migrate "$1" &
    pids+=($!)
  done
  wait_until 60 cluster_true main "SELECT count(*) = 4 FROM pg_locks WHERE NOT granted"
  signal terminate gate
  for pid in "${pids[@]}"; do wait "$pid"; done
}
tap_is "of four migrations at REPEATABLE READ, one installs and the others raise 40001" \
  "$(migrate_at_once 'REPEATABLE READ' | sort | xargs)" "40001 40001 40001 done"
tap_is "run again, all succeed" "$(migrate_at_once 'REPEATABLE READ' | xargs)" "done done done done"
owner crowd -c "ALTER FUNCTION credit_wallet SECURITY INVOKER"
tap_is "the same holds when there is a function to put back" "$(migrate_at_once SERIALIZABLE | sort | xargs)" "40001 40001 40001 done"
for _ in 1 2 3 4; do owner crowd -c "SELECT FROM purse.grant_access('shop', 'app'), pg_sleep(0.05)" & done >"$CLUSTER_ROOT/grants.out"
wait
tap_is "four can call purse.grant_access at once" "$(cat "$CLUSTER_ROOT/grants.out")" ""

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
tap_is "purse.stats raises 55000" "$(owner lavish -v VERBOSITY=sqlstate -c "TABLE purse.stats")" "ERROR:  55000"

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

# Each of these is put back, with the grants that it had.
while read -r change; do
  quietly cluster_psql main -d restored -U purse_owner -c "$change"
  tap_is "it undoes ${change:0:70}" "$(owner restored -f "$file")$(diff <(definitions lavish) <(definitions restored))" ""
done <<'SQL'
CREATE OR REPLACE FUNCTION purse.body_hash(body jsonb) RETURNS text RETURN 'changed'
ALTER FUNCTION credit_wallet RESET search_path
DROP FUNCTION purse.raise_decline
CREATE OR REPLACE VIEW purse.leases AS SELECT name, token, acquired_at, expires_at FROM purse.lease
SQL
tap_is "and keeps the books and the grants" \
  "$(as shop restored -c "SELECT balance, replayed FROM place_order(1, 30, 'o', 'h')")$(privileges restored)" "70|t$(privileges lavish)"
new_database mangled
sed 's/must not be empty/must not be void/' "$file" | owner mangled
tap_is "it mends an installation whose file a tool had changed" "$(owner mangled -f "$file")$(diff <(definitions plain) <(definitions mangled))" ""

new_database careless
owner careless -1 -o /dev/null <<<"$before"
tap_is "the doctor has nothing to say of a sound installation" "$(doctor lavish)" ""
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
sed -i "/updatable constant/s/'{.*}'/'{$version}'/; s/('[0-9.]*', /('$version', /; s|lists/changes_.*|new.sql|; /row_types/d" \
  "$later/sql/edition/install.in"
echo "DROP TYPE purse.account, purse.awaited CASCADE;
  ALTER TABLE purse.wallet ADD purse_new integer DEFAULT 7; ALTER TABLE purse.entry ADD purse_new integer;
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
tap_like "it refuses another's schema purse" "$(owner taken -c BEGIN -c "CREATE SCHEMA purse CREATE TABLE mine ()" -f "$file")" \
  "is not pg_purse's"
tap_like "or to go without a schema" "$(owner taken -c "SET search_path = ''" -f "$file")" "cannot go into the schema"
tap_like "or to replace a function of the user's" "$(owner taken -f <(echo "CREATE FUNCTION void_order(user_id anycompatible,
  order_id bigint, idem_key text) RETURNS text LANGUAGE sql AS 'SELECT idem_key';") -f "$file")" '"void_order" already exists'
tap_is "and a refusal leaves nothing behind" "$(installed taken)" f
tap_is "the verbs go into the current schema" "$(owner taken -c 'CREATE SCHEMA "My shop"' -c 'SET search_path = "My shop"' \
  -f "$file" -c "RESET search_path" -c "SELECT FROM purse.grant_access('shop', 'app')")$(as shop taken \
  -c "SELECT status FROM \"My shop\".credit_wallet(1, 100, 'k')")" ok

cluster_sql main "CREATE DATABASE prepared"
cluster_sql main "CREATE SCHEMA purse AUTHORIZATION purse_owner; GRANT CREATE ON SCHEMA public TO purse_owner;
  GRANT ALL ON SCHEMA purse TO anon; ALTER DEFAULT PRIVILEGES FOR ROLE purse_owner IN SCHEMA purse GRANT ALL ON TABLES TO anon" prepared
tap_is "it takes an empty schema purse that a DBA made, for an owner who can make none" \
  "$(owner prepared -f "$file" -c "SELECT status FROM credit_wallet(1, 100, 'k')")" ok
tap_is "and closes it" "$(privileges prepared)" "$(privileges plain)"
cluster_sql main "CREATE DATABASE narrow"
cluster_sql main "CREATE SCHEMA purse AUTHORIZATION purse_owner" narrow
tap_is "the verbs can go into that schema too" "$(owner narrow -c "SET search_path = purse" -f "$file" -f "$file" \
  -c "SELECT FROM purse.grant_access('shop', 'app')")$(as shop narrow -c "SELECT status FROM purse.credit_wallet(1, 100, 'k')")" ok

# The build refuses what a tool would take for a placeholder.
# shellcheck disable=SC2016 # not the shell's
for text in "a ? b" "'(x:y) :grant'" 'a[:n]' '$1' '${x}' '{{1}}' '--> b' '\:' 'é'; do
  echo "-- $text" >"$later/sql/new.sql"
  tap_like "the build refuses $text" "$("$later/scripts/join-sql" edition 10.0.0 2>&1 >/dev/null || echo failed)" 'sql/new.sql.*failed$'
done
tap_done
