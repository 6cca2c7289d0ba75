# shellcheck shell=bash
# The races of purse.prune, which one server and Citus must both pass. Source tap.sh and sessions.sh first, and
# call cluster_use on a server whose database is a sandbox.

prune="CALL purse.prune(purse.now() - interval '90 days')"

# say STATEMENTS: one session's rows and SQLSTATEs, on a line. "\! psql" in them is a second session.
say() {
  psql -XAtq -v VERBOSITY=sqlstate -f - <<<"$1" 2>&1 | sed 's/^psql:[^ ]* //' | grep . | paste -sd ' ' || true
}

# old_books [STATEMENTS]: books in which ann has placed an order of 100 and got 60 back, all 100 days ago.
old_books() {
  quietly psql -Xq -v ON_ERROR_STOP=1 -c "SELECT purse.reset_books()" \
    -c "SELECT credit_wallet(who, 1000, who) FROM unnest('{ann, bob}'::text[]) who" \
    -c "SELECT refund_order('ann', id, 'refund', 60) FROM place_order('ann', 100, 'order', 'h')" \
    -c "${1:-SELECT 1}" -c "SELECT purse.advance_clock('100 days')"
  order=$(say "SELECT id FROM purse.orders WHERE idem_key = 'order'")
}

# The session has already found that the books were never pruned, and holds every lock that a verb takes.
a_transaction_older_than_the_first_prune_spends_no_key_twice() {
  local level
  for level in 'READ COMMITTED' 'REPEATABLE READ' 'SERIALIZABLE'; do
    old_books
    tap_like "$1: at $level, a transaction older than the first prune does not spend a pruned key" "$(say "
      BEGIN ISOLATION LEVEL $level;
      SELECT status FROM place_order('ann', 1, 'first', 'h');
      \\! psql -Xq -c \"$prune\"
      SELECT status, replayed FROM place_order('ann', 100, 'order', 'h');
      COMMIT;
      SELECT balance FROM get_wallet('ann');
      SELECT count(*) FROM purse.journal")" '^ok (key_conflict\|f|ok\|t) 959 1$'
  done
}

# call_that_waits NAME SERVER CALL: start a verb, and return once it waits for its wallet.
call_that_waits() {
  session_start "$1" "$2" "SET purse.lock_wait = '1min'; BEGIN; SELECT status, amount FROM $3; COMMIT"
  session_waits_on "$1" "$2" Lock
}

# calls_that_wait_keep_what_they_name WHERE SERVER [STATEMENTS]: the statements run once the books are written.
calls_that_wait_keep_what_they_name() {
  local credit hold
  old_books "SELECT revoke_credit('ann', id, 70, 'revoke') FROM credit_wallet('ann', 100, 'credit');
             SELECT hold_order('ann', 10, 'hold', 'h', '1 microsecond'); SELECT credit_wallet('ann', 1, 'books-the-lapse')"
  quietly psql -Xq -v ON_ERROR_STOP=1 -c "${3:-SELECT 1}"
  credit=$(say "SELECT id FROM purse.requests WHERE idem_key = 'credit'")
  hold=$(say "SELECT id FROM purse.requests WHERE idem_key = 'hold'")
  session_start holder "$2" "BEGIN; SELECT FROM lock_wallet('ann'); SELECT pg_sleep(60)"
  session_waits_on holder "$2" PgSleep
  call_that_waits refund "$2" "refund_order('ann', $order, 'refund-rest')"
  call_that_waits revoke "$2" "revoke_credit('ann', $credit, 100, 'revoke-rest')"
  call_that_waits finish "$2" "finish_order('ann', $hold, 7, 'finish')"
  tap_is "$1: a prune waits neither for a locked wallet nor for entries in use" \
    "$(say "SET statement_timeout = '20s'; $prune; SELECT idem_key FROM purse.requests ORDER BY 1")" "credit hold order refund"
  quietly psql -Xc "SELECT pg_terminate_backend($(session_pid holder "$2"))"
  tap_is "$1: a refund that was waiting for its wallet returns only what is left" "$(session_result refund)" "ok|40"
  tap_is "$1: a revocation takes only what is left" "$(session_result revoke)" "ok|30"
  tap_is "$1: a lapsed hold is finished" "$(session_result finish)" "ok|7"
  tap_is "$1: the next prune takes the order and the credit, and the books reconcile" \
    "$(say "$prune; SELECT idem_key FROM purse.requests ORDER BY 1; SELECT * FROM purse.reconcile()")" \
    "finish hold refund-rest revoke-rest"
}

# a_call_that_meets_a_step_waits_for_its_outcome WHERE SERVER [VIEW_OF_SESSIONS]
a_call_that_meets_a_step_waits_for_its_outcome() {
  old_books
  say "SELECT FROM purse.begin_prune(purse.now() - interval '90 days')"
  session_start step "$2" "BEGIN; SELECT FROM purse.prune_step('orders', now() + '1 day', '{$order}', '{ann}', NULL);
                           DO 'BEGIN PERFORM pg_sleep(60); EXCEPTION WHEN query_canceled THEN END'; COMMIT"
  session_waits_on step "$2" PgSleep
  tap_is "$1: a key that a step is pruning still replays" \
    "$(say "SELECT status, replayed FROM place_order('ann', 100, 'order', 'h')")" "ok|t"
  session_start refund "$2" "SELECT status FROM refund_order('ann', $order, 'rest')"
  wait_until 60 cluster_true "$2" "SELECT count(*) > 0 FROM ${3:-pg_stat_activity} WHERE wait_event_type = 'Lock'"
  quietly psql -Xc "SELECT pg_cancel_backend($(session_pid step "$2"))"
  tap_is "$1: a refund of that order finds it unknown" "$(session_result refund)" unknown_order
}

a_hold_finished_during_a_prune_stays() {
  old_books "SELECT hold_order('bob', 10, 'hold', 'h', '1 microsecond'); SELECT credit_wallet('bob', 1, 'books-the-lapse')"
  tap_is "$1: a lapsed hold that is finished after a prune has listed it stays" "$(say "
    SELECT purse.now() - interval '90 days' AS cut, id FROM purse.orders WHERE idem_key = 'hold' \\gset
    SELECT FROM purse.begin_prune(:'cut');
    SELECT ids, user_ids, lapsed_ids FROM purse.prune_steps('orders', :'cut', '{}') WHERE :id = ANY (ids) \\gset
    SELECT status FROM finish_order('bob', :id, 7, 'finish');
    SELECT FROM purse.prune_step('orders', :'cut', :'ids', :'user_ids', :'lapsed_ids');
    SELECT status, amount FROM refund_order('bob', :id, 'back');
    SELECT * FROM purse.reconcile()")" "ok ok|7"
}
