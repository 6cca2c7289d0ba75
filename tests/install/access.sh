#!/usr/bin/env bash
# Default privileges open nothing, and the roles that are let in can do their whole job.
set -euo pipefail
source scripts/lib/cluster.sh
source tests/lib/tap.sh

cluster_create main
sql() { cluster_psql main -d "$1" -U "${3:-postgres}" -c "$2" 2>&1 || true; }
privileges() { sql "$1" "SELECT identity, a.grantee::regrole, a.privilege_type FROM purse.own_objects(), aclexplode(acl) a
                         WHERE a.grantee <> a.grantor ORDER BY 1, 2, 3"; }

cluster_psql main <<'SQL'
CREATE ROLE reporting LOGIN; CREATE ROLE boss LOGIN; CREATE ROLE team; CREATE ROLE member IN ROLE team;
CREATE DATABASE lavish OWNER boss; CREATE DATABASE restored;
\c lavish
ALTER DEFAULT PRIVILEGES GRANT ALL ON FUNCTIONS TO reporting WITH GRANT OPTION;
ALTER DEFAULT PRIVILEGES IN SCHEMA public GRANT ALL ON FUNCTIONS TO team;
ALTER DEFAULT PRIVILEGES REVOKE ALL ON FUNCTIONS FROM PUBLIC;
ALTER DEFAULT PRIVILEGES GRANT ALL ON TABLES TO reporting, PUBLIC;
ALTER DEFAULT PRIVILEGES GRANT ALL ON SEQUENCES TO reporting;
ALTER DEFAULT PRIVILEGES GRANT ALL ON SCHEMAS TO reporting, PUBLIC;
SQL
tap_is "it installs quietly under default privileges" "$(sql lavish "CREATE EXTENSION pg_purse")" ""
tap_is "with the privileges that it has without them" "$(privileges lavish)" "$(privileges postgres)"
tap_like "so the role cannot mint points" "$(sql lavish "SELECT credit_wallet(1, 100, 'k')" reporting)" "permission denied"
tap_like "or write a wallet" "$(sql lavish "UPDATE purse.wallet SET balance = 1" reporting)" "permission denied"

quietly cluster_sql main "SELECT purse.grant_access('boss', 'admin'), credit_wallet(1, 100, 'k')" lavish
tap_ok "an owner with the admin level can run pg_dump" \
  "$(cluster_bin main)/pg_dump" "$(cluster_conninfo main lavish) user=boss" --file "$CLUSTER_ROOT/dump.sql"
quietly cluster_psql main -d restored -f "$CLUSTER_ROOT/dump.sql"
tap_is "its dump has the books" "$(sql restored "SELECT balance, replayed FROM credit_wallet(1, 100, 'k')" boss)" "100|t"
tap_is "and the grants" "$(privileges restored)" "$(privileges lavish)"
"$(cluster_bin main)/pg_dump" "$(cluster_conninfo main lavish)" --no-acl --clean --if-exists --file "$CLUSTER_ROOT/clean.sql"
quietly cluster_psql main -d lavish -f "$CLUSTER_ROOT/clean.sql"
tap_is "a restore with --no-acl, under those default privileges, is closed" "$(privileges lavish)" "$(privileges postgres)"

quietly cluster_sql main "SELECT purse.grant_access('team', 'app'), purse.grant_access('member', 'reader')"
tap_like "revoke_access warns of access that is left through a group" \
  "$(sql postgres "SELECT purse.revoke_access('member')")" 'WARNING:  role "member" still has access through team'
tap_is "and is quiet once there is none" "$(sql postgres "SELECT purse.revoke_access('team'), purse.revoke_access('member')")" "|"
tap_is "the roles can then be dropped" "$(sql postgres "DROP ROLE member")" ""
tap_done
