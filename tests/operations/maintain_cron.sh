#!/usr/bin/env bash
# The pg_cron schedule in docs/operations.md books expiries. It runs on the minute, so this takes up to one.
# Slow: runs in make test-full.
set -euo pipefail
source scripts/lib/cluster.sh
source tests/lib/tap.sh

[[ $PG_CONFIG != /usr/lib/postgresql/15/* ]] || need_packages postgresql-15-cron
if [[ ! -e $("$PG_CONFIG" --pkglibdir)/pg_cron.so ]]; then
  tap_skip "pg_cron runs purse.maintain" "this PostgreSQL has no pg_cron"
  tap_done
fi

cluster_create main "shared_preload_libraries = 'pg_purse, pg_cron'" "cron.host = '127.0.0.1'"
cluster_psql main >/dev/null <<SQL
CREATE EXTENSION pg_cron;
SELECT credit_wallet(n, 10, 'c' || n), hold_order(n, 5, 'h' || n, 'h', '1 microsecond') FROM generate_series(1, 3) n;
$(grep '^SELECT cron.schedule' docs/operations.md)
SQL

wait_until 180 cluster_true main "SELECT bool_or(status IN ('succeeded', 'failed')) FROM cron.job_run_details"
tap_is "the job succeeds" "$(cluster_sql main "SELECT status, return_message FROM cron.job_run_details ORDER BY runid LIMIT 1")" \
  "succeeded|CALL"
tap_is "and books every expiry" "$(cluster_sql main "SELECT count(*) FROM purse.journal WHERE kind = 'hold_expiry'")" 3

tap_done
