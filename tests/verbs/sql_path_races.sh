#!/usr/bin/env bash
# The races of the verbs end the same way when a user's trigger sends their reads and writes through SQL.
# Slow: runs in make test-full.
set -uo pipefail
# shellcheck source=tests/lib/contract.sh
source "$(dirname "$0")/../lib/contract.sh"

cluster_create main && force_sql_path && cluster_psql main -f "$PURSE_ROOT/tests/isolation/fresh_books.sql" || exit
pgxs=$("$PG_CONFIG" --pgxs)
tester=${pgxs%/makefiles/*}/test/isolation/isolationtester

# The two paths word their 40001 differently.
normalise() { sed 's/\(could not serialize access\).*/\1/' "$@"; }

for spec in "$PURSE_ROOT"/tests/isolation/{,extension/}specs/*.spec; do
  name=$(basename "$spec" .spec)
  "$tester" "$(cluster_conninfo main)" <"$spec" 2>&1 | normalise >"$CLUSTER_ROOT/$name.out"
  tap_ok "$name on the SQL path" diff -u <(normalise "${spec%/specs/*}/expected/$name.out") "$CLUSTER_ROOT/$name.out"
done
tap_done
