# shellcheck shell=bash
# Lines up calls behind a wallet that is held, on the server "main". Source it first; it brings in faults.sh.

# shellcheck source=tests/lib/faults.sh
source "$(dirname "${BASH_SOURCE[0]}")/faults.sh"
# shellcheck source=tests/lib/sessions.sh
source "$PURSE_ROOT/tests/lib/sessions.sh"
# shellcheck source=tests/lib/peek.sh
source "$PURSE_ROOT/tests/lib/peek.sh"

lines=0

local_sql() { cluster_psql main -o /dev/null <<<"SET synchronous_commit = local; $1"; }

# new_wallet: make $wallet, with 100 points.
new_wallet() {
  wallet=w$((++lines))
  local_sql "SELECT credit_wallet('$wallet'::text, 100, '$wallet')"
}

# hold_wallet: the same, and keep it locked until release_wallet.
hold_wallet() { new_wallet && local_sql "BEGIN; SELECT lock_wallet('$wallet'::text); PREPARE TRANSACTION 'holder'"; }
release_wallet() { rollback_prepared holder; }
rollback_prepared() { local_sql "ROLLBACK PREPARED '$1'"; }

# order NAME AMOUNT [ARGUMENT]: a call whose key is made from the name.
order() { echo "place_order('$wallet'::text, $2, '$wallet-$1', 'h'${3:+, $3})"; }
bare_order() { echo "SELECT status, balance FROM $(order "$@");"; }

# line_up NAME SQL: start a session, and return once it waits.
line_up() { session_start "$1" main "$2" && session_waits_on "$1" main Lock; }

# results NAME...: what the sessions printed, on one line.
results() {
  local name
  for name in "$@"; do session_result "$name" | sed -E 's/^(ERROR|FATAL|WARNING): +//'; done | paste -sd ' '
}

# commits: the names in the wallet's keys, in order. Those of one transaction are joined by "+".
commits() {
  peek main "SELECT string_agg(names, ' ' ORDER BY first) FROM (
    SELECT string_agg(split_part(idem_key, '-', 2), '+' ORDER BY id) AS names, min(id) AS first
    FROM purse.entry WHERE idem_key LIKE '$wallet-%' GROUP BY created_at, xmin::text) AS transactions"
}
