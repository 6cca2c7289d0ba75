#!/usr/bin/env bash
# purse.subscribe outwaits the verbs under way without holding up new ones, and no later entry misses its event.
set -euo pipefail
source scripts/lib/cluster.sh
source tests/lib/tap.sh
source tests/lib/sessions.sh

cluster_create main "fsync = off"
sql() { cluster_psql main -v VERBOSITY=sqlstate -c "$1" 2>&1 || true; }
offered() { sql "SELECT string_agg(user_id, ' ') FROM purse.poll_events('$1')"; }

# A transaction stops at $pause until `resume`.
sql "CREATE SEQUENCE go"
pause="DO \$\$ BEGIN WHILE NOT (SELECT is_called FROM go) LOOP PERFORM pg_sleep(0.02); END LOOP; END \$\$"
resume() { sql "SELECT FROM nextval('go')" && session_result "$1" && sql "ALTER SEQUENCE go RESTART"; }

session_start slow main "BEGIN; SELECT FROM credit_wallet('slow', 1, 'slow'); $pause; COMMIT"
session_waits_on slow main PgSleep
tap_is "lock_timeout ends the wait" "$(sql "SET lock_timeout = '50ms'; SELECT purse.subscribe('mail')")" "ERROR:  55P03"
session_start subscriber main "SELECT FROM purse.subscribe('mail')"
wait_until 60 cluster_true main "SELECT wait_event IN ('virtualxid', 'PgSleep') FROM pg_stat_activity
  WHERE application_name = 'subscriber'"
tap_is "other verbs do not wait meanwhile" \
  "$(sql "SET lock_timeout = 1; SELECT status FROM credit_wallet('quick', 1, 'quick')")" ok
tap_is "it has not subscribed yet" "$(sql "SELECT count(*) FROM purse.consumers")" 0
tap_is "it does once that transaction ends" "$(resume slow)$(session_result subscriber)$(sql "SELECT consumer FROM purse.consumers")" mail

session_start old main "BEGIN ISOLATION LEVEL REPEATABLE READ; $pause; SELECT FROM credit_wallet('old', 1, 'old'); COMMIT"
session_waits_on old main PgSleep
sql "SELECT FROM purse.subscribe('late')"
tap_like "a verb whose snapshot is older writes the event or raises 40001" "$(resume old)$(offered late)" '^(old|.*40001)$'
tap_done
