#!/usr/bin/env bash
# A base backup taken under load, recovered to a point in time, has everything up to that time and nothing after.
# Slow: runs in make test-full.
set -euo pipefail
# shellcheck source=tests/lib/copies.sh
source "$(dirname "$0")/../lib/copies.sh"

archive=$CLUSTER_ROOT/archive
as_server_user mkdir "$archive"
create_server original "archive_mode = on" "archive_command = 'cp %p \"$archive/%f\"'"
fill original
cluster_backup copy original
await_calls 5
finish_filling original

target=$(cluster_sql original "SELECT clock_timestamp()")
cluster_sql original "SELECT purse.adjust_wallet('ann', -900, 'mistake', 'too late for the copy')" >/dev/null
last_segment=$(cluster_sql original "SELECT pg_walfile_name(pg_switch_wal())")
wait_until 120 cluster_true original "SELECT last_archived_wal >= '$last_segment' FROM pg_stat_archiver"
cluster_stop original

cluster_config copy "archive_mode = off" "restore_command = 'cp \"$archive/%f\" %p'" \
  "recovery_target_time = '$target'" "recovery_target_action = promote"
as_server_user touch "$(cluster_dir copy)/recovery.signal"
cluster_start copy
wait_until 300 cluster_true copy "SELECT NOT pg_is_in_recovery()"

tap_is "a key that was spent after that time is free again" \
  "$(cluster_sql copy "SELECT count(*) FROM purse.requests WHERE idem_key = 'mistake'")" 0
check_copy copy
tap_done
