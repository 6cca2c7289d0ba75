#!/usr/bin/env bash
# An update of a 0.1.0 that default privileges had opened: what was granted stays, and what is new is closed.
set -euo pipefail
RELEASED_VERSION=0.1.0
source tests/lib/released.sh

sql() { cluster_sql main "$1" "${2:-}" 2>&1; }
privileges() {
  sql "SELECT identity, a.grantee::regrole, a.privilege_type FROM purse.own_objects(), aclexplode(acl) a
       WHERE a.grantee <> a.grantor" "${1:-}" | sort
}

cluster_initdb main "$(released_postgres)"
cluster_config main "fsync = off"
cluster_start main
quietly cluster_psql main <<'SQL'
CREATE ROLE reporting; CREATE ROLE shop; CREATE ROLE viewer;
ALTER DEFAULT PRIVILEGES GRANT ALL ON TABLES TO reporting;
CREATE EXTENSION pg_purse;
ALTER DEFAULT PRIVILEGES GRANT ALL ON FUNCTIONS TO reporting;
SELECT purse.grant_access('shop', 'app'), credit_wallet(1, 100, 'top-up');
GRANT EXECUTE ON FUNCTION purse.body_hash TO PUBLIC;
CREATE VIEW balances AS SELECT * FROM purse.wallets;
GRANT SELECT ON balances TO viewer;
ALTER TABLE purse.entry ADD shelf bigint;
CREATE INDEX by_time ON purse.entry (created_at);
CREATE ROLE installer SUPERUSER;
CREATE DATABASE demoted;
\c demoted
SET ROLE installer;
CREATE EXTENSION pg_purse;
RESET ROLE;
ALTER ROLE installer NOSUPERUSER;
SELECT credit_wallet(1, 100, 'top-up');
SQL
before=$(privileges)

install_this_release main
warnings=$(sql "ALTER EXTENSION pg_purse UPDATE")
tap_like "the update warns of the role that can write" "$warnings" '^WARNING:  role reporting can write to .*purse\.wallet'
tap_is "and that it can no longer dump" "$(grep pg_dump <<<"$warnings")" \
  "WARNING:  role reporting cannot read the new tables, so its pg_dump will fail"
tap_is "it takes no grant away" "$(comm -23 <(echo "$before") <(privileges))" ""
tap_is "and gives only what is everyone's" "$(comm -13 <(echo "$before") <(privileges) | sed -E 's/(\(.*\))?\|([^|]*)\|.*/|\2/' | sort -u | xargs)" \
  "$(printf '%s|-\n' purse purse.{is_hot,may_be_hot,now,version,advance,as_row,period_at,period_start,payees_as_written} \
    public.{transfer_funds,pay_order,refund_payment} | sort | xargs)"
tap_is "a user's view over purse.wallets now needs no other grant" "$(sql "SET ROLE viewer; SELECT balance, hot FROM balances")" "100|f"
tap_is "the doctor tells the DBA's additions from the update's" \
  "$(sql "SELECT problem FROM purse.doctor() WHERE problem ~ 'dump|missing'")" \
  $'a dump would lose the added column shelf of purse.entry\na dump would lose the added index by_time of purse.entry'

sql "CREATE DATABASE restored"
"$(cluster_bin main)/pg_dump" --schema-only "$(cluster_conninfo main)" | quietly cluster_psql main -d restored
same "a dump still has every grant" "$(privileges restored)" "$(privileges)"
quietly sql "SELECT purse.revoke_access('shop')" restored
tap_is "after revoke_access, an old role can be dropped" "$(sql "SELECT purse.revoke_access('shop'); DROP ROLE shop")" ""

tap_is "the verbs work after an update by another role, though their owner is no superuser any more" \
  "$(sql "ALTER EXTENSION pg_purse UPDATE" demoted
    sql "SELECT status FROM grant_credit(1, 5, 'gift')" demoted
    sql "SELECT status FROM place_order(1, 7, 'order', 'h')" demoted
    sql "SELECT balance FROM purse.wallets" demoted
    sql "SELECT * FROM purse.reconcile()" demoted)" $'ok\nok\n98'
tap_done
