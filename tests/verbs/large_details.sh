#!/usr/bin/env bash
# A batch with the largest details needs no more than four times the memory of its arguments.
set -euo pipefail
source scripts/lib/cluster.sh
source tests/lib/tap.sh

cluster_create main "shared_buffers = 1MB"
cluster_psql main <<'SQL'
SELECT FROM credit_wallet('ann', 1000, 'ann');
CREATE FUNCTION peak_bytes() RETURNS bigint
  RETURN substring(pg_read_file('/proc/self/status') FROM 'VmHWM:\s*(\d+)')::bigint * 1024;
SQL

# check WHAT DETAILS
check() {
  local before placed size after
  cluster_sql main "CREATE TABLE \"$1\" AS
    SELECT array_agg('ann'::text) users, array_agg(1) amounts, array_agg('$1' || n) keys, array_agg(d) details,
           sum(pg_column_size(d)) size
    FROM generate_series(1, 100) n, ($2) AS one (d)"
  read -r before placed size after < <(cluster_psql main -F ' ' -c "SELECT peak_bytes()" \
    -c "SELECT count(*), min(size) FROM \"$1\", place_orders(users, amounts, keys, keys, details => details)
        WHERE status = 'ok'" -c "SELECT peak_bytes()" | xargs)
  tap_note "$(((after - before) / 1024)) kB for $((size / 1024)) kB of arguments"
  tap_ok "100 orders with $1 stay within four times their size" test "$placed" = 100 -a $((after - before)) -le $((4 * size))
}

check "arrays of numbers" "SELECT jsonb_agg(1) FROM generate_series(1, 21000)"
check "long strings" "SELECT to_jsonb(string_agg(md5(n::text), '')) FROM generate_series(1, 2000) n"
tap_done
