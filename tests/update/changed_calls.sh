#!/usr/bin/env bash
# The calls whose meaning 0.3.0 changes, by a role that 0.2.0 let in: after the update, and from a dump of that. Nobody
# repeats a grant.
set -euo pipefail
RELEASED_VERSION=0.2.0
source tests/lib/released.sh

as_shop() { cluster_psql main -d "$1" -U shop -v ON_ERROR_STOP=0 -v VERBOSITY=sqlstate 2>&1 | xargs; }

# check DATABASE CIRCUMSTANCE
check() {
  tap_is "$2, keys that were spent with a NULL amount replay when it is left out" "$(as_shop "$1" <<'SQL'
SELECT status, r.amount, replayed FROM purse.orders o, refund_order(43, o.id, 'refund') r WHERE o.idem_key = 'paid';
SELECT status, r.amount, replayed FROM purse.orders o, capture_order(43, o.id, 'capture') r WHERE o.idem_key = 'held';
SQL
  )" "ok|30|t ok|20|t"
  tap_is "$2, NULL is refused, and no amount means all" "$(as_shop "$1" <<'SQL'
SELECT status FROM purse.orders o, refund_order(43, o.id, 'null', NULL) WHERE o.idem_key = 'held';
SELECT status, r.amount FROM purse.orders o, refund_order(43, o.id, 'all') r WHERE o.idem_key = 'held';
SQL
  )" "ERROR: 22004 ok|20"
  tap_is "$2, the card pays and not the user" "$(as_shop "$1" <<'SQL'
SELECT status FROM transfer_funds('007123', 43, 10, 'redeem');
SELECT status FROM pay_order('007123', ARRAY[43], '{5}', 'sale', 'h');
SELECT balance FROM purse.wallets ORDER BY user_id;
SQL
  )" "ok ok 85 115 100"
  tap_like "$2, a role without the verb cannot use its other forms" \
    "$(cluster_psql main -d "$1" -U stranger -c "SELECT transfer_funds('007123', 43, 1, 'theft')" 2>&1)" \
    "permission denied for function transfer_funds"
}

cluster_initdb main "$(released_postgres)"
cluster_config main "fsync = off"
cluster_start main
cluster_sql main "CREATE ROLE shop LOGIN; CREATE ROLE stranger LOGIN"
for edition in extension sql; do
  cluster_sql main "CREATE DATABASE $edition"
  cluster_sql main "CREATE DATABASE ${edition}_restored"
done
cluster_sql main "CREATE EXTENSION pg_purse" extension
cluster_give main sql
"$(released_source)/scripts/join-sql" edition "$RELEASED_VERSION" | cluster_psql main -d sql -U purse_owner
for edition in extension sql; do
  cluster_psql main -d $edition -o /dev/null <<'SQL'
SELECT purse.grant_access('shop', 'app');
SELECT credit_wallet(id, 100, 'fund-' || id) FROM unnest('{007123, 7123, 43}'::text[]) AS id;
SELECT refund_order(43, id, 'refund', NULL) FROM place_order(43, 30, 'paid', 'h');
SELECT capture_order(43, id, 'capture', NULL) FROM hold_order(43, 20, 'held', 'h');
SQL
done

install_this_release main
cluster_sql main "ALTER EXTENSION pg_purse UPDATE" extension
cluster_psql main -d sql -U purse_owner -f "$(sql_edition_file)"
for edition in extension sql; do
  "$(cluster_bin main)/pg_dump" "$(cluster_conninfo main $edition)" | quietly cluster_psql main -d ${edition}_restored
  check $edition "$edition, after the update"
  check ${edition}_restored "$edition, from a dump"
done
tap_done
