#!/usr/bin/env bash
# The races of the verbs end the same way when a user's trigger sends their reads and writes through SQL.
set -uo pipefail
# shellcheck source=tests/lib/contract.sh
source "$(dirname "$0")/../lib/contract.sh"

cluster_create main && force_sql_path && cluster_psql main -f "$PURSE_ROOT/tests/isolation/fresh_books.sql" || exit
pgxs=$("$PG_CONFIG" --pgxs)
tester=${pgxs%/makefiles/*}/test/isolation/isolationtester

# The two paths word their 40001 differently.
normalise() { sed 's/\(could not serialize access\).*/\1/' "$@"; }

while read -r spec; do
  name=$(basename "$spec" .spec)
  "$tester" "$(cluster_conninfo main)" <"$spec" 2>&1 | normalise >"$CLUSTER_ROOT/$name.out"
  tap_ok "$name on the SQL path" diff -u <(normalise "$PURSE_ROOT/tests/isolation/expected/$name.out") \
    "$CLUSTER_ROOT/$name.out"
done < <(grep -l 'fresh_books' "$PURSE_ROOT"/tests/isolation/specs/*.spec)
tap_done
