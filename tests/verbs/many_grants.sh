#!/usr/bin/env bash
# An order's cost depends on the grants that it draws on, and not on the others in the wallet, free or used up. Cost is
# counted in rows and buffers, which do not depend on the machine. GRANTS sets the size of the large wallets.
# Slow: runs in make test-full.
set -uo pipefail
# shellcheck source=tests/lib/contract.sh
source "$(dirname "$0")/../lib/contract.sh"

many=${GRANTS:-100000}
orders=20
cluster_create main "autovacuum = off" || exit

cluster_psql main -v many="$many" <<'SQL' >/dev/null || exit
-- Neither priorities (50 to 100) nor dates follow the order of creation.
CREATE PROCEDURE add_grants(who text, grants int, points bigint) LANGUAGE sql AS $$
  SELECT count(grant_credit(who, points, gen_random_uuid()::text, priority => 50 + n * 7 % 51,
                            expires_at => now() + (24 + n * 37 % 10007) * interval '1 hour'))
  FROM generate_series(1, grants) n
$$;

CREATE VIEW rows_so_far AS
SELECT sum(seq_tup_read + coalesce(idx_tup_fetch, 0)) AS read, sum(n_tup_ins + n_tup_upd + n_tup_del) AS written
FROM pg_stat_xact_user_tables WHERE schemaname = 'purse';

-- The cost of orders that each use up `small` grants, made just before, and take a point from the next.
CREATE FUNCTION cost(who text, small int, orders int, OUT read int, OUT written int, OUT buffers int)
LANGUAGE plpgsql AS $$
DECLARE
  before record;
  plan jsonb;
BEGIN
  SELECT 0, 0, 0 INTO read, written, buffers;
  FOR i IN 1..orders LOOP
    PERFORM grant_credit(who, 1, gen_random_uuid()::text, priority => (i + n * 17) % 50,
                         expires_at => now() + n * interval '1 hour') FROM generate_series(1, small) n;
    SELECT * INTO before FROM rows_so_far;
    EXECUTE format($q$EXPLAIN (ANALYZE, BUFFERS, TIMING OFF, FORMAT json)
                      SELECT purse.require_ok(place_order(%L::text, %s, gen_random_uuid()::text, 'h'))$q$,
                   who, small + 1) INTO plan;
    SELECT cost.read + r.read - before.read, cost.written + r.written - before.written INTO read, written
    FROM rows_so_far r;
    buffers := buffers + (plan #>> '{0,Plan,Shared Hit Blocks}')::int + (plan #>> '{0,Plan,Shared Read Blocks}')::int;
  END LOOP;
END $$;

CALL add_grants('free', :many - 10, 1000);
CALL add_grants('used', :many - 10, 1);
SELECT purse.require_ok(place_order('used', :many - 10, 'use-up', 'h'));
CALL add_grants('few', 10, 1000);
CALL add_grants('free', 10, 1000);
CALL add_grants('used', 10, 1000);
VACUUM;
SQL
tap_is "the wallets have their grants, and so many with points left" \
  "$(sql "SELECT user_id, count(*), count(*) FILTER (WHERE remaining > 0) FROM purse.grants GROUP BY 1 ORDER BY 1")" \
  "$(printf '%s\n' "few 10 10" "free $many $many" "used $many 10")"

# cost USER SMALL: leaves out the session's first orders, which plan its statements.
cost() {
  cluster_psql main -F ' ' -c "SELECT * FROM cost('$1', $2, 6)" -c "SELECT * FROM cost('$1', $2, $orders)" | tail -n 1
}

# check_orders SMALL CIRCUMSTANCE
check_orders() {
  local few_read few_written few_buffers read written buffers wallet what
  read -r few_read few_written few_buffers <<<"$(cost few "$1")"
  tap_note "$orders orders among 10 grants: $few_read rows read, $few_written written, $few_buffers buffers"
  for wallet in free used; do
    read -r read written buffers <<<"$(cost "$wallet" "$1")"
    tap_note "among $many $wallet ones: $read rows read, $written written, $buffers buffers"
    what="$2, an order that uses up $1 grants among $many $wallet ones"
    tap_is "$what writes the same rows" "$written" "$few_written"
    # Grants are read in two orders, each in pages that grow fourfold. A wallet of 10 does not fill them.
    tap_ok "$what reads at most 10 rows for each that it draws on" test "$read" -le $((orders * 10 * ($1 + 1)))
    tap_ok "$what touches at most twice the buffers" test "$buffers" -le $((2 * few_buffers))
  done
}

# A planner that takes every wallet for a small one sees no difference between two indexes that begin with the wallet.
check_orders 3 "without statistics"
sql "ANALYZE"
for small in 0 3 30; do check_orders "$small" "with statistics"; done

# Grants of one date are used up from the front of an index, where their dead entries stay until a vacuum.
# use_up FIRST LAST: prints the buffers of those orders, which take one grant each.
use_up() {
  sql "EXPLAIN (ANALYZE, BUFFERS, TIMING OFF) SELECT count(purse.require_ok(place_order('month', 1, 'month-' || n, 'h')))
       FROM generate_series($1, $2) n" | sed -n 's/^ *Buffers: shared hit=\([0-9]*\).*/\1/p' | head -n 1
}
sql "SELECT count(grant_credit('month', 1, 'lot-' || n, expires_at => '2101-06-01')) FROM generate_series(1, $many / 5) n" >/dev/null
early=$(use_up 1 200)
sql "SELECT place_order('month', $many / 5 - 500, 'most', 'h')" >/dev/null
late=$(use_up 201 400)
tap_note "200 orders on grants of one date: $early buffers at first, $late once most are used up"
tap_ok "used-up grants of the same date cost nothing, even before a vacuum" test "$late" -le $((3 * early / 2))
tap_done
