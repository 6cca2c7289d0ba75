#!/usr/bin/env bash
# No reader is ahead of the disk. One transaction commits late, first with the disk stalled and then with the
# synchronous standby cut off. Each kind of reader that could reveal it must wait, and no other.
set -euo pipefail
# shellcheck source=tests/lib/faults.sh
source "$(dirname "$0")/../lib/faults.sh"
source tests/lib/peek.sh
source tests/lib/sessions.sh

# The readers ask for no durability of their own: it is the writer's setting that counts.
create_server main "synchronous_commit = off" "autovacuum = off" "purse.lock_wait = '1h'"
cluster_stop main
start_with_disk_faults main
cluster_psql main -o /dev/null -f tests/durability/readers.sql
cluster_sql main "CREATE DATABASE unsold TEMPLATE postgres" template1

# Each line is: what the reader is | what it prints in the end | its SQL. A reader that writes never commits, since
# a commit could wait for reasons of its own.
parallel="SET parallel_setup_cost = 0; SET parallel_tuple_cost = 0; SET min_parallel_table_scan_size = 0;"
parallel+=" SET parallel_leader_participation = off;"
holding() { echo "BEGIN; DO \$\$ BEGIN PERFORM lock_wallet('$1'); END \$\$;"; }

blocked_by_the_writer="\
an UPDATE that returns the new row|paid|BEGIN; UPDATE jobs SET id = id WHERE id = 1 RETURNING state;
an UPDATE that then finds nothing to do|0|BEGIN; UPDATE jobs SET id = id WHERE id = 2 AND state = 'unpaid' \\g\\echo :ROW_COUNT
FOR UPDATE|paid|BEGIN; SELECT state FROM jobs WHERE id = 3 FOR UPDATE;
a cursor FOR SHARE|paid|BEGIN; DECLARE c CURSOR FOR SELECT state FROM jobs WHERE id = 4 FOR SHARE; FETCH c;
FOR UPDATE with more rows than a buffer holds|(paid)+|COPY (SELECT repeat(state, 9000) FROM jobs WHERE id = 5 FOR UPDATE) TO STDOUT;
a WITH that writes after its query has ended|1|BEGIN; WITH d AS (DELETE FROM jobs WHERE id = 6) SELECT 1;
an INSERT of the same key|.*duplicate key.*|BEGIN; INSERT INTO sales VALUES (1);"

after_the_commit="\
a SELECT|tea|SELECT item FROM sales;
a view|tea|TABLE items;
pg_purse's view|99|SELECT balance FROM purse.wallets WHERE user_id = 'ann';
get_wallet|99|SELECT balance FROM get_wallet('ann');
poll_events|1|SELECT count(*) FROM purse.poll_events('mail') WHERE idem_key = 'sale';
a replay|t|SELECT replayed FROM place_order('ann', 1, 'sale', 'h');
a partitioned table|tea|SELECT item FROM regions;
a partition|tea|SELECT item FROM north;
a function|tea|SELECT sold();
a notice of a DO block|NOTICE:  tea|DO \$\$ BEGIN RAISE NOTICE '%', sold(); END \$\$;
a prepared statement|tea|PREPARE p AS TABLE items; EXECUTE p;
a cursor|tea|BEGIN; DECLARE c CURSOR FOR TABLE items; FETCH c;
a cursor WITH HOLD|tea|DECLARE c CURSOR WITH HOLD FOR TABLE items; FETCH c;
a parallel plan|tea|$parallel TABLE items;
a function in a parallel worker|tea|$parallel SELECT sold() FROM unrelated;
COPY of a table|tea|COPY sales (item) TO STDOUT;
COPY of a query|tea|COPY (TABLE items) TO STDOUT;
an INSERT from a SELECT|tea|BEGIN; INSERT INTO unrelated TABLE items RETURNING item;
ON CONFLICT in a partition|0|BEGIN; INSERT INTO regions VALUES (1) ON CONFLICT DO NOTHING \\g\\echo :ROW_COUNT
COPY of the same key into a partition|.*duplicate key.*|COPY regions FROM PROGRAM 'echo 1,tea' CSV;
the check of a foreign key|1|BEGIN; INSERT INTO parcels VALUES (1) RETURNING sale;
a trigger|tea|BEGIN; INSERT INTO labels VALUES ('row') RETURNING item;
a trigger's notice|NOTICE:  tea|BEGIN; INSERT INTO labels VALUES ('notice');
a trigger's error|.*ERROR:  tea.*|INSERT INTO labels VALUES ('error');
a SELECT that holds a wallet|tea|$(holding bob) TABLE items;
a write that has let its wallet go|tea|BEGIN; SAVEPOINT s; SELECT FROM lock_wallet('cy') \\gset\\\\ ROLLBACK TO s; INSERT INTO labels VALUES ('row') RETURNING item;
a write after a verb that failed|tea|BEGIN; DO \$\$ BEGIN PERFORM credit_wallet('hal', 9223372036854775807, 'k'); EXCEPTION WHEN OTHERS THEN END \$\$; INSERT INTO labels VALUES ('row') RETURNING item;
a duplicate key that holds a wallet|.*duplicate key.*|$(holding di) INSERT INTO sales VALUES (1);
the commit of a transaction that has held a wallet|done|$(holding eve) COMMIT;\\echo done
or its PREPARE|done|$(holding flo) PREPARE TRANSACTION 'flo'; ROLLBACK PREPARED 'flo';\\echo done
the commit after a deferred foreign key|done|BEGIN; INSERT INTO late_parcels VALUES (1); COMMIT;\\echo done"

not_waiting="\
another table|calm|TABLE unrelated;
another partition|0|SELECT count(*) FROM regions WHERE id = 15;
a write to another table|calm|BEGIN; UPDATE unrelated SET item = item RETURNING item;
the commit after a deferred foreign key to another table|done|INSERT INTO boxes VALUES (1, 1);\\echo done
the same table in another database|0|\\c unsold\\\\ SELECT count(*) FROM sales;
a verb|ok.98|BEGIN; SELECT status, balance FROM place_order('ann', 1, 'next', 'h');
a verb and a write in one statement|ok|BEGIN; INSERT INTO sales SELECT 2, status FROM place_order('ann', 1, 'next', 'h') RETURNING item;
a write that holds a wallet, with its trigger and check|tea|$(holding gus) INSERT INTO parcels VALUES (1); INSERT INTO labels VALUES ('row') RETURNING item;"

# start_readers GROUP LINES: their sessions are named GROUP1, GROUP2 and so on.
start_readers() {
  local number=0 sql
  while IFS='|' read -r _ _ sql; do
    session_start "$1$((++number))" main $'\\set VERBOSITY terse\n'"$sql"
  done <<<"$2"
}

# shellcheck disable=SC2317 # wait_until calls it
all_wait_or_are_done() {
  local waiting name
  waiting=" $(cluster_sql main "SELECT string_agg(application_name, ' ') FROM pg_stat_activity WHERE wait_event ~* '$2'") "
  for name in "${!session_jobs[@]}"; do
    [[ $name != "$1"* || $waiting == *" $name "* ]] || process_gone "${session_jobs[$name]}" || return 1
  done
}

# note_early_answers GROUP: remember what each has printed so far, or that it has ended.
declare -A early
note_early_answers() {
  local name
  wait_until 120 all_wait_or_are_done "$1" 'WALWrite|SyncRep'
  for name in "${!session_jobs[@]}"; do
    [[ $name == "$1"* ]] || continue
    early[$name]=$(head -c 40 "$CLUSTER_ROOT/$name.out")
    if process_gone "${session_jobs[$name]}"; then early[$name]+=" and ended"; fi
  done
}

# check_readers GROUP LINES
check_readers() {
  local number=0 what expected name
  while IFS='|' read -r what expected _; do
    name=$1$((++number))
    tap_like "$what waits for the $fault" "[${early[$name]}] $(session_result "$name" | head -c 200)" "^\[\] $expected\$"
  done <<<"$2"
}

for fault in disk standby; do
  if [[ $fault == standby ]]; then
    cluster_psql main -d template1 -c "DROP DATABASE postgres WITH (FORCE)" -c "CREATE DATABASE postgres TEMPLATE unsold"
    cluster_config main "purse.flush_after_unlock = always"
    add_synchronous_standby replica main
  fi
  heat main ann
  mkfifo "$CLUSTER_ROOT"/go{,_on}
  session_start writer main "SET synchronous_commit = on; BEGIN; CALL sell();
    \\! cat '$CLUSTER_ROOT/go'
    COMMIT;"
  wait_until 60 cluster_true main "SELECT state = 'idle in transaction' AND query LIKE 'CALL%' FROM pg_stat_activity
    WHERE application_name = 'writer'"
  start_readers blocked "$blocked_by_the_writer"
  wait_until 120 all_wait_or_are_done blocked transactionid
  session_start old main "BEGIN ISOLATION LEVEL REPEATABLE READ; TABLE unrelated;
    \\! cat '$CLUSTER_ROOT/go_on'
    SELECT count(*) FROM sales;"
  wait_until 60 test -s "$CLUSTER_ROOT/old.out"

  if [[ $fault == disk ]]; then disk_fault main wal_stalls; else cluster_stop replica; fi
  : >"$CLUSTER_ROOT/go"
  wait_until 120 all_wait_or_are_done writer 'WALWrite|SyncRep'
  wait_until 60 peek_true main "SELECT count(*) = 1 FROM sales"
  if [[ $fault == standby ]]; then
    signal terminate writer
    session_result writer >/dev/null
    tap_is "once the writer has gone, a reader still waits, until its timeout" \
      "$(PGOPTIONS='-c statement_timeout=200' sqlstate_of main "TABLE sales")" 57014
    tap_is "and so does a trigger's error" \
      "$(PGOPTIONS='-c statement_timeout=200' sqlstate_of main "INSERT INTO labels VALUES ('error')")" 57014
  fi

  : >"$CLUSTER_ROOT/go_on"
  tap_is "a snapshot from before the commit does not wait for the $fault" "$(session_result old)" $'calm\n0'
  while IFS='|' read -r what expected sql; do
    session_start free main "$sql"
    tap_like "$what does not wait for the $fault" "$(session_result free)" "^$expected\$"
  done <<<"$not_waiting"

  start_readers after "$after_the_commit"
  note_early_answers blocked
  note_early_answers after
  if [[ $fault == disk ]]; then mend_disk main; else cluster_start replica; fi
  check_readers blocked "$blocked_by_the_writer"
  check_readers after "$after_the_commit"
  rm "$CLUSTER_ROOT"/go{,_on}
done

cluster_stop replica
tap_is "once the commit is confirmed, nobody waits for it" "$(cluster_sql main "TABLE items")" tea

# late_sale ID LEVEL
late_sale() {
  heat main ann
  session_start "sale$1" main "SET synchronous_commit = $2;
    INSERT INTO sales SELECT $1, 'jam' FROM place_order('ann', 1, 'sale-$1', 'h');"
  wait_until 60 peek_true main "SELECT true FROM sales WHERE id = $1"
}
disk_fault main wal_stalls
late_sale 2 local
start_readers patient "||SELECT max(id) FROM sales;
||BEGIN; SELECT max(id) FROM (SELECT id FROM sales FOR KEY SHARE) AS locked;"
note_early_answers patient
late_sale 3 on
mend_disk main
tap_is "readers do not go on to wait for the commits that follow" \
  "[${early[patient1]}${early[patient2]}] $(session_result patient1) $(session_result patient2)" "[] 2 2"

heat main bob
mkfifo "$CLUSTER_ROOT/go"
session_start first main "SET synchronous_commit = on; BEGIN; SELECT status FROM place_order('bob', 1, 'twice', 'h');
  \\! cat '$CLUSTER_ROOT/go'
  COMMIT;"
wait_until 60 test -s "$CLUSTER_ROOT/first.out"
start_readers racing "||BEGIN; SELECT replayed FROM place_order('bob', 1, 'twice', 'h'); ROLLBACK;"
wait_until 120 all_wait_or_are_done racing 'transactionid|advisory'
: >"$CLUSTER_ROOT/go"
note_early_answers racing
cluster_start replica
check_readers racing "a replay that has raced the first call for its wallet|t|"
tap_done
