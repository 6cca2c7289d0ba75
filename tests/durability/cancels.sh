#!/usr/bin/env bash
# The seeded workload while its statements are cancelled and its backends terminated at random.
# ROUNDS=N is how many times twenty cancels are followed by a termination.
# Slow: runs in make test-full.
set -euo pipefail
# shellcheck source=tests/lib/faults.sh
source "$(dirname "$0")/../lib/faults.sh"

create_server main
start_workload "$(cluster_conninfo main)" --connections 24
await_calls 1

cluster_psql main -o /dev/null -v signals=$((21 * ${ROUNDS:-60})) <<'SQL'
SELECT format($$SELECT %s(pid) FROM (SELECT pid FROM pg_stat_activity, pg_sleep(random() / 100)
                WHERE application_name = 'workload' ORDER BY random() LIMIT 1) victim$$,
              CASE WHEN n % 21 = 0 THEN 'pg_terminate_backend' ELSE 'pg_cancel_backend' END)
FROM generate_series(1, :signals) n \gexec
SQL
await_calls 1

check_workload "a cancelled call writes nothing, a terminated one is not lost or doubled, and the books reconcile"
check_workload_met "statements were cancelled" "errors 57014"
check_workload_met "calls were cut off with their outcome unknown" "retried after an unknown outcome"
check_groups_formed main
tap_is "no backend crashed or leaked a resource" \
  "$(grep -E 'terminated by signal|PANIC|leak|was not closed|still active' "$(cluster_log main)" || true)" ""
tap_is "no wallet is left with a waiter" "$(cluster_sql main "SELECT * FROM purse.contention WHERE waiting <> 0")" ""
tap_done
