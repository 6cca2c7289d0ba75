#!/usr/bin/env bash
# Runs the code that docs/drivers.md prints, with the real drivers, on both editions. EDITION=sql leaves out the
# extension, and DRIVERS picks some of the drivers.
#
# The programs in drivers/ take SECONDS AMOUNT KEY USER..., and place an order, or a batch for several users. They print
# each receipt's status, balance and "new" or "replayed"; or "unknown"; or the SQLSTATE of an error. With ORDER set they
# refund that order instead, all of it if AMOUNT is 0. They make the call TIMES times, and print the last answer.
# Slow: runs in make test-full.
set -euo pipefail
source scripts/lib/cluster.sh
source tests/lib/tap.sh
source tests/lib/pgbouncer.sh

need_packages python3-psycopg python3-psycopg-pool python3-psycopg2 python3-asyncpg nodejs
need_packages libpostgresql-jdbc-java default-jdk-headless
code=$CLUSTER_ROOT/code
mkdir "$code"

# Debian's node-pg cannot be installed beside a Node.js from elsewhere, so it is only unpacked.
quietly env -C "$code" apt-get download node-pg node-split2 node-xtend
for package in "$code"/*.deb; do dpkg-deb --extract "$package" "$code"; done
export NODE_PATH=$code/usr/share/nodejs CLASSPATH=$code:/usr/share/java/postgresql.jar

# printed HEADING: the code under it.
printed() {
  awk -v heading="## $1" '/^## / { inside = ($0 == heading) } /^```/ { code = !code; next } inside && code' docs/drivers.md
}
cp tests/applications/drivers/* "$code"
printed node-postgres | cat - "$code/node_postgres.js" >"$code/call.js"
printed "psycopg 3" >"$code/printed_psycopg.py"
printed asyncpg >"$code/printed_asyncpg.py"
printed JDBC >"$code/Purse.java"
javac -J-XX:TieredStopAtLevel=1 "$code"/*.java

sql() { cluster_sql main "$1"; }
run() { cluster_psql main -o /dev/null <<<"$1"; }

# call ARGUMENT...: run the driver's program.
call() {
  local program
  case $driver in
    node-postgres) program=(node "$code/call.js") ;;
    psycopg | asyncpg) program=(/usr/bin/python3 "$code/call_$driver.py") ;;
    JDBC) program=(java -XX:TieredStopAtLevel=1 Call) ;;
  esac
  TIMES=${TIMES:-1} PGUSER=app timeout 120 "${program[@]}" "$@" 2>"$code/errors" || cat "$code/errors"
}

# start ARGUMENT...: the same in the background. `finish` waits for it, and sets `answer`.
start() {
  call "$@" >"$code/answer" &
  caller=$!
}
finish() {
  wait "$caller"
  answer=$(<"$code/answer")
}

# new_case [SETTING]: make $user, with 100 points, and give the driver's new sessions that setting alone.
new_case() {
  user=u$((++cases))
  run "SELECT credit_wallet('$user'::text, 100, 'fund-$user'); ALTER ROLE app RESET ALL; ${1:+ALTER ROLE app SET $1}"
}

# check PROMISE ANSWER ORDERS: the program printed that, and the user has this many orders.
check() {
  tap_is "$EDITION, $driver: $1" "$answer; $(sql "SELECT count(*) FROM purse.orders WHERE user_id = '$user'")" "$2; $3"
}

hold() { run "BEGIN; SELECT credit_wallet('$user'::text, 1, 'hold-$user'); PREPARE TRANSACTION 'holder'"; }
release() { run "${1:-ROLLBACK} PREPARED 'holder'"; }

# await_wait EVENT [ROLE]: return once a session of the driver is in a wait of that name or type.
await_wait() {
  wait_until 60 cluster_true main "SELECT count(*) > 0 FROM pg_stat_activity
    WHERE usename = '${2:-app}' AND '$1' IN (wait_event, wait_event_type)" || { cat "$code/errors" && false; }
}

kill_backends() {
  run "SELECT pg_terminate_backend(pid, 60000) FROM pg_stat_activity WHERE usename = 'app' AND ${1:-true}"
}

# interrupt_commit cancel|terminate: end a wait for the standby, when the order has committed but is not acknowledged.
# The pool's other connections go too, so that no retry waits.
interrupt_commit() {
  await_wait SyncRep
  run "ALTER ROLE app RESET ALL"
  kill_backends "wait_event IS DISTINCT FROM 'SyncRep'"
  run "SELECT pg_$1_backend(pid) FROM pg_stat_activity WHERE wait_event = 'SyncRep'"
}

logged() { grep -c "$1" "$(cluster_log main)" || true; }
has_logged() { (($(logged "$1") >= $2)); }

check_answers() {
  local order
  new_case
  answer=$(call 60 101 "$user" "$user")
  check "a decline is a receipt" "insufficient_funds 100 new" 0
  answer=$(call 60 -1 "bad-$user" "$user")
  tap_like "$EDITION, $driver: a bad argument is raised, not retried" "$answer" '^22...$'

  order=$(sql "SELECT id FROM place_order('$user', 30, 'paid-$user', 'h')")
  answer="$(ORDER=$order call 60 10 "part-$user" "$user"); $(ORDER=$order call 60 0 "rest-$user" "$user")"
  check "a part is refunded, and then the rest" "ok 80 new; ok 100 new" 1
}

# Every statement gets another server connection. By the thirtieth call, each driver would have prepared it by default.
check_pooler() {
  local console=("$psql" -Xq -h 127.0.0.1 -p "$pgbouncer_port" -U postgres pgbouncer)
  local -x DATABASE_URL="postgresql://127.0.0.1:$pgbouncer_port/postgres?user=app"
  new_case
  "${console[@]}" -c RECONNECT
  # A second client, while the first is in a transaction, makes PgBouncer open a second connection.
  quietly "$psql" -X "$DATABASE_URL" -c BEGIN -c "\! '$psql' -X '$DATABASE_URL' -c SELECT" -c COMMIT
  answer=$(TIMES=30 call 60 30 "$user" "$user")
  check "behind PgBouncer, orders" "ok 70 replayed" 1
  answer=$(TIMES=30 call 60 30 "batch-$user" "$user" "nobody-$user")
  answer=${answer/unknown_wallet * replayed/unknown_wallet}
  check "and batches" "ok 40 replayed, unknown_wallet" 2
  tap_is "$EDITION, $driver: they leave no prepared statement for another client to meet" \
    "$(yes "SELECT name FROM pg_prepared_statements;" | head -n 20 | "$psql" -XAt "$DATABASE_URL" 2>&1)" ""

  new_case "synchronous_commit = on"
  "${console[@]}" -c RECONNECT
  start 60 30 "$user" "$user"
  interrupt_commit terminate
  finish
  check "behind PgBouncer, a backend killed after the commit: the retry replays" "ok 70 replayed" 1
}

check_contention() {
  local failures
  new_case "purse.lock_wait = 1; ALTER ROLE app SET log_statement = 'all'"
  run "SELECT credit_wallet('free-$user'::text, 50, 'free-$user')"
  hold
  answer=$(call 0 30 "$user" "$user")
  check "busy at the deadline is no receipt" unknown 0
  start 60 30 "batch-$user" "free-$user" "$user"
  wait_until 60 has_logged "parameters: .*batch-$user" 2
  release
  finish
  check "a batch is repeated until no order is busy" "ok 20 replayed, ok 70 new" 1

  new_case "default_transaction_isolation = 'repeatable read'"
  failures=$(logged '^40001 ')
  hold
  start 60 30 "$user" "$user"
  await_wait Lock
  release COMMIT
  finish
  has_logged '^40001 ' $((failures + 1)) || answer="no 40001 was raised"
  check "40001 is retried" "ok 71 new" 1
}

check_lost_connections() {
  new_case
  hold
  start 60 30 "$user" "$user"
  await_wait Lock
  kill_backends
  release
  finish
  check "a backend killed before the commit: the retry places the order" "ok 70 new" 1

  new_case "synchronous_commit = on"
  start 60 30 "$user" "$user"
  interrupt_commit terminate
  finish
  check "a backend killed after the commit: the retry replays" "ok 70 replayed" 1

  new_case "synchronous_commit = on"
  start 0 30 "$user" "$user"
  interrupt_commit terminate
  finish
  check "with no time for a retry, the outcome is unknown" unknown 1
  answer=$(call 60 30 "$user" "$user")
  check "and the same key settles it later" "ok 70 replayed" 1

  [[ $driver != psycopg ]] || return 0 # the page says that it waits
  new_case "synchronous_commit = on"
  answer=$(call 0 30 "$user" "$user")
  kill_backends
  check "an answer that never comes is an unknown outcome" unknown 1
}

check_extension() {
  local failures first
  new_case "synchronous_commit = on"
  failures=$(logged 'due to user request')
  start 60 30 "$user" "$user"
  interrupt_commit cancel
  finish
  has_logged 'due to user request' $((failures + 1)) || answer="no wait was cancelled"
  check "08007, from a cancelled wait for the standby, is retried" "ok 70 replayed" 1

  [[ $driver != node-postgres ]] || return 0 # the page says that Debian's version joins no group
  new_case
  hold
  run "SELECT * FROM place_order('$user'::text, 10, 'first-$user', 'h')" &
  first=$!
  await_wait Lock postgres
  start 60 30 "$user" "$user"
  await_wait Lock
  release
  wait "$first"
  finish
  answer+=" in $(sql "SELECT count(DISTINCT xmin::text) FROM purse.entry WHERE idem_key IN ('$user', 'first-$user')")"
  check "an order joins a group" "ok 60 new in 1" 2
}

check_pitfalls() {
  new_case
  tap_is "$EDITION, JDBC: executeUpdate throws after the order, and executeBatch shows no decline" \
    "$(java -XX:TieredStopAtLevel=1 Traps "$user" 2>&1; sql "SELECT status FROM purse.requests
       WHERE user_id = '$user' AND verb = 'place_order' ORDER BY status")" $'0100E [0, 0]\nok\nok\ninsufficient_funds'
  tap_is "$EDITION, psycopg2: card 007123 is not user 7123, and None is no amount" \
    "$(/usr/bin/python3 "$code/call_psycopg2.py" 2>&1)" $'ok 400 500 600\nok 410 500 590\nok 390 500 610\n22004 390 500 590'
}

cases=0
editions=(sql)
[[ $EDITION == sql ]] || editions+=(extension)
for EDITION in "${editions[@]}"; do
  # Only a session that asks for it waits for the standby, which never comes.
  cluster_create main "max_prepared_transactions = 1" "synchronous_standby_names = 'absent'" \
    "synchronous_commit = local" "purse.lock_wait = '60s'" "log_line_prefix = '%e '"
  run "CREATE ROLE app LOGIN; SELECT purse.grant_access('app', 'app')"
  DATABASE_URL="postgresql://127.0.0.1:$(cluster_port main)/postgres?user=app"
  export DATABASE_URL
  psql=$(cluster_bin main)/psql
  pgbouncer_start main app "server_round_robin = 1" "$(printed PgBouncer)"
  for driver in ${DRIVERS:-node-postgres psycopg asyncpg JDBC}; do
    check_answers
    check_contention
    check_lost_connections
    [[ $EDITION == sql ]] || check_extension
    check_pooler
  done
  check_pitfalls
  tap_is "$EDITION: the books reconcile" "$(sql "SELECT * FROM purse.reconcile()")" ""
  cluster_remove main
done
tap_done
