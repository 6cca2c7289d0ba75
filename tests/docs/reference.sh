#!/usr/bin/env bash
# The reference's signatures and columns are those of the catalog, and its examples give the results that they show.
set -uo pipefail
# shellcheck source=scripts/lib/cluster.sh
source "$(dirname "$0")/../../scripts/lib/cluster.sh"
# shellcheck source=tests/lib/tap.sh
source "$PURSE_ROOT/tests/lib/tap.sh"
# shellcheck source=tests/lib/docs.sh
source "$PURSE_ROOT/tests/lib/docs.sh"

cluster_create main && cluster_sql main "SELECT purse.start_sandbox()" >/dev/null || exit
cd "$PURSE_ROOT/docs" || exit
pages=(sql-reference.md reference/*.md)

# The reference names the types of two arguments, where their names would say less.
in_catalog=$(cluster_sql main "
  SELECT DISTINCT format('%s(%s%s)', p.oid::regproc, array_to_string(names[1 : needed], ', '),
                         ' [, ' || nullif(array_to_string(names[needed + 1 : p.pronargs], ', '), '') || ']')
  FROM pg_proc p, LATERAL (SELECT p.pronargs - p.pronargdefaults,
                                  CASE WHEN p.proname IN ('body_hash', 'advance_clock') THEN ARRAY[oidvectortypes(p.proargtypes)]
                                       ELSE p.proargnames END) AS a (needed, names)
  WHERE p.proname = ANY (purse.level_names('admin') || '{now, version}') AND p.pronamespace <> 'pg_catalog'::regnamespace
    AND p.proname <> 'cutover_script' AND obj_description(p.oid, 'pg_proc') NOT LIKE 'Internal%'" | sed 's/^public\.//' | sort -u)
# shellcheck disable=SC2016 # backquotes of Markdown
in_reference=$(grep -ohP '`(CALL )?\K[a-z_.]+\([a-z_, ]*(\[, [a-z_, ]+\])?\)(?=`)' "${pages[@]}" | grep -v '^gen_random' | sort -u)
tap_like "the catalog has the verbs" "$in_catalog" 'place_order\(user_id, amount, idem_key, body_hash \[, asset'
tap_is "each public function has its signature in the reference, and no other is there" \
  "$(diff <(echo "$in_catalog") <(echo "$in_reference"))" ""

while IFS='|' read -r view columns; do
  tap_ok "the columns of purse.$view are in the reference" grep -qF "\`$columns\`" "${pages[@]}"
done < <(cluster_sql main "
  SELECT c.relname, string_agg(a.attname, ', ' ORDER BY a.attnum) FROM pg_class c JOIN pg_attribute a ON a.attrelid = c.oid
  WHERE c.relnamespace = 'purse'::regnamespace AND c.relname = ANY (purse.level_names('admin')) GROUP BY 1 ORDER BY 1")

mapfile -t with_examples < <(grep -l '^```sql' "${pages[@]}")
for page in "${with_examples[@]}"; do
  examples=$(code_blocks "$page" sql)
  cluster_sql main "SELECT purse.reset_books()" >/dev/null
  tap_is "the examples of $page" "$(cluster_psql main -F ', ' -f - <<<"$examples" 2>&1)" "$(sed -n 's/.*; *-- //p' <<<"$examples")"
done
tap_done
