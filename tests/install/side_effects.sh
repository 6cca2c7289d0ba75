#!/usr/bin/env bash
# No command takes real books along as a side effect. The server does not preload pg_purse, and each statement has a
# connection of its own, so the guards cannot count on the library being loaded.
set -euo pipefail
source scripts/lib/cluster.sh
source tests/lib/tap.sh

cluster_init main
cluster_config main "shared_preload_libraries = ''" "fsync = off"
cluster_start main
cluster_psql main >/dev/null <<'SQL'
CREATE ROLE owner LOGIN; CREATE ROLE installer SUPERUSER LOGIN; CREATE ROLE leaver;
CREATE DATABASE unused OWNER owner;
\c unused installer
CREATE EXTENSION pg_purse;
\c postgres postgres
CREATE DATABASE shop OWNER owner TEMPLATE unused; CREATE DATABASE sandbox OWNER owner TEMPLATE unused;
\c sandbox
SELECT purse.start_sandbox();
SELECT credit_wallet(1, 100, 'top-up');
\c shop
SELECT credit_wallet(1, 100, 'top-up');
SQL

# try DATABASE SQL [ROLE]: what the server says to it, in a transaction that is rolled back.
try() {
  cluster_psql main -d "$1" -U "${3:-postgres}" -v VERBOSITY=verbose -c "BEGIN; SET client_min_messages = warning" \
    -c "$2" 2>&1 | grep -v ^LOCATION || true
}
refused='^ERROR:  (2BP01|23000): .*pg_purse.*HINT: .*DROP EXTENSION pg_purse'

tap_like "the database's owner cannot drop the verbs' schema" "$(try shop "DROP SCHEMA public CASCADE" owner)" "$refused"
tap_is "but can in unused books" "$(try unused "DROP SCHEMA public CASCADE" owner)" ""
tap_is "and in a sandbox" "$(try sandbox "DROP SCHEMA public CASCADE" owner)" ""

while read -r command; do
  tap_like "refused: $command" "$(try shop "$command")" "$refused"
  tap_is "but not in a sandbox" "$(try sandbox "$command")" ""
done <<'SQL'
DROP OWNED BY installer
DROP EXTENSION plpgsql CASCADE
DO $$BEGIN DROP SCHEMA public CASCADE; END$$
SET session_replication_role = replica; DROP SCHEMA public CASCADE
ALTER SCHEMA public OWNER TO leaver; DROP OWNED BY leaver CASCADE
CREATE SCHEMA moved; ALTER FUNCTION get_wallet SET SCHEMA moved; DROP SCHEMA moved CASCADE
CREATE TABLE archive (); ALTER TABLE purse.entry INHERIT archive; DROP TABLE archive CASCADE
SET session_replication_role = replica; TRUNCATE purse.wallet
CREATE TABLE u AS SELECT '1' AS id; ALTER TABLE u ADD UNIQUE (id); ALTER TABLE purse.wallet ADD FOREIGN KEY (user_id) REFERENCES u (id); TRUNCATE u CASCADE
SQL

for table in $(cluster_sql main "SELECT tablename FROM pg_tables WHERE schemaname = 'purse' AND tablename <> 'lease'" shop); do
  tap_like "purse.$table cannot be truncated" "$(try shop "TRUNCATE purse.$table")" "$refused"
done
tap_is "unused books can" "$(try unused "TRUNCATE purse.wallet, purse.entry")" ""
tap_like "balances are guarded when no entry is left" \
  "$(try shop "ALTER TABLE purse.entry DISABLE TRIGGER USER; DELETE FROM purse.entry; TRUNCATE purse.wallet")" "$refused"

tap_is "other things can be dropped" \
  "$(try shop "CREATE SCHEMA mine; CREATE VIEW mine.w AS TABLE purse.wallets; DROP SCHEMA mine CASCADE; DROP OWNED BY leaver")" ""
tap_like "DROP EXTENSION works, with a warning" \
  "$(try shop "DROP EXTENSION pg_purse; DROP SCHEMA public CASCADE; SELECT to_regclass('purse.entry') IS NULL")" \
  $'^WARNING:  01000: dropping pg_purse deletes every wallet[^\n]*\nt$'
tap_is "and without one if there is nothing to lose" "$(try unused "DROP EXTENSION pg_purse")" ""
tap_like "a DROP EXTENSION that was undone excuses no later command" \
  "$(try shop "SET client_min_messages = error; SAVEPOINT s; DROP EXTENSION pg_purse; ROLLBACK TO s; DROP SCHEMA public CASCADE")" "$refused"

rm "$("$(cluster_bin main)/pg_config" --pkglibdir)/pg_purse.so"
tap_is "without its library, the extension can be dropped once the event trigger is off" \
  "$(try shop "ALTER EVENT TRIGGER purse_guard_drop DISABLE; DROP EXTENSION pg_purse")" ""
tap_done
