#!/usr/bin/env bash
# A batch with large details needs little more memory than its arguments, and above 64 MiB it is refused.
set -euo pipefail
source scripts/lib/cluster.sh
source tests/lib/tap.sh

# make_batch TABLE ORDERS DETAILS
make_batch() {
  cluster_sql main "CREATE TABLE \"$1\" (users text[], amounts integer[], keys text[], details jsonb[], size bigint);
    ALTER TABLE \"$1\" ALTER details SET STORAGE EXTERNAL;
    INSERT INTO \"$1\"
    SELECT array_agg('ann'::text), array_agg(1), array_agg('$1' || n), array_agg(d), sum(pg_column_size(d))
    FROM generate_series(1, $2) n, ($3 OFFSET 0) AS one (d)"
}

# check WHAT ORDERS DETAILS TIMES: TIMES counts the copy in which the arguments arrive.
check() {
  local before placed size after
  make_batch "$1" "$2" "$3"
  read -r before placed size after < <(cluster_psql main -F ' ' \
    -c "SELECT peak_bytes() FROM place_orders('{ann}'::text[], '{0}', ARRAY['before $1'], '{h}', details => '{1}')" \
    -c "SELECT count(*), min(size) FROM \"$1\", place_orders(users, amounts, keys, keys, details => details)
        WHERE status = 'ok'" -c "SELECT peak_bytes()" | xargs)
  tap_note "$(((after - before) / 1024)) kB for $((size / 1024)) kB of arguments"
  tap_ok "$EDITION: $2 orders with $1 stay within $4 times their size" \
    test "$placed" = "$2" -a $((after - before)) -le $(($4 * size))
}

# place_limit EXTRA: 1,024 orders with 64 KiB of details as text, and one with these. All have one key, so one is placed.
place_limit() {
  cluster_psql main -v VERBOSITY=verbose -c "SELECT count(*) FROM place_orders(array_fill('ann'::text, '{1025}'),
    array_fill(1, '{1025}'), array_fill('limit'::text, '{1025}'), array_fill('h'::text, '{1025}'),
    details => array_fill(to_jsonb(repeat('x', 65534)), '{1024}') || $1::jsonb) WHERE status = 'ok'" 2>&1
}

editions=(sql)
[[ $EDITION == sql ]] || editions+=(extension)
for EDITION in "${editions[@]}"; do
  cluster_create main "shared_buffers = 1MB" "fsync = off"
  cluster_psql main <<'SQL'
SELECT FROM credit_wallet('ann', 10000, 'ann');
CREATE FUNCTION peak_bytes() RETURNS bigint
  RETURN substring(pg_read_file('/proc/self/status') FROM 'VmHWM:\s*(\d+)')::bigint * 1024;
SQL
  [[ $EDITION == sql ]] || check "arrays of numbers" 100 "SELECT jsonb_agg(1) FROM generate_series(1, 21000)" 4
  check "long strings" 100 "SELECT to_jsonb(string_agg(md5(n::text), '')) FROM generate_series(1, 2000) n" 4
  check "6 kB" 2000 "SELECT to_jsonb(string_agg(md5(n::text), '')) FROM generate_series(1, 187) n" 2

  tap_like "$EDITION: one byte above 64 MiB is refused" "$(place_limit "'1'")" \
    '22001: details must be at most 64 MiB together'
  tap_is "$EDITION: and spends no key" "$(cluster_sql main "SELECT count(*) FROM purse.requests WHERE idem_key = 'limit'")" 0
  tap_is "$EDITION: 64 MiB are taken" "$(place_limit NULL)" 1025
  cluster_remove main
done
tap_done
