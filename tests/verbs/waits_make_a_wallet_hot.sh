#!/usr/bin/env bash
# Both editions count the calls that waited or were stale, and call a wallet hot by the same rule.
set -euo pipefail
source scripts/lib/cluster.sh
source tests/lib/tap.sh
source tests/lib/sessions.sh

cluster_create main
sql() { cluster_psql main -F ' ' -c "$1"; }
sql "SELECT purse.start_sandbox(); CREATE SEQUENCE key; CREATE ROLE watcher; SELECT purse.grant_access('watcher', 'monitor');
     CREATE PROCEDURE calls(who text, quiet int, stale int) LANGUAGE sql AS \$\$
       SELECT place_order(who, 1, 'stale', 'h', expected_version => 999999) FROM generate_series(1, stale);
       SELECT credit_wallet(who, 1, 'key-' || nextval('key')) FROM generate_series(1, quiet);
     \$\$" >/dev/null

# figures USER [COLUMNS]
figures() { sql "SET ROLE watcher; SELECT ${2:-hot, calls, contended} FROM purse.contention WHERE user_id = '$1'"; }

# behind_a_lock USER STATEMENTS: these run once they have waited for that wallet.
behind_a_lock() {
  session_start holder main "BEGIN; SELECT FROM purse.wallet WHERE user_id = '$1' FOR UPDATE; SELECT pg_sleep(3600)"
  session_waits_on holder main PgSleep
  session_start waiter main "SET purse.lock_wait = '5min'; $2"
  session_waits_on waiter main Lock
  sql "SELECT FROM pg_terminate_backend($(session_pid holder main), 60000)" >/dev/null
  session_result waiter >/dev/null
}

sql "SELECT credit_wallet(who, 100, who) FROM unnest('{ann, bob, cy, di}'::text[]) who" >/dev/null
behind_a_lock ann "SELECT place_order('ann', 1, 'plain', 'h')"
tap_is "an order that waited is counted, with its wait" \
  "$(figures ann 'hot, calls, contended, stale, wait_ms_max > 0, wait_ms_total = wait_ms_max')" "f 2 1 0 t t"
behind_a_lock ann "SELECT hold_order('ann', 1, 'hold', 'h')"
sql "CALL calls('ann', 16, 0)"
tap_is "19 calls are too few to be hot" "$(figures ann)" "f 19 2"
sql "CALL calls('ann', 1, 0)"
tap_is "the twentieth makes the wallet hot" "$(figures ann 'hot, calls, contention_rate')" "t 20 0.1"
tap_is "in purse.wallets and get_wallet too" "$(sql "SELECT user_id FROM purse.wallets WHERE hot; SELECT hot FROM get_wallet('ann')")" $'ann\nt'
sql "CALL calls('ann', 59, 0)"
tap_is "it stays hot above half the threshold" "$(figures ann)" "t 79 2"
sql "CALL calls('ann', 1, 0)"
tap_is "and cools there, keeping its counts" "$(figures ann)" "f 80 2"
sql "CALL calls('ann', 1, 1)"
tap_is "once cool, it must pass the whole threshold again" "$(figures ann 'hot, calls, contended, stale')" "f 82 3 1"
sql "CALL calls('ann', 1, 2)"
tap_is "which stale calls can do" "$(figures ann 'hot, calls, contended, stale')" "t 85 5 3"

sql "CALL calls('bob', 94, 0); CALL calls('bob', 1, 4)"
tap_is "the calls before the first contended one count" "$(figures bob)" "f 100 4"

behind_a_lock cy "BEGIN; SELECT FROM lock_wallet('cy'); SELECT place_order('cy', 1, 'locked', 'h'); COMMIT"
behind_a_lock cy "SELECT place_order('cy', 1, 'ref', 'h', expected_version => 0); SELECT credit_wallet('cy', 1, 'retry')"
tap_is "a wait in lock_wallet counts, and a call that waits and is stale counts once" "$(figures cy 'contended, stale')" "2 1"
behind_a_lock cy "SELECT transfer_funds('di', 'cy', 1, 'transfer')"
tap_is "a transfer's wait is the recipient's, if that was in use" \
  "$(sql "SELECT user_id, contended FROM purse.contention WHERE user_id IN ('cy', 'di') AND contended > 0")" "cy 3"

# The extension's minute is a real one: see idle_wallet_cools.sh.
if [[ $EDITION == sql ]]; then
  tap_is "what it cannot know is NULL" "$(figures ann 'num_nulls(waiting, busy)')" 2
  sql "CALL calls('di', 500, 0); SELECT purse.advance_clock('2 minutes')" >/dev/null
  tap_is "an idle wallet cools, and leaves the view" "$(sql "SELECT hot FROM get_wallet('ann'); TABLE purse.contention")" f
  sql "CALL calls('di', 20, 2); SELECT purse.advance_clock('30 seconds')" >/dev/null
  tap_is "only the last minute's calls count" "$(figures di 'hot, contention_rate')" "t 0.1"
  sql "CALL calls('di', 20, 1); SELECT purse.advance_clock('30 seconds')" >/dev/null
  tap_is "and only its contended ones" "$(figures di 'hot, contention_rate, contended')" "t 0.05 3"
  sql "SELECT purse.advance_clock('30 seconds'); CALL calls('di', 20, 0)" >/dev/null
  tap_is "a wallet whose calls are now quiet cools" "$(figures di 'hot, contention_rate')" "f 0"
fi

sql "CALL calls('cy', 20, 20)"
tap_is "purse.reset_stats clears it all" \
  "$(sql "SELECT hot FROM get_wallet('cy'); SELECT FROM purse.reset_stats(); TABLE purse.contention; SELECT hot FROM get_wallet('cy')" | xargs)" "t f"
tap_is "the books reconcile" "$(sql "SELECT * FROM purse.reconcile()")" ""
tap_done
