#!/usr/bin/env bash
# The sandbox and purse.prune on sharded tables.
set -euo pipefail
# shellcheck source=tests/lib/citus.sh
source "$(dirname "$0")/../lib/citus.sh"
# shellcheck source=tests/lib/tap.sh
source "$PURSE_ROOT/tests/lib/tap.sh"
# shellcheck source=tests/lib/sessions.sh
source "$PURSE_ROOT/tests/lib/sessions.sh"
# shellcheck source=tests/lib/pruning.sh
source "$PURSE_ROOT/tests/lib/pruning.sh"

citus_cluster "citus.shard_count = 4" "fsync = off"
cluster_use coordinator
say "SELECT purse.start_sandbox()"
old_books
say "$prune; SELECT purse.distribute()"
tap_is "a key that was pruned before the tables were sharded stays spent" \
  "$(say "SELECT status FROM place_order('ann', 100, 'order', 'h')")" key_conflict
tap_is "a routed call follows the clock" "$(say "
  SELECT purse.advance_clock('1 year'); SELECT FROM credit_wallet('ann', 1, 'routed');
  SELECT idem_key FROM purse.journal WHERE created_at BETWEEN purse.now() - interval '1 hour' AND purse.now()
                                       AND created_at > now() + interval '1 year'")" routed

old_books
say "$prune"
tap_is "one that was pruned afterwards is spent for its user alone" \
  "$(say "SELECT status FROM place_order('ann', 100, 'order', 'h'); SELECT status FROM place_order('bob', 100, 'order', 'h')")" \
  "key_conflict ok"
tap_is "purse.distribute counts the ids of pruned entries as used" \
  "$(say "SELECT $order <= max(id) FROM unnest(purse.last_used_ids(ARRAY[($order >> 48)::integer])) id")" t

a_transaction_older_than_the_first_prune_spends_no_key_twice "sharded"
calls_that_wait_keep_what_they_name "sharded" coordinator
a_call_that_meets_a_step_waits_for_its_outcome "sharded" coordinator citus_stat_activity
a_hold_finished_during_a_prune_stays "sharded"

say "SELECT purse.reset_books()"
quietly psql -X -c "SET citus.enable_ddl_propagation = off" -f "$(pgtap_script)"
for file in tests/pgtap/local/prune*.sql; do
  tap_is "$file passes on shards" "$(psql -XAtq -f "$file" 2>&1 | grep -v '^ok ' | sed 's/^1\.\.[0-9]*$/planned/')" planned
  say "SELECT purse.reset_books(); SET citus.enable_ddl_propagation = off; SET client_min_messages = error; DROP SCHEMA test CASCADE"
done
tap_done
