# shellcheck shell=bash
# Statements that run in the background while a test goes on. Source scripts/lib/cluster.sh first.

declare -A session_jobs

# session_start NAME CLUSTER SQL: send the SQL on a connection of its own, with NAME as its application_name.
session_start() {
  : >"$CLUSTER_ROOT/$1.out" # now, or a wait for its output could see that of an earlier session
  PGAPPNAME=$1 cluster_psql "$2" -v VERBOSITY=sqlstate <<<"$3" >"$CLUSTER_ROOT/$1.out" 2>&1 &
  session_jobs[$1]=$!
}

# session_waits_on NAME CLUSTER EVENT: return once the session is in a wait of that name or type.
session_waits_on() {
  wait_until 60 cluster_true "$2" "SELECT true FROM pg_stat_activity
    WHERE application_name = '$1' AND '$3' IN (wait_event, wait_event_type)"
}

# session_pid NAME CLUSTER: the process id of its backend.
session_pid() {
  cluster_sql "$2" "SELECT pid FROM pg_stat_activity WHERE application_name = '$1'"
}

# signal cancel|terminate NAME: to that session of the server main.
signal() { cluster_psql main -o /dev/null -c "SELECT pg_$1_backend($(session_pid "$2" main))"; }

# session_result NAME: wait for the session to end, and print its output.
session_result() {
  wait_until 60 process_gone "${session_jobs[$1]}" && cat "$CLUSTER_ROOT/$1.out"
}
