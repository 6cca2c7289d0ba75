#!/usr/bin/env bash
# The outbox costs no more than its job.
set -euo pipefail
source scripts/lib/cluster.sh
source tests/lib/tap.sh
source tests/lib/plans.sh

cluster_create main
quietly cluster_psql main <<'SQL'
SELECT purse.subscribe('mail'), credit_wallet(1, 9999, 'top-up');
SELECT count(*) FROM place_orders(array_fill(1, '{2000}'), array_fill(1::bigint, '{2000}'),
                                  ARRAY(SELECT generate_series(1, 2000)::text), array_fill('h'::text, '{2000}'));
SQL

# rows_handled SQL: the most rows that any step of any plan under this statement gave or threw away.
rows_handled() {
  plans_of "$1" | awk -F '[ =)]+' '
      /actual rows=/ { loops = $(NF - 1); rows = $(NF - 3) * loops }
      /Rows Removed by/ { rows = $NF * loops }
      rows > most { most = rows }
      END { print most }'
}
tap_is "a poll for 2,000 events handles 2,000 rows" "$(rows_handled "SELECT FROM purse.poll_events('mail', 2000)")" 2000
tap_done
