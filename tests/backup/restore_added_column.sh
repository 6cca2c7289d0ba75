#!/usr/bin/env bash
# A dump leaves out a column that a DBA added, but not its values. The restore of docs/backup.md copes with that, and
# the verbs refuse what a careless one leaves.
set -euo pipefail
source scripts/lib/cluster.sh
source tests/lib/tap.sh

cluster_create main "fsync = off"
cluster_use main
sql() { cluster_psql main -d "$1" -v VERBOSITY=verbose -c "$2" 2>&1 || true; }
retry="SELECT status, balance, replayed FROM place_order(1, 30, 'order', 'h')"

quietly cluster_psql main <<'SQL'
SELECT credit_wallet(1, 100, 'top-up'), hold_order(1, 1, 'hold', 'h', '1 microsecond');
SELECT place_order(1, 30, 'order', 'h'), hold_order(1, 1, 'due', 'h', '1 microsecond');
SQL

for table in entry wallet; do
  sql postgres "ALTER TABLE purse.$table ADD COLUMN branch text DEFAULT 'north'"
  createdb "no_$table"
  pg_dump | psql -Xq "no_$table" >/dev/null 2>&1
  lost="^ERROR:  55000: purse.$table has lost all its rows.*HINT: "
  tap_like "without purse.$table, a spent key is refused, not charged again" "$(sql "no_$table" "$retry")" "$lost"
  tap_like "so is a new user's first credit" "$(sql "no_$table" "SELECT credit_wallet(2, 5, 'new')")" "$lost"
  tap_like "and the doctor says why" "$(sql "no_$table" "TABLE purse.wallets; SELECT * FROM purse.doctor()")" \
    "critical.purse.$table has lost"
  [[ $table == wallet ]] || pg_dump --format=custom --file="$CLUSTER_ROOT/shop.dump"
  sql postgres "ALTER TABLE purse.$table DROP COLUMN branch"
done
tap_like "purse.maintain writes no entry that would hide the loss" "$(sql no_entry "CALL purse.maintain()")" "55000"

createdb shop
documented=$(awk -v RS='```' '/ADD COLUMN/' docs/backup.md | sed '1d; s/ -h new//')
tap_ok "the documented restore runs" env -C "$CLUSTER_ROOT" bash -ec "$documented"
tap_is "its keys replay" "$(sql shop "$retry")" "ok|70|t"
tap_is "it has the column's values" "$(sql shop "SELECT DISTINCT branch FROM purse.entry")" north
tap_is "and it reconciles" "$(sql shop "SELECT * FROM purse.reconcile()")" ""

sql postgres "ALTER TABLE purse.order_state ADD COLUMN branch text"
createdb plain
sql plain "CREATE EXTENSION pg_purse; ALTER TABLE purse.order_state ADD COLUMN branch text"
pg_dump | quietly cluster_psql main -d plain
tap_is "a plain dump restores once the extension and the column are there" \
  "$(sql plain "$retry; SELECT * FROM purse.reconcile()")" "ok|70|t"
createdb no_orders
pg_dump | psql -Xq no_orders >/dev/null 2>&1
tap_like "purse.reconcile finds the loss of another table" "$(sql no_orders "SELECT * FROM purse.reconcile()")" '^1\|points\|'

pruned="INSERT INTO purse.pruned_total (user_id, asset, entries, last_version, delta, weight)
        SELECT user_id, asset, version - 1, version - 1, balance, 0 FROM purse.wallet"
tap_like "a prune of part of the journal does not explain its loss" "$(sql no_entry "$pruned; $retry")" "55000"
tap_is "a prune of all of it does" "$(sql no_entry "${pruned//version - 1/version};
  SELECT status FROM credit_wallet(2, 5, 'new')")" ok
tap_done
