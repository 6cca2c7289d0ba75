#!/usr/bin/env bash
# The SQL edition stays closed, however its dump is restored, and its file closes what has been opened. The checks walk
# the catalog, so they cover every function, table, view and sequence that there is.
set -euo pipefail
EDITION=sql
source scripts/lib/cluster.sh
source tests/lib/tap.sh
source tests/lib/sql_edition.sh

cluster_create main "fsync = off"
cluster_use main
export PGUSER=purse_owner
file=$(sql_edition_file)
dump=$CLUSTER_ROOT/shop.dump

# new_database NAME [DEFAULT_PRIVILEGE...]
new_database() {
  local privilege
  cluster_sql main "CREATE DATABASE $1 OWNER purse_owner"
  for privilege in "${@:2}"; do owner "$1" -c "ALTER DEFAULT PRIVILEGES $privilege"; done
}
in_public=("IN SCHEMA public GRANT ALL ON "{FUNCTIONS,TABLES,SEQUENCES}" TO anon, clerk")
everywhere=("GRANT ALL ON "{FUNCTIONS,TABLES,SEQUENCES,SCHEMAS}" TO anon, clerk WITH GRANT OPTION" "GRANT SELECT ON TABLES TO PUBLIC")

# reach ROLE DATABASE: all that the role may do with what is in the two schemas.
reach() {
  as postgres "$2" <<SQL
SELECT p.oid::regprocedure::text FROM pg_proc p
WHERE p.pronamespace::regnamespace::text IN ('purse', 'public') AND has_function_privilege('$1', p.oid, 'EXECUTE')
UNION ALL
SELECT privilege || ' ' || c.oid::regclass FROM pg_class c, unnest('{SELECT, INSERT, UPDATE, DELETE, TRUNCATE, TRIGGER, USAGE}'::text[]) privilege
WHERE c.relnamespace = 'purse'::regnamespace AND c.relkind IN ('r', 'v', 'S') AND
  CASE WHEN privilege = 'USAGE' THEN c.relkind = 'S' AND has_sequence_privilege('$1', c.oid, privilege)
       WHEN privilege = 'UPDATE' THEN has_any_column_privilege('$1', c.oid, privilege)
       ELSE has_table_privilege('$1', c.oid, privilege) END
UNION ALL
SELECT 'CREATE' WHERE has_schema_privilege('$1', 'purse', 'CREATE') ORDER BY 1
SQL
}
# as_before NAME DATABASE ROLE...: each role may do there just what it may in the source.
as_before() {
  local role
  tap_is "$1" "$(for role in "${@:3}"; do diff <(reach "$role" postgres) <(reach "$role" "$2") | head -n 9; done)" ""
}

cluster_sql main "CREATE ROLE anon LOGIN; CREATE ROLE shop LOGIN; CREATE ROLE clerk; CREATE ROLE till; CREATE ROLE heir LOGIN"
quietly cluster_psql main -U purse_owner <<'SQL'
SELECT purse.grant_access('shop', 'app'), purse.grant_access('clerk', 'reader'), credit_wallet(1, 100, 'k');
GRANT USAGE ON SCHEMA purse TO till;
GRANT EXECUTE ON FUNCTION place_order TO till;
GRANT SELECT ON purse.entry TO till;
SQL
pg_dump --format=custom --file="$dump"
tap_like "the walk finds what a role may do" "$(reach shop postgres)" 'SELECT purse.wallets.*credit_wallet'

new_database no_acl
pg_restore --exit-on-error --no-acl -d no_acl "$dump"
as_before "pg_restore --no-acl opens nothing" no_acl anon
tap_like "so nobody can mint points" "$(as anon no_acl -c "SELECT credit_wallet(1, 100, 'free')")" "permission denied"
tap_is "and a level is all that a role needs" "$(owner no_acl -c "SELECT FROM purse.grant_access('shop', 'app')")$(as shop no_acl \
  -c "SELECT balance, replayed FROM credit_wallet(1, 100, 'k')")$(doctor no_acl)" "100|t"
tap_is "running the file gives everyone back what the views need" \
  "$(owner no_acl -f "$file")$(as anon no_acl -c "SELECT purse.now() IS NOT NULL")" t

new_database squashed "${in_public[@]}"
pg_dump --schema-only --no-owner --quote-all-identifiers | quietly cluster_psql main -U purse_owner -d squashed -1 -f -
as_before "a squashed migration under a host's default privileges has the source's grants alone" squashed anon shop clerk till

new_database lavish "${everywhere[@]}"
pg_restore --exit-on-error --section=pre-data --no-acl -d lavish "$dump"
as_before "a restore is closed before the first row arrives" lavish anon
new_database parallel "${everywhere[@]}"
pg_restore --exit-on-error --jobs=2 -d parallel "$dump"
as_before "a parallel one, under default privileges on everything, has the source's grants alone" parallel anon shop clerk till
pg_restore --exit-on-error --clean --if-exists -d parallel "$dump"
as_before "and so has one with --clean" parallel anon shop clerk till
pg_restore --schema-only --no-acl -d parallel "$dump" 2>/dev/null || true
as_before "one that fails, because pg_purse is there already, takes no grant away" parallel anon shop clerk till

cluster_sql main "CREATE DATABASE inherited OWNER heir"
pg_restore --exit-on-error --no-owner --no-acl -U heir -d inherited "$dump"
as_before "another owner's restore is closed too" inherited anon
new_database by_superuser
owner by_superuser -c "CREATE SCHEMA purse"
pg_restore --no-owner --no-acl -U postgres -d by_superuser "$dump" 2>/dev/null || true
as_before "and a superuser's, into a schema that was there" by_superuser anon

# Without the hook, a dump is as open as one of 0.2.0.
pg_restore --list "$dump" | grep -v 'DEFAULT purse restore_hook' >"$CLUSTER_ROOT/without_hook"
new_database opened
pg_restore --exit-on-error --no-acl --use-list="$CLUSTER_ROOT/without_hook" -d opened "$dump"
tap_is "without the hook, anyone could mint points" "$(as anon opened -c "SELECT status FROM credit_wallet(1, 100, 'free')")" ok
tap_like "which the doctor reports" "$(doctor opened)" "^critical: role PUBLIC has no level for it, but can call .*credit_wallet"
tap_like "running the file says whom it shuts out" "$(owner opened -f "$file")" "WARNING:  role PUBLIC had privileges"
as_before "and closes it" opened anon

new_database hosted "${in_public[@]}"
pg_restore --exit-on-error --use-list="$CLUSTER_ROOT/without_hook" -d hosted "$dump"
owner hosted -c "GRANT UPDATE (balance) ON purse.wallet TO shop; GRANT USAGE ON purse.entry_id TO till" \
  -c "GRANT CREATE ON SCHEMA purse TO PUBLIC; GRANT SELECT ON purse.journal TO anon"
tap_like "the doctor names a reader that can call the verbs, and a stranger that can read" "$(doctor hosted)" \
  "critical: role clerk has no level for it, but can call .*credit_wallet.*warning: role anon has no level for it, but can read journal"
quietly owner hosted -f "$file"
as_before "the file takes those away, and keeps levels and single grants" hosted anon shop clerk till
tap_is "the doctor and the file are quiet then" "$(doctor hosted)$(owner hosted -f "$file")" ""

new_database wide_open "${everywhere[0]}" "GRANT USAGE ON SCHEMAS TO anon"
pg_restore --exit-on-error --use-list="$CLUSTER_ROOT/without_hook" -d wide_open "$dump"
quietly owner wide_open -f "$file"
as_before "a role that was given the schema and all its functions loses them" wide_open anon shop

# The administrators of Neon and of RDS. Roles belong to the whole server, so these come last.
cluster_psql main <<'SQL'
CREATE ROLE neon_superuser CREATEROLE IN ROLE pg_write_all_data, pg_read_all_data;
CREATE ROLE console_user LOGIN CREATEROLE IN ROLE neon_superuser;
GRANT neon_superuser TO purse_owner;
CREATE ROLE rds_superuser IN ROLE pg_write_all_data, pg_read_all_data;
CREATE ROLE master LOGIN CREATEROLE IN ROLE rds_superuser;
CREATE ROLE creator LOGIN CREATEROLE IN ROLE purse_owner;
SQL
new_database managed
tap_is "beside a host's administrators the file and the doctor are quiet" "$(owner managed -f "$file")$(doctor managed)" ""
cluster_sql main "GRANT rds_superuser TO shop; GRANT pg_write_all_data TO anon; GRANT anon TO master"
tap_is "but another role with their rights is reported" "$(doctor managed | cut -d ' ' -f 1-5 | xargs)" \
  "critical: role anon can write critical: role shop can write"
tap_done
