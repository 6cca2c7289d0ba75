#!/usr/bin/env bash
# The files in monitoring/, with the real exporter and Prometheus: each alert is quiet until its trouble comes, and
# then fires. Only the connection, the intervals and the "for" delays differ from what is shipped.
# Slow: runs in make test-full.
# shellcheck disable=SC2317 # the functions are called through tap_ok and wait_until
set -euo pipefail
source scripts/lib/cluster.sh
source tests/lib/tap.sh
source tests/lib/sessions.sh
need_packages prometheus prometheus-sql-exporter curl jq

cluster_create main
cluster_use main
sql() { cluster_sql main "$1" >/dev/null; }
sql "CREATE ROLE purse_monitor LOGIN; SELECT purse.grant_access('purse_monitor', 'monitor')"
# As on a hosted service.
sql "CREATE ROLE host_admins IN ROLE pg_write_all_data; CREATE ROLE master LOGIN CREATEROLE IN ROLE host_admins"

exporter=127.0.0.1:$(free_port)
prometheus=127.0.0.1:$(free_port)
sed "s/:5432/:$PGPORT/; s/interval: .*/interval: 1s/" monitoring/sql-exporter.yml >"$CLUSTER_ROOT/exporter.yml"
sed 's/for: .*/for: 2s/' monitoring/alerts.yml >"$CLUSTER_ROOT/alerts.yml"
cat >"$CLUSTER_ROOT/prometheus.yml" <<YAML
global: {scrape_interval: 1s, evaluation_interval: 1s}
rule_files: [alerts.yml]
scrape_configs: [{job_name: sql, static_configs: [{targets: ['$exporter']}]}]
YAML
prometheus-sql-exporter -config.file "$CLUSTER_ROOT/exporter.yml" -web.listen-address "$exporter" \
  >"$CLUSTER_ROOT/exporter.out" 2>&1 &
at_exit kill $!
prometheus --config.file "$CLUSTER_ROOT/prometheus.yml" --web.listen-address "$prometheus" \
  --storage.tsdb.path "$CLUSTER_ROOT/tsdb" >"$CLUSTER_ROOT/prometheus.out" 2>&1 &
at_exit kill -KILL $! # a clean stop would write to a folder that is being removed
disown

# value PROMQL: the query's one value, or nothing.
value() {
  curl -sf --noproxy '*' "http://$prometheus/api/v1/query" --data-urlencode "query=$1" | jq -r '.data.result[].value[1]'
}
holds() { [[ -n $(value "$1") ]]; }
fires() { wait_until 90 holds "ALERTS{alertname=\"$1\", alertstate=\"firing\"}"; }

tap_ok "the shipped rules are valid" promtool check rules monitoring/alerts.yml
tap_ok "every query runs as a monitor role" wait_until 90 holds 'count(count by (__name__) ({__name__=~"sql_purse_.*"})) == 6'

sql "SELECT credit_wallet(n, 1000000, 'c' || n) FROM generate_series(1, 1000) n"
sql "SELECT purse.subscribe('consumer' || n) FROM generate_series(1, 30) n"
sql "SELECT place_order(1, 1, 'quiet', 'h')"
[[ $EDITION == sql ]] ||
  tap_ok "calls are counted" wait_until 90 holds 'sql_purse_calls{verb="place_order", status="ok", col="calls"} == 1'
tap_ok "ordinary traffic raises no alert" wait_until 90 holds 'absent(ALERTS)'
tap_is "every query succeeds, and the doctor is quiet" "$(value 'max(sql_exporter_last_scrape_failed) + max(sql_purse_doctor)')" 0
tap_is "1,000 wallets and 30 consumers make a bounded number of series" \
  "$(value 'count({__name__=~"sql_purse_.*"}) < bool 144')" 1

sql "UPDATE purse.event SET created_at = created_at - interval '10 minutes' WHERE consumer = 'consumer7'"
tap_ok "a consumer that falls behind fires PurseOutboxBacklog" fires PurseOutboxBacklog
sql "SELECT purse.unsubscribe(consumer) FROM unnest(ARRAY(SELECT consumer FROM purse.consumers)) AS consumer"
tap_ok "which clears when the last consumer is gone" wait_until 90 holds 'absent(ALERTS)'

if [[ $EDITION == extension ]]; then
  sql "CREATE INDEX by_time ON purse.entry (created_at)"
  tap_ok "the doctor's notice is counted" wait_until 90 holds 'sql_purse_doctor{severity="notice"} == 1'
  tap_is "and raises no alert" "$(value 'absent(ALERTS)')" 1
fi
sql "GRANT UPDATE ON purse.wallet TO purse_monitor"
tap_ok "a role that can write a table fires PurseDoctor" fires PurseDoctor

echo "SELECT place_order(1, 1, gen_random_uuid()::text, 'h')" | quietly pgbench -n -c 16 -t 100 -f -
tap_ok "a rush on one wallet fires PurseWalletHot" fires PurseWalletHot

if [[ $EDITION == extension ]]; then
  session_start blocker main "BEGIN; SELECT FROM lock_wallet(2); SELECT pg_sleep(3600)"
  session_waits_on blocker main PgSleep
  sql "SET purse.lock_wait = 0; SELECT place_order(2, 1, 'busy' || n, 'h') FROM generate_series(1, 500) n"
  tap_ok "a stuck wallet fires PurseBusyShareHigh" fires PurseBusyShareHigh
fi

sql "UPDATE purse.wallet SET balance = balance + 1 WHERE user_id = '3'"
tap_ok "a damaged balance fires PurseReconciliationFailed" fires PurseReconciliationFailed

# The queries that the runbook gives for these alerts.
[[ $EDITION == sql ]] || tap_ok "the queries in docs/operations.md run" \
  cluster_psql main -f <(sed -n '/^## Alerts/,/^## Roles/p' docs/operations.md | awk '/^```/ { sql = /sql/; next } sql')

sql "REVOKE SELECT ON purse.leases FROM purse_monitor"
tap_ok "a failing query fires PurseMonitoringBroken" fires PurseMonitoringBroken

tap_done
