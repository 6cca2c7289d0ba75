#!/usr/bin/env bash
# On the SQL edition, newcomers do not overtake a call that waits for a wallet: each would start its purse.lock_wait
# afresh. And a pool's RESET ALL does not cost a session the short way for plain orders.
set -euo pipefail
EDITION=sql
source scripts/lib/cluster.sh
source tests/lib/tap.sh
source tests/lib/sessions.sh

cluster_create main "fsync = off" "purse.lock_wait = '10min'" "track_functions = pl"
sql() { cluster_psql main -v VERBOSITY=sqlstate "${@/#/--command=}" 2>&1 || true; }
quietly cluster_sql main "CREATE TABLE gate (is_open boolean); SELECT credit_wallet(n, 100, 'fund' || n) FROM generate_series(1, 2) n"
at_gate="DO 'BEGIN WHILE NOT EXISTS (TABLE gate) LOOP PERFORM pg_sleep(0.01); END LOOP; END'"

session_start holder main "BEGIN; SELECT status FROM place_order(1, 1, 'first', 'h'); $at_gate;
  SET purse.lock_wait = 0; SELECT status FROM place_order(1, 1, 'second', 'h');
  SELECT status FROM transfer_funds(2, 1, 1, 'third'); COMMIT"
session_waits_on holder main PgSleep
session_start waiter main "SELECT status, balance FROM place_order(1, 1, 'waiter', 'h')"
session_waits_on waiter main transactionid

# Stopped, the waiter stays in the moment at which the row is free and it has not yet taken it.
waiter=$(session_pid waiter main)
at_exit eval "kill -CONT $waiter 2>/dev/null"
kill -STOP "$waiter"
sql "INSERT INTO gate VALUES (true)"
tap_is "a transaction that has the wallet does not queue behind its waiter" "$(session_result holder | xargs)" "ok ok ok"
for call in "place_order(1, 1, 'k', 'h')" "credit_wallet(1, 1, 'k')" "transfer_funds(2, 1, 1, 'k')" \
  "place_orders(ARRAY[1], '{1}', '{k}', '{h}')"; do
  tap_is "${call%%(*} does not overtake the waiter" "$(sql "SET purse.lock_wait = 0" "SELECT status FROM $call")" busy
done
tap_is "nor does a transaction that has another wallet" "$(sql "SET purse.lock_wait = 0" BEGIN \
  "SELECT status FROM place_order(2, 1, 'other', 'h')" "SELECT status FROM place_order(1, 1, 'k', 'h')" | xargs)" "ok busy"
kill -CONT "$waiter"
tap_is "the waiter is next" "$(session_result waiter)" "ok|98"
tap_is "a call that did not wait keeps no advisory lock" "$(sql BEGIN "SELECT FROM place_order(1, 1, 'quiet', 'h')" \
  "SELECT count(*) FROM pg_locks WHERE locktype = 'advisory'")" 0

multixacts() { sql "SELECT mxid_age('1')"; }
sql "DELETE FROM gate"
session_start keeper main "BEGIN; SELECT FROM lock_wallet(2); $at_gate; COMMIT"
session_waits_on keeper main PgSleep
event=transactionid
for n in 1 2 3 4; do
  session_start "queued$n" main "SELECT status FROM place_order(2, 1, 'queued$n', 'h')"
  session_waits_on "queued$n" main "$event"
  event=advisory
done
before=$(multixacts)
sql "INSERT INTO gate VALUES (true)"
tap_is "a queue of orders is served" "$(for n in 1 2 3 4; do session_result "queued$n"; done | xargs)" "ok ok ok ok"
tap_is "and only its first makes a multixact" $(($(multixacts) - before)) 1

# functions_after STATEMENT: the PL/pgSQL functions that an order calls after it, in a session that has placed some.
functions_after() {
  sql "SELECT FROM generate_series(1, 3) n, place_order(2, n, gen_random_uuid()::text, 'h')" "$1" \
    "SELECT FROM pg_stat_force_next_flush()" BEGIN "SELECT FROM place_order(2, 1, gen_random_uuid()::text, 'h')" \
    "SELECT funcname, calls FROM pg_stat_xact_user_functions WHERE calls > 0 ORDER BY 1"
}
usual=$(functions_after SELECT)
tap_like "the functions of an order are counted" "$usual" 'place_order\|1'
tap_is "after RESET ALL an order calls no more of them" "$(functions_after "RESET ALL")" "$usual"

sql "ALTER TABLE purse.entry DISABLE TRIGGER never_deleted" "DELETE FROM purse.entry"
tap_is "books without their journal are still refused, each time" "$(cluster_psql main -v ON_ERROR_STOP=0 -v VERBOSITY=sqlstate \
  --command="SELECT place_order(1, 1, 'first', 'h')"{,} -c "SELECT credit_wallet(1, 100, 'fund1')" 2>&1 | uniq -c | xargs)" "3 ERROR: 55000"
tap_done
