#!/usr/bin/env bash
# purse.prune killed midway, the space that it frees, and a dump of pruned books.
# Slow: runs in make test-full.
set -euo pipefail
# shellcheck source=scripts/lib/cluster.sh
source "$(dirname "$0")/../../scripts/lib/cluster.sh"
# shellcheck source=tests/lib/tap.sh
source "$PURSE_ROOT/tests/lib/tap.sh"
# shellcheck source=tests/lib/sessions.sh
source "$PURSE_ROOT/tests/lib/sessions.sh"
# shellcheck source=tests/lib/pruning.sh
source "$PURSE_ROOT/tests/lib/pruning.sh"

cluster_create main "autovacuum = off"
cluster_use main
say "SELECT purse.start_sandbox()"

# orders PREFIX: 20,000 orders of one user, whose id and keys are long.
orders() {
  echo "SELECT count(*) FROM generate_series(1, 4) batch, place_orders(
          array_fill(repeat('u', 60), '{5000}'), array_fill(1::bigint, '{5000}'),
          ARRAY(SELECT '$1' || batch || repeat(md5(n::text), 2) FROM generate_series(1, 5000) n), array_fill('h'::text, '{5000}'))"
}
old_books "SELECT credit_wallet(repeat('u', 60), 1000000, 'fund'); $(orders old)"
size=$(say "SELECT pg_relation_size('purse.entry')")

# Stops the third step between its DELETE and its commit.
say "CREATE FUNCTION stall() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM pg_sleep(60); RETURN NEW; END';
     CREATE TRIGGER stall BEFORE UPDATE ON purse.pruned_total FOR EACH ROW WHEN (NEW.entries > 5000) EXECUTE FUNCTION stall()"
session_start pruner main "$prune"
session_waits_on pruner main PgSleep
retry="SELECT status, count(*) FROM place_orders(array_fill(repeat('u', 60), '{5000}'), array_fill(1::bigint, '{5000}'),
         ARRAY(SELECT 'old1' || repeat(md5(n::text), 2) FROM generate_series(1, 5000) n), array_fill('h'::text, '{5000}'))
       WHERE replayed OR status = 'key_conflict' GROUP BY 1 ORDER BY 1"
tap_is "in the middle of a step, each key replays or conflicts" "$(say "$retry")" "ok|1002 key_conflict|3998"
tap_is "and an order on that wallet does not wait" \
  "$(say "SET purse.lock_wait = 0; SELECT status FROM place_order(repeat('u', 60), 1, 'beside', 'h')")" ok
tap_is "the step does not open the journal to anyone else" "$(say "DELETE FROM purse.entry WHERE idem_key = 'beside'")" "ERROR:  23000"
cluster_kill main
cluster_start main
tap_is "killed there, the server has the same keys, and books that reconcile" \
  "$(say "$retry; SELECT * FROM purse.reconcile()")" "ok|1002 key_conflict|3998"
tap_is "the next prune finishes the job" "$(say "
  DROP TRIGGER stall ON purse.pruned_total; $prune; $retry; SELECT idem_key FROM purse.journal; SELECT * FROM purse.reconcile()")" \
  "key_conflict|5000 beside"
tap_is "a pruned key takes at most 100 bytes" \
  "$(say "SELECT pg_total_relation_size('purse.pruned_key') / count(*) <= 100 FROM purse.pruned_key")" t
tap_is "after a vacuum, as many new entries fit in the freed space" \
  "$(say "VACUUM purse.entry; $(orders new); SELECT pg_relation_size('purse.entry') < 1.05 * $size")" "20000 t"

old_books
say "$prune"
pg_dump --data-only --schema=purse --extension=pg_purse -f "$CLUSTER_ROOT/rows.sql"
cluster_sql main "CREATE DATABASE restored"
cluster_install main restored
cluster_use main restored
tap_is "a dump keeps the sandbox, the cut and the pruned keys, even for a session older than the restore" "$(say "
  BEGIN; SELECT FROM credit_wallet(1, 1, 'k'); ROLLBACK;
  \\! psql -Xq -o /dev/null -f $CLUSTER_ROOT/rows.sql
  SELECT status FROM place_order('ann', 100, 'order', 'h');
  SELECT status, balance, version FROM place_order('ann', 1, 'new', 'h');
  SELECT created_at > now() + interval '99 days' FROM purse.journal;
  SELECT purse.balance_at('ann', now());
  SELECT * FROM purse.reconcile()")" "key_conflict ok|959|4 t ERROR:  55000"
tap_done
