#!/usr/bin/env bash
# purse.group_orders: who joins a group, and that no caller can tell.
set -euo pipefail
# shellcheck source=tests/lib/groups.sh
source "$(dirname "$0")/../lib/groups.sh"

create_server main "purse.lock_wait = '5min'"
cluster_psql main -o /dev/null -c "SELECT purse.subscribe('mailer')" -c "CREATE TABLE notes (note text)" \
  -c "CREATE FUNCTION one() RETURNS bigint LANGUAGE plpgsql AS 'BEGIN RETURN 1; END'" \
  -c "CREATE ROLE shop" -c "SELECT purse.grant_access('shop', 'app')" -c "CREATE ROLE boss" \
  -c "SELECT purse.grant_access('boss', 'admin')"

hold_wallet
line_up a "$(bare_order a 10)"
line_up b "SET ROLE shop; $(bare_order b 60 "details => '{\"sku\": \"tea\"}', order_ref => 'r'")"
line_up c "SELECT $(order c 60);"
line_up d "$(bare_order b 60 "order_ref => 'r'")"
line_up e "SET ROLE boss; SELECT status, balance FROM purse.adjust_wallet('$wallet'::text, 5, '$wallet-e', 'why');"
tap_is "a member shows as blocked by its leader" \
  "$(cluster_sql main "SELECT pg_blocking_pids($(session_pid c main))")" "{$(session_pid a main)}"
tap_is "members count as waiters" "$(cluster_sql main "SET purse.max_waiters = 5; $(bare_order f 1)")" "busy|"
tap_is "and show as such" "$(cluster_sql main "SELECT waiting FROM purse.contention WHERE user_id = '$wallet'")" 5
cluster_psql main -o /dev/null -c "SELECT purse.reset_stats()"
release_wallet
tap_is "each call gets its own receipt" "$(results a b c d e)" "ok|90 ok|30 (insufficient_funds,,60,30,30,3,f,) ok|30 ok|35"
tap_is "from one commit, in order of arrival" "$(commits)" "a+b+c+e"
tap_is "with its own event, details and role" "$(cluster_sql main "SELECT string_agg(concat(delta, details), ' ' ORDER BY version)
  FROM purse.poll_events('mailer') WHERE idem_key LIKE '$wallet-%'")" '-10 -60{"sku": "tea"} 5{"role": "boss", "reason": "why"}'
tap_is "each is counted once" \
  "$(cluster_sql main "SELECT verb, status, calls, replays FROM purse.stats WHERE calls > 0 ORDER BY 1, 2" | paste -sd ' ')" \
  "adjust_wallet|ok|1|0 place_order|ok|3|1 place_order|insufficient_funds|1|0"

hold_wallet
line_up a "$(bare_order a 1)"
line_up b "$(bare_order b 1)"
line_up c "BEGIN; $(bare_order c 1) COMMIT;"
line_up d "$(bare_order d 1)"
line_up e "$(bare_order e 1)"
release_wallet
results a b c d e >/dev/null
tap_is "no group overtakes a call that queues by itself" "$(commits)" "a+b c d+e"

hold_wallet
cluster_psql main -o /dev/null -c "SELECT purse.reset_stats()"
line_up a "SELECT status::text, balance::varchar, replayed::text, 1 FROM $(order a 1);"
line_up b "SELECT ($(order b 1)).status::text;"
line_up c "SELECT status FROM place_order('$wallet'::text, 1, '$wallet-c', purse.body_hash(to_jsonb(random())));"
line_up d "SELECT status FROM credit_wallet('$wallet'::text, 1, '$wallet-d', expires_at => purse.now() + '1 day');"
line_up e "SELECT status FROM $(order e 1) WHERE (SELECT count(set_config('purse.lock_wait', '4min', true))) > 0;"
release_wallet
tap_is "casts to text, pg_purse's helpers and a condition that comes first keep a call in its group" \
  "$(results a b c d e): $(commits)" "ok|99|false|1 ok ok ok ok: a+b+c+d+e"

reasons() { cluster_sql main "SELECT string_agg(outcome, ' ' ORDER BY outcome) FROM purse.fast_paths, generate_series(1, times) WHERE path = 'group'"; }
tap_is "purse.fast_paths counts each call of a group" "$(reasons)" "taken taken taken taken taken"

# stays_out WHAT SQL: the SQL has the call "b" where it says CALL. It must not join the group before it, for $reason.
stays_out() {
  hold_wallet
  cluster_psql main -o /dev/null -c "SELECT purse.reset_stats()"
  line_up a "$(bare_order a 1)"
  line_up b "${2//CALL/$(order b 1 "${3:-}")}"
  release_wallet
  results a b >/dev/null
  tap_is "a call stays out $1" "$(commits), $(reasons)" "${expected:-a b}, ${leaders_reason:-alone} $reason"
}
reason=transaction
expected=a stays_out "if its transaction goes on" "BEGIN; SELECT CALL; ROLLBACK;"
expected=a stays_out "if a statement follows in its query" 'SELECT CALL \; SELECT 1 / 0;'
expected=a stays_out "at REPEATABLE READ" "SET default_transaction_isolation = 'repeatable read'; SELECT CALL;"
reason=statement
expected=a stays_out "if its statement computes a column" "SELECT 1 / (balance - 98) FROM CALL;"
expected=a stays_out "if a cast can fail" "SELECT status::text::integer FROM CALL;"
expected=a stays_out "if a subquery follows it" "SELECT status, (SELECT 1 / (random() * 0)) FROM CALL;"
expected=a stays_out "if its statement filters" "SELECT * FROM CALL WHERE 1 / (balance - 98) = 0;"
expected=a stays_out "if its statement calls more" "SELECT CALL, 1 / (random() * 0);"
expected=a stays_out "in a function" "DO \$\$ DECLARE r record; BEGIN FOR r IN SELECT * FROM CALL LOOP RAISE 'no'; END LOOP; END \$\$;"
stays_out "if an argument calls a user's function" "SELECT CALL;" "order_ref => one()::text"
stays_out "if its condition does" "SELECT * FROM CALL WHERE (SELECT one()) = 1;"
reason=large_call stays_out "with large details" "SELECT CALL;" "details => to_jsonb(repeat('x', 5000))"
reason=switched_off stays_out "when told to" "SET purse.group_orders = off; SELECT CALL;"
reason=switched_off stays_out "without the late flush" "SET purse.flush_after_unlock = off; SELECT CALL;"
reason=remote_apply stays_out "with remote_apply" "SET synchronous_commit = remote_apply; SELECT CALL;"
reason=alone stays_out "with another synchronous_commit" "SET synchronous_commit = local; SELECT CALL;"

local_sql "ALTER TABLE purse.order_ref ADD COLUMN who text DEFAULT session_user"
leaders_reason=changed_tables reason=changed_tables stays_out "if a DBA has added a column" "SELECT CALL;"
local_sql "ALTER TABLE purse.order_ref DROP COLUMN who"

# extended NAME SCRIPT: the same as line_up, in the extended protocol.
extended() {
  PGAPPNAME=$1 "$(cluster_bin main)/pgbench" -n -t 1 -M extended -f - "$(cluster_conninfo main)" <<<"$2" \
    >"$CLUSTER_ROOT/$1.out" 2>&1 &
  session_jobs[$1]=$!
  session_waits_on "$1" main Lock
}
pipeline() { printf '%s\n' '\startpipeline' "$@" '\endpipeline'; }
hold_wallet
extended a "$(bare_order a 1)"
extended b "$(bare_order b 1)"
extended c "$(pipeline "$(bare_order c 1)" "SELECT 1 / (random() * 0);")"
line_up d "$(bare_order d 1)"
extended e "$(pipeline "SELECT 1;" "$(bare_order e 1)")"
release_wallet
results a b c d e >/dev/null
tap_is "in the extended protocol, a call joins only if it is all of its pipeline" "$(commits)" "a+b d e"

tap_is "the books reconcile" "$(cluster_sql main "SELECT * FROM purse.reconcile()")" ""
tap_done
