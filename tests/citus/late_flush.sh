#!/usr/bin/env bash
# A transaction with an order on the coordinator and a COPY to the workers commits there only once it is durable here.
set -euo pipefail
# shellcheck source=tests/lib/citus.sh
source "$(dirname "$0")/../lib/citus.sh"
# shellcheck source=tests/lib/tap.sh
source "$PURSE_ROOT/tests/lib/tap.sh"
# shellcheck source=tests/lib/sessions.sh
source "$PURSE_ROOT/tests/lib/sessions.sh"
# shellcheck source=tests/lib/peek.sh
source "$PURSE_ROOT/tests/lib/peek.sh"

citus_cluster "citus.shard_count = 4" "citus.recover_2pc_interval = -1"
cluster_psql coordinator -o /dev/null <<'SQL'
CREATE TABLE shipment (n int);
SELECT create_distributed_table('shipment', 'n'), credit_wallet('ann', 100, 'ann');
SQL
cluster_config coordinator "synchronous_standby_names = 'absent'"
cluster_restart coordinator
heat coordinator ann

session_start buyer coordinator "SET purse.flush_after_unlock = always; BEGIN; SELECT FROM place_order('ann', 1, 'order', 'h');
COPY shipment FROM STDIN;
$(seq 100)
\\.
COMMIT;"
session_waits_on buyer coordinator SyncRep
tap_is "the workers wait while the coordinator's commit is not durable" "$(sql "SELECT count(*) FROM shipment")" 0

sql "SELECT pg_cancel_backend($(session_pid buyer coordinator))" >/dev/null
tap_like "a cancel of that wait is an unknown outcome" "$(session_result buyer)" "FATAL:  08007"
tap_is "and both halves have committed" \
  "$(sql "SELECT count(*) FROM shipment" && peek coordinator "SELECT balance FROM purse.wallets WHERE user_id = 'ann'")" $'100\n99'
tap_done
