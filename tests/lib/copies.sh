# shellcheck shell=bash
# What the tests of backups and upgrades share: a database with some of everything in it, and the checks that a
# copy of it is whole and can carry on. Source it first; it brings in faults.sh.

# shellcheck source=tests/lib/faults.sh
source "$(dirname "${BASH_SOURCE[0]}")/faults.sh"

# The last name must be quoted wherever it goes.
create_roles() {
  cluster_sql "$1" 'CREATE ROLE shop; CREATE ROLE stranger; CREATE ROLE dba; CREATE ROLE "Night'\''s ""watch"";"'
}

# fill NAME: begin with rows that check_copy knows, and start the workload for all the rest.
fill() {
  create_roles "$1"
  cluster_psql "$1" -o /dev/null <<'SQL'
SELECT purse.grant_access('shop', 'app'), purse.grant_access('dba', 'admin'),
       purse.grant_access('Night''s "watch";', 'monitor');
SELECT purse.subscribe('mailer');
SELECT credit_wallet('ann', 1000, 'plain');
SELECT credit_wallet('ann', 500, 'bonus', expires_at => now() + interval '30 days');
SELECT place_order('ann', 100, 'paid', 'hash', details => '{"note": "tab\t, line\n, \\N and café"}', order_ref => 'A-1');
SELECT place_order('ann', 9000, 'declined', 'hash');
SELECT hold_order('ann', 300, 'held', 'hash', ttl => '1 day');
SELECT purse.ack_events('mailer', array_agg(id)) FROM purse.poll_events('mailer', 1);
SELECT purse.acquire_lease('{nightly}', ttl => '1 hour');
SQL
  start_workload "$(cluster_conninfo "$1")"
  await_calls 5
}

# A line for each thing that a copy must keep: its name, its number of rows, and their digest.
contents_of() {
  cluster_psql "$1" <<'SQL'
SELECT format('SELECT %L, count(*), md5(string_agg(r::text, E''\n'' ORDER BY r::text COLLATE "C")) FROM (%s) r',
              name, query)
FROM (VALUES
  ('wallets', 'SELECT user_id, asset, balance, held, available, version, frozen FROM purse.wallets'),
  ('journal entries', 'TABLE purse.journal'),
  ('keys', 'TABLE purse.requests'),
  ('orders and holds', 'TABLE purse.orders'),
  ('credits', 'TABLE purse.credits'),
  ('consumers', 'TABLE purse.consumers'),
  ('events', $$SELECT e.* FROM purse.poll_events('mailer', 10000) WITH ORDINALITY e$$),
  ('leases', 'TABLE purse.leases'),
  ('grants', $$SELECT o.identity, a.grantee::regrole, a.privilege_type
               FROM purse.own_objects() o, aclexplode(o.acl) a WHERE a.grantee <> a.grantor$$)
) AS kept (name, query) \gexec
SQL
}

# finish_filling NAME: end the load and remember what is there.
finish_filling() {
  check_workload "the books to be copied pass the audit"
  original_token=$(lease_token "$1")
  original_id=$(cluster_sql "$1" "SELECT max(id) FROM purse.journal")
  original_replays=$(replays_on "$1")
  original_contents=$(contents_of "$1")
}

replays_on() {
  cluster_sql "$1" "SELECT place_order('ann', 100, 'paid', 'hash', order_ref => 'A-1'),
    place_order('ann', 9000, 'declined', 'hash')"
}

# check_copy NAME: it has all that finish_filling saw, and works. This writes to it.
check_copy() {
  local copied line
  copied=$(contents_of "$1")
  while read -r line; do
    if [[ $line == *'|0|' ]]; then
      tap_fail "the ${line%%|*} are kept" "the original had none, so this would prove nothing"
    else
      tap_is "the ${line%%|*} are kept" "$(grep "^${line%%|*}|" <<<"$copied")" "$line"
    fi
  done <<<"$original_contents"

  tap_is "an order and a decline replay" "$(replays_on "$1")" "$original_replays"
  tap_is "a paid order_ref is still taken" \
    "$(cluster_sql "$1" "SELECT status FROM place_order('ann', 1, 'again', 'hash', order_ref => 'A-1')")" \
    duplicate_order
  tap_is "a hold can be captured in part" "$(cluster_sql "$1" "SELECT status, balance, available
    FROM capture_order('ann', (SELECT id FROM purse.requests WHERE idem_key = 'held'), 'capture', 50)")" \
    "ok|1350|1350"
  tap_is "what it releases still expires" \
    "$(cluster_sql "$1" "SELECT sum(remaining) FROM purse.credits WHERE user_id = 'ann'")" 350
  tap_is "the app's role orders, and gets a new id" "$(cluster_sql "$1" "SET ROLE shop;
    SELECT status, id > $original_id FROM place_order('ann', 1, 'new', 'hash')")" "ok|t"
  tap_is "another role is still refused" \
    "$(sqlstate_of "$1" "SET ROLE stranger; SELECT place_order('ann', 1, 'theft', 'hash')")" 42501
  tap_is "the journal is still append-only" "$(sqlstate_of "$1" "DELETE FROM purse.entry")" 23000
  tap_is "the books still cannot go along with a schema" "$(sqlstate_of "$1" "DROP SCHEMA public CASCADE")" 2BP01
  tap_is "the doctor finds nothing added, lost or opened" \
    "$(cluster_sql "$1" "SELECT problem FROM purse.doctor() WHERE problem !~ 'backlog'")" ""
  tap_is "a held lease is still held" "$(cluster_sql "$1" "SELECT purse.acquire_lease('{nightly}', '0') IS NULL")" t
  tap_ok "lease tokens rise" test "$(lease_token "$1")" -gt "$original_token"

  start_workload "$(cluster_conninfo "$1")"
  await_calls 3
  check_workload "the copy carries on under load, and reconciles"
}
