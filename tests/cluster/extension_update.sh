#!/usr/bin/env bash
# Follows docs/operations.md to write and apply an update, to a version that exists only here. The updated database,
# and a restored dump of it, must equal a fresh installation of that version, grants included.
set -euo pipefail
source scripts/lib/cluster.sh
source scripts/lib/tap.sh

cluster_create main
scripts=$("$(cluster_bin main)/pg_config" --sharedir)/extension
version=$(cluster_sql main "SELECT extversion FROM pg_extension WHERE extname = 'pg_purse'")

table_change="CREATE TABLE purse.note (id bigint PRIMARY KEY); SELECT pg_catalog.pg_extension_config_dump('purse.note', '');"
new_function="CREATE OR REPLACE FUNCTION purse.greeting() RETURNS text RETURN 'hello';"
echo "$table_change $new_function" | awk 1 - sql/api/*.sql |
  install -m 644 /dev/stdin "$scripts/pg_purse--$version--99.sql"
awk 1 sql/schema/*.sql <(echo "$table_change $new_function") sql/api/*.sql |
  install -m 644 /dev/stdin "$scripts/pg_purse--99.sql"
sed -i "s/^default_version.*/default_version = '99'/" "$scripts/pg_purse.control"

grants="SELECT purse.grant_access('shop', 'app'), purse.grant_access('watcher', 'monitor'), purse.grant_access('boss', 'admin')"
cluster_psql main >/dev/null <<SQL
CREATE ROLE shop LOGIN; CREATE ROLE watcher; CREATE ROLE boss;
$grants;
SELECT credit_wallet(1, 100, 'before'), purse.acquire_lease('{a}', '0', '1 hour');
CREATE VIEW users_own_view AS SELECT * FROM purse.wallets;
ALTER EXTENSION pg_purse UPDATE;
CREATE DATABASE fresh; CREATE DATABASE restored;
\\c fresh
CREATE EXTENSION pg_purse;
$grants;
SQL
"$(cluster_bin main)/pg_dump" "$(cluster_conninfo main)" | cluster_psql main -d restored >/dev/null

describe() {
  cluster_sql main "
    SELECT identity, ARRAY(SELECT unnest(acl)::text ORDER BY 1),
           md5(CASE kind WHEN 'ROUTINE' THEN pg_get_functiondef(identity::regprocedure)
                         WHEN 'TABLE' THEN pg_get_viewdef(identity::regclass) END)
    FROM purse.own_objects() ORDER BY 1" "$1"
}

tap_is "the update is applied" "$(cluster_sql main "SELECT purse.greeting()")" hello
tap_is "its new function is closed to PUBLIC" \
  "$(cluster_sql main "SELECT has_function_privilege('shop', 'purse.greeting()', 'EXECUTE')")" f
tap_ok "the updated database equals a fresh one" diff <(describe postgres) <(describe fresh)
tap_ok "so does its dump, with every grant" diff <(describe restored) <(describe fresh)
for database in postgres restored; do
  tap_is "the application's role replays an old key in the database $database" \
    "$(cluster_psql main -U shop -d $database -c "SELECT balance, replayed FROM credit_wallet(1, 100, 'before')")" "100|t"
done

tap_done
