#!/usr/bin/env bash
# The sandbox and purse.prune beside other sessions, and who may prune.
set -euo pipefail
# shellcheck source=scripts/lib/cluster.sh
source "$(dirname "$0")/../../scripts/lib/cluster.sh"
# shellcheck source=tests/lib/tap.sh
source "$PURSE_ROOT/tests/lib/tap.sh"
# shellcheck source=tests/lib/sessions.sh
source "$PURSE_ROOT/tests/lib/sessions.sh"
# shellcheck source=tests/lib/pruning.sh
source "$PURSE_ROOT/tests/lib/pruning.sh"

cluster_create main "fsync = off"
cluster_sql main "CREATE DATABASE real_books"
cluster_install main real_books
cluster_use main real_books

if [[ $EDITION == extension ]]; then
  tap_is "in a real database that was never pruned, calls read no clock and no pruned key, and lock no entry" "$(say "
    BEGIN; SELECT FROM credit_wallet(1, 1, 'warm-up'); ROLLBACK;
    BEGIN; SELECT FROM credit_wallet(1, 1, 'k');
    SELECT (refund_order(1, id, 'refund')).status FROM place_order(1, 1, 'order', 'h');
    SELECT relation::regclass FROM pg_locks WHERE relation::regclass::text ~ 'sandbox|prun';
    SELECT idem_key FROM purse.entry WHERE xmax <> 0; ROLLBACK")" ok
fi
tap_is "an old snapshot cannot make a sandbox of books that it does not see" "$(say "
  BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT FROM purse.wallets;
  \\! psql -XAtqc \"SELECT FROM credit_wallet(1, 1, 'real')\"
  SELECT purse.start_sandbox()")" "ERROR:  55000"

cluster_use main
tap_is "a session that has called verbs follows the clock of a sandbox that another starts" "$(say "
  BEGIN; SELECT FROM credit_wallet(1, 1, 'k'); ROLLBACK;
  \\! psql -XAtqc \"SELECT purse.start_sandbox(); SELECT purse.advance_clock('1 year')\"
  SELECT FROM credit_wallet(1, 1, 'k');
  SELECT created_at > now() + interval '360 days' FROM purse.journal")" t

a_transaction_older_than_the_first_prune_spends_no_key_twice "direct"
calls_that_wait_keep_what_they_name "direct" main
a_call_that_meets_a_step_waits_for_its_outcome "direct" main
a_hold_finished_during_a_prune_stays "direct"

old_books
session_start holder main "BEGIN; SELECT FROM lock_wallet('bob'); SELECT pg_sleep(60)"
session_waits_on holder main PgSleep
session_start late main "SELECT FROM credit_wallet('ann', 1, 'warm-up'); SET purse.lock_wait = '1min';
                         SELECT status FROM place_order('bob', 5, 'late', 'h')"
session_waits_on late main Lock
say "SELECT FROM place_order('ann', 5, 'late', 'h'); SELECT purse.advance_clock('100 days'); $prune;
     SELECT FROM pg_terminate_backend($(session_pid holder main))"
tap_is "a key that is spent and pruned while an order waits is not spent again" "$(session_result late | grep .)" key_conflict
say "CREATE TRIGGER dba BEFORE UPDATE ON purse.wallet FOR EACH ROW EXECUTE FUNCTION suppress_redundant_updates_trigger()"
a_transaction_older_than_the_first_prune_spends_no_key_twice "through SQL"
say "DROP TRIGGER dba ON purse.wallet"

old_books "UPDATE purse.wallet SET balance = 1 WHERE user_id = 'bob'"
say "CREATE ROLE boss LOGIN; CREATE ROLE shop LOGIN; SELECT purse.grant_access('boss', 'admin'), purse.grant_access('shop', 'app')" >/dev/null
tap_is "app may not prune" "$(PGUSER=shop say "$prune")" "ERROR:  42501"
tap_is "a prune is refused in a transaction block, and for a cut that is too late" \
  "$(say "BEGIN; $prune; ROLLBACK; CALL purse.prune(purse.now()); SELECT count(*) FROM purse.pruning")" \
  "ERROR:  2D000 ERROR:  22023 0"
tap_like "admin may, whatever its isolation level, and is warned of a wallet that does not reconcile" \
  "$(PGOPTIONS='-c default_transaction_isolation=serializable' psql -XAtq -U boss -c "$prune" \
    -c "SELECT idem_key FROM purse.journal" 2>&1)" '^WARNING: .* user "bob" in "points" does not reconcile.*bob$'

# No call can make a real database with old entries.
calls_that_wait_keep_what_they_name "in a real database" main "
  DELETE FROM purse.sandbox;
  ALTER TABLE purse.entry DISABLE TRIGGER append_only;
  UPDATE purse.entry SET created_at = created_at - interval '100 days', purse_rows = NULL;
  UPDATE purse.credit_record SET starts_at = starts_at - interval '100 days';
  ALTER TABLE purse.entry ENABLE ALWAYS TRIGGER append_only"
tap_done
