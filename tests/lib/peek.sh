# shellcheck shell=bash
# Looks at commits that are not durable yet, as only a writing statement of a transaction that holds a wallet can.
# Source scripts/lib/cluster.sh first.

# peek NAME QUERY
peek() {
  cluster_psql "$1" -c "BEGIN" -c "DO \$\$ BEGIN PERFORM purse.open_wallet('peek'); END \$\$" \
    -c "WITH nothing AS (DELETE FROM purse.lease WHERE false) $2" -c "ROLLBACK"
}

# peek_true NAME QUERY: succeed if the query gives true. Meant for wait_until.
peek_true() { [[ $(peek "$@") == t ]]; }

# heat NAME USER: stale calls make a wallet hot, and only then do its orders flush late with nobody waiting.
heat() {
  cluster_psql "$1" -o /dev/null -c "BEGIN" -c "SELECT count(place_order('$2'::text, 1, 'stale-' || i, 'h',
    expected_version => 0)) FROM generate_series(1, 50) i" -c "ROLLBACK"
}
