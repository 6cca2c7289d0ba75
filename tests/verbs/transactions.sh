#!/usr/bin/env bash
# Verbs follow their transaction through savepoints, and through two-phase commit with a crash between the phases.
# The seeded workload mixes both into everything else.
set -euo pipefail
# shellcheck source=tests/lib/faults.sh
source "$(dirname "$0")/../lib/faults.sh"

# order USER AMOUNT KEY: the receipt in brief.
order() {
  cluster_sql main "SET purse.lock_wait = '10ms';
    SELECT status, balance, replayed FROM place_order('$1'::text, $2, '$3', 'hash')"
}

create_server main
cluster_psql main -o /dev/null -c "SELECT purse.subscribe('mailer')" \
  -c "SELECT credit_wallet(name, 100, name) FROM unnest('{ann,bob,cy}'::text[]) name"

tap_is "rolling back to a savepoint frees the points and the key, and keeps what came before" "$(
  cluster_psql main <<'SQL' | paste -sd ' '
BEGIN;
SELECT balance FROM place_order('cy', 10, 'kept', 'hash');
SAVEPOINT outer_step;
SELECT balance FROM place_order('cy', 20, 'undone', 'hash');
SAVEPOINT inner_step;
SELECT balance FROM place_orders(ARRAY['cy', 'cy'], '{1,2}', '{one,two}', '{hash,hash}');
RELEASE inner_step;
ROLLBACK TO outer_step;
SELECT balance FROM place_order('cy', 30, 'undone', 'another hash');
COMMIT;
SELECT string_agg(idem_key, ',' ORDER BY version) FROM purse.poll_events('mailer') WHERE user_id = 'cy';
SQL
)" "90 70 69 67 60 cy,kept,undone"

tap_is "an order goes through after VACUUM has cut off the pages that undone ones wrote" "$(
  cluster_psql main -v conninfo="$(cluster_conninfo main)" 2>&1 <<'SQL'
\setenv OTHER_SESSION :conninfo
BEGIN;
SAVEPOINT many;
SELECT count(place_order('cy', 0, 'undone-' || n, 'hash')) FROM generate_series(1, 1000) n \gset
SELECT pg_relation_size('purse.wallet') AS grown \gset
ROLLBACK TO many;
\! psql -Xq -d "$OTHER_SESSION" -c 'VACUUM purse.wallet'
SELECT pg_relation_size('purse.wallet') < :grown, status FROM place_order('cy', 0, 'after', 'hash');
ROLLBACK;
SQL
)" "t|ok"

tap_is "beside an open transaction, an order does not walk the versions that its wallet has had since" "$(
  cluster_psql main <<'SQL'
SELECT credit_wallet('dee', 1, 'dee') \gset
BEGIN; SELECT txid_current() \gset
PREPARE TRANSACTION 'open';
SET synchronous_commit = off;
DO $$ BEGIN FOR n IN 1..3000 LOOP PERFORM place_order('dee', 0, 'dee-' || n, 'hash'); COMMIT; END LOOP; END $$;
BEGIN;
SELECT pg_stat_get_xact_blocks_fetched('purse.wallet'::regclass) AS before \gset
SELECT status FROM place_order('dee', 0, 'dee-last', 'hash') \gset
SELECT :'status', pg_stat_get_xact_blocks_fetched('purse.wallet'::regclass) - :before BETWEEN 1 AND 15;
COMMIT;
ROLLBACK PREPARED 'open';
SELECT purse.ack_events('mailer', array_agg(id)) FROM purse.journal WHERE user_id = 'dee' \gset
SQL
)" "ok|t"

cluster_psql main -o /dev/null <<'SQL'
BEGIN; SELECT place_order('ann', 70, 'to-commit', 'hash'); PREPARE TRANSACTION 'ann';
BEGIN; SELECT place_order('bob', 70, 'to-roll-back', 'hash'); PREPARE TRANSACTION 'bob';
SQL
tap_is "a prepared order holds its wallet" "$(order ann 70 rival)" "busy||f"

cluster_kill main
cluster_start main
tap_is "it still holds its wallet after a crash" "$(order ann 70 rival)" "busy||f"
tap_is "it is not offered as an event yet" \
  "$(cluster_sql main "SELECT count(*) FROM purse.poll_events('mailer') WHERE user_id = 'ann' AND kind = 'order'")" 0
tap_is "it does not upset reconcile" "$(cluster_sql main "SELECT * FROM purse.reconcile()")" ""

cluster_psql main -c "COMMIT PREPARED 'ann'" -c "ROLLBACK PREPARED 'bob'"
tap_is "once committed, its key replays" "$(order ann 70 to-commit)" "ok|30|t"
tap_is "once committed, its points are gone" "$(order ann 70 rival)" "insufficient_funds|30|f"
tap_is "once committed, it is offered as an event" \
  "$(cluster_sql main "SELECT idem_key FROM purse.poll_events('mailer') WHERE user_id <> 'cy' AND kind = 'order'")" \
  to-commit
tap_is "once rolled back, its key and its points are free" "$(order bob 100 to-roll-back)" "ok|0|f"
tap_is "the books reconcile" "$(cluster_sql main "SELECT * FROM purse.reconcile()")" ""
tap_done
