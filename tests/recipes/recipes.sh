#!/usr/bin/env bash
# Runs the SQL that docs/recipes/ prints. Each "## Heading" there has a case, cases/heading.sh, which gets a new
# database and must run every SQL block under that heading.
set -uo pipefail
# shellcheck source=scripts/lib/cluster.sh
source "$(dirname "$0")/../../scripts/lib/cluster.sh"
# shellcheck source=tests/lib/tap.sh
source "$PURSE_ROOT/tests/lib/tap.sh"

pages=("$PURSE_ROOT"/docs/recipes/*.md)

# Writes the SQL blocks under a heading to 1.sql, 2.sql, ... in the current folder.
extract_blocks() {
  awk -v heading="## $1" '
    FNR == 1 || /^## / { inside = ($0 == heading) }
    inside && /^```sql$/ { file = (++count) ".sql"; next }
    /^```$/ { file = "" }
    file { print > file }' "${pages[@]}"
}

# sql QUERY: prints the rows, or the error.
sql() {
  psql -XAtq -F ' ' -v ON_ERROR_STOP=1 -c "$1" 2>&1
}

# block NUMBER [VARIABLE=VALUE...]: runs that SQL block of the recipe, and prints the rows or the error.
# shellcheck disable=SC2317 # the cases call it
block() {
  local variables=("${@:2}")
  touch "$1.ran"
  psql -XAtq -F ' ' -v ON_ERROR_STOP=1 "${variables[@]/#/--set=}" -f "$1.sql" 2>&1
}

# as_reader COMMAND...: runs it as a role that has the level 'reader' alone.
# shellcheck disable=SC2317 # the cases call it
as_reader() {
  sql "SELECT purse.grant_access('finance', 'reader')" >/dev/null
  PGUSER=finance "$@"
}

# go_to TIME: sets a sandbox's clock, which only moves forward.
# shellcheck disable=SC2317 # the cases call it
go_to() {
  sql "SELECT purse.advance_clock(extract(epoch FROM timestamptz '$1' - purse.now()) * interval '1 second')" | grep ERROR
}

# as_app COMMAND...: runs it as a role that has the level 'app' alone, and may create functions.
# shellcheck disable=SC2317 # the cases call it
as_app() {
  PGUSER=shop "$@"
}

blocks_not_run() {
  local file
  for file in *.sql; do [[ ! -e $file || -e ${file%.sql}.ran ]] || echo "$file"; done
}

cluster_init main && cluster_start main && cluster_install main template1 || exit
cluster_sql main "CREATE ROLE finance LOGIN; CREATE ROLE shop LOGIN; GRANT CREATE ON SCHEMA public TO shop;
  SELECT purse.grant_access('shop', 'app')" template1 >/dev/null || exit
mapfile -t headings < <(sed -n 's/^## //p' "${pages[@]}")
for heading in "${headings[@]}"; do
  name=${heading%%:*}
  name=${name,,}
  name=${name//[ -]/_}
  tap_note "$heading"
  cluster_sql main "CREATE DATABASE $name" || exit
  cluster_use main "$name"
  mkdir "$CLUSTER_ROOT/$name" && cd "$CLUSTER_ROOT/$name" || exit
  extract_blocks "$heading"
  # shellcheck source=/dev/null
  source "$PURSE_ROOT/tests/recipes/cases/$name.sh"
  tap_is "$heading: every block on the page was run" "$(blocks_not_run)" ""
  tap_is "$heading: the books reconcile" "$(sql "SELECT * FROM purse.reconcile()")" ""
done
tap_done
