# shellcheck shell=bash
# What the fault tests share: the seeded workload in the background, and a server whose disk can misbehave.
# Source it first; it brings in cluster.sh, cmake.sh and tap.sh. SEED=N repeats a run's dice.

# shellcheck source=scripts/lib/cluster.sh
source "$(dirname "${BASH_SOURCE[0]}")/../../scripts/lib/cluster.sh"
# shellcheck source=scripts/lib/cmake.sh
source "$PURSE_ROOT/scripts/lib/cmake.sh"
# shellcheck source=tests/lib/tap.sh
source "$PURSE_ROOT/tests/lib/tap.sh"

seed=${SEED:-$RANDOM}
RANDOM=$seed
workload_output=$CLUSTER_ROOT/workload.out
workload_program=
workload_pid=

# create_server NAME [CONFIG_LINE...]: cluster_create, with what the workload needs.
create_server() {
  cluster_create "$1" "max_prepared_transactions = 16" "${@:2}"
}

# start_with_disk_faults NAME: start a stopped server so that disk_fault works on it.
start_with_disk_faults() {
  local library=$CLUSTER_ROOT/disk_faults.so
  if [[ ! -e $library ]]; then
    cmake_build disk_faults && install -m 755 "$CMAKE_BUILD/tests/workload/libdisk_faults.so" "$library" || return
  fi
  cluster_start "$1" "LD_PRELOAD=$library"
}

# disk_fault NAME wal_stalls|wal_full|tables_full: see tests/workload/tools/disk_faults.cpp.
disk_fault() { touch "$(cluster_dir "$1")/fault_$2"; }
mend_disk() { rm -f "$(cluster_dir "$1")"/fault_*; }

# await_waiter NAME WAIT_EVENT: wait until a process of the server waits for this. Then leave time in which a wrong
# answer could be given; a correct server passes however short that is.
await_waiter() {
  wait_until 120 cluster_true "$1" "SELECT count(*) > 0 FROM pg_stat_activity WHERE wait_event ILIKE '$2'" &&
    sleep 0.3
}

# stall_wal NAME: leave the server holding commits that have not reached the disk, ready for cluster_kill.
stall_wal() {
  disk_fault "$1" wal_stalls && await_waiter "$1" WALWrite
}

# add_synchronous_standby NAME PRIMARY
add_synchronous_standby() {
  cluster_standby "$1" "$2" && cluster_start "$1" && cluster_config "$2" "synchronous_standby_names = '$1'" &&
    cluster_reload "$2" &&
    wait_until 120 cluster_true "$2" "SELECT sync_state = 'sync' AND state = 'streaming' FROM pg_stat_replication"
}

# stall_standby PRIMARY: leave it holding commits that have not reached its standby, ready for cluster_kill.
stall_standby() {
  local sender
  sender=$(cluster_sql "$1" "SELECT pid FROM pg_stat_replication") || return
  # Stopped in the middle of its work, the sender could hold a lock that the whole server needs.
  until kill -STOP "$sender" && cluster_true "$1" \
    "SELECT wait_event = 'WalSenderMain' FROM pg_stat_activity WHERE pid = $sender"; do
    kill -CONT "$sender" || return
  done
  await_waiter "$1" SyncRep
}

# end_process PID: for at_exit, in case the script ends before it has waited for a child of its own.
end_process() {
  if jobs -p | grep -qx "$1"; then kill -KILL "$1"; fi
}

# start_workload CONNINFO [OPTION...]: it runs until check_workload, unless --operations ends it sooner.
start_workload() {
  [[ -n $workload_program ]] || workload_program=$(cmake_program purse_workload) || return
  : >"$workload_output"
  PGAPPNAME=workload "$workload_program" --connect "$1" --seed "$seed" --operations 1000000000 --progress \
    "${@:2}" >>"$workload_output" 2>&1 &
  workload_pid=$!
  seed=$((seed + 1))
  at_exit end_process "$workload_pid"
}

workload_has_printed() { (($(wc -l <"$workload_output") >= $1)) || process_gone "$workload_pid"; }

# await_calls HUNDREDS: wait until about this many more calls are acknowledged, or the workload has given up.
await_calls() {
  wait_until 300 workload_has_printed $(($(wc -l <"$workload_output") + $1 + 1))
}

# check_workload PROMISE: end the load, and pass if its audit does.
check_workload() {
  kill -TERM "$workload_pid" 2>/dev/null || true
  if wait "$workload_pid"; then tap_pass "$1"; else tap_fail "$1"; fi
  tap_note "$(grep -Ev '^calls |^  entries ' "$workload_output")"
}

# check_workload_met PROMISE REGEX: pass if the audit's summary has such a line, which shows that the fault bit.
check_workload_met() {
  tap_ok "$1" grep -Eq "^  ($2): " "$workload_output"
}

# check_groups_formed NAME: pass if the load had groups. Only a group puts two verbs into one write.
check_groups_formed() {
  local groups
  groups=$(cluster_sql "$1" "SELECT count(*) FROM (SELECT FROM purse.entry GROUP BY xmin::text, created_at, user_id
    HAVING count(DISTINCT verb) > 1) AS mixed")
  tap_ok "calls were placed in groups" test "$groups" -gt 0
  tap_note "$groups groups had more than one verb"
}

# lease_token NAME: take a lease, release it, and print its token.
lease_token() {
  cluster_psql "$1" <<<"SELECT purse.acquire_lease('{probe}', '1 minute', '1 minute') AS token \gset
    SELECT :token WHERE purse.release_lease(:token);"
}

# sqlstate_of NAME SQL: print the SQLSTATE that the statement ends with; 00000 if it succeeds.
sqlstate_of() {
  cluster_psql "$1" -v ON_ERROR_STOP=0 -o /dev/null -c "$2" -c '\echo :SQLSTATE' 2>/dev/null
}
