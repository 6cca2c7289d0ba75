#!/usr/bin/env bash
# On a standby, reads work and everything that would write raises 25006.
set -euo pipefail
# shellcheck source=tests/lib/faults.sh
source "$(dirname "$0")/../lib/faults.sh"

create_server primary "synchronous_commit = remote_apply"
add_synchronous_standby standby primary
cluster_psql primary -o /dev/null <<'SQL'
SELECT purse.start_sandbox();
SELECT purse.subscribe('mailer');
SELECT credit_wallet('ann', 1000, 'plain');
SELECT credit_wallet('ann', 500, 'bonus', expires_at => now() + interval '30 days');
SELECT credit_wallet('bob', 10, 'bob');
SELECT place_order('ann', 100, 'paid', 'hash');
SELECT hold_order('ann', 300, 'held', 'hash');
SELECT credit_wallet('bob', 5, 'brief', expires_at => purse.now() + interval '1 minute');
SELECT purse.advance_clock('1 minute');
SQL
paid=$(cluster_sql primary "SELECT id FROM purse.requests WHERE idem_key = 'paid'")
held=$(cluster_sql primary "SELECT id FROM purse.requests WHERE idem_key = 'held'")
token=$(cluster_sql primary "SELECT purse.acquire_lease('{nightly}', ttl => '1 hour')")

tap_ok "an expiry counts on the standby before it is booked" \
  wait_until 60 cluster_true standby "SELECT balance = 10 AND version = 2 FROM get_wallet('bob')"

while IFS=';' read -r query expected; do
  tap_is "the standby answers $query" "$(cluster_sql standby "SELECT $query" 2>&1)" "$expected"
done <<'READS'
balance, held, available FROM get_wallet('ann');1400|300|1100
count(*) FROM get_wallet('nobody');0
sum(balance) FROM purse.wallets;1410
count(*) FROM purse.journal;6
count(*) FROM purse.orders;2
count(*) FROM purse.requests;6
sum(remaining) FROM purse.credits;100
purse.balance_at('ann', now());1400
count(*) FROM purse.reconcile();0
closing FROM purse.settlement(purse.now()::date, purse.now()::date);1410
name FROM purse.leases;nightly
backlog FROM purse.consumers;6
count(*) FROM purse.poll_events('mailer');6
count(*) FROM purse.contention;0
READS

while read -r statement; do
  tap_is "the standby refuses $statement" "$(sqlstate_of standby "$statement")" 25006
done <<WRITES
SELECT place_order('ann', 1, 'new', 'hash')
SELECT place_order('ann', 100, 'paid', 'hash') AS replay
SELECT place_order('nobody', 1, 'new', 'hash')
SELECT place_orders(ARRAY['ann'], '{1}', '{new}', '{hash}')
SELECT credit_wallet('ann', 1, 'new')
SELECT refund_order('ann', $paid, 'new')
SELECT hold_order('ann', 1, 'new', 'hash')
SELECT capture_order('ann', $held, 'new')
SELECT void_order('ann', $held, 'new')
SELECT transfer_funds('ann', 'bob', 1, 'new')
SELECT lock_wallet('ann')
SELECT purse.open_wallet('cy')
SELECT purse.freeze_wallet('ann')
SELECT purse.adjust_wallet('ann', 1, 'new', 'reason')
SELECT purse.redact('ann')
CALL purse.maintain()
SELECT purse.acquire_lease('{other}')
SELECT purse.renew_lease($token, '1 hour')
SELECT purse.pin_lease($token)
SELECT purse.release_lease($token)
SELECT purse.subscribe('other')
SELECT purse.ack_events('mailer', '{$paid}')
WRITES

cluster_promote standby
tap_is "once promoted, it takes orders" \
  "$(cluster_sql standby "SELECT status, available FROM place_order('ann', 1, 'new', 'hash')")" "ok|1099"
tap_done
