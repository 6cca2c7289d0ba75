#!/usr/bin/env bash
# purse.maintain, called by a role with 'admin' access.
set -euo pipefail
source scripts/lib/cluster.sh
source tests/lib/tap.sh
source tests/lib/sessions.sh

cluster_create main
sql() { cluster_sql main "$1"; }
booked() { sql "SELECT string_agg(user_id || ' ' || kind, ', ' ORDER BY user_id) FROM purse.journal WHERE kind LIKE '%expiry'"; }

# Gives the user a credit and backdates its expiry to now.
lapse_credit() {
  sql "SELECT credit_wallet('$1', 10, '$1', expires_at => '2101-01-01');
       UPDATE purse.wallet SET credit_expires_at = clock_timestamp() WHERE user_id = '$1'" >/dev/null
}

cluster_psql main >/dev/null <<'SQL'
SELECT purse.start_sandbox();
CREATE ROLE janitor LOGIN;
SELECT purse.grant_access('janitor', 'admin'), purse.subscribe('mail');
SELECT credit_wallet('holder', 10, 'h1'), hold_order('holder', 5, 'h2', 'h', '1 microsecond');
SELECT credit_wallet('not_due', 10, 'n1', expires_at => '2101-01-01'), hold_order('not_due', 5, 'n2', 'h', '1 day');

-- Names that a careless procedure would pick up from its caller's search_path.
CREATE SCHEMA shadow;
GRANT USAGE ON SCHEMA shadow TO PUBLIC;
CREATE DOMAIN shadow.record AS boolean NOT NULL;
CREATE DOMAIN shadow.int8 AS boolean NOT NULL;
CREATE DOMAIN shadow.text AS boolean NOT NULL;
CREATE FUNCTION shadow.never(timestamptz, timestamptz) RETURNS boolean RETURN 1 / 0 = 1;
CREATE OPERATOR shadow.> (LEFTARG = timestamptz, RIGHTARG = timestamptz, FUNCTION = shadow.never);
CREATE FUNCTION shadow.clock_timestamp() RETURNS timestamptz RETURN timestamptz '-infinity';
SQL
for user in busy idle; do lapse_credit $user; done

session_start blocker main "BEGIN; SELECT FROM lock_wallet('busy'); SELECT pg_sleep(3600)"
session_waits_on blocker main PgSleep
said=$(PGOPTIONS='-c search_path=shadow,pg_catalog -c default_transaction_isolation=serializable -c purse.lock_wait=1h' \
  cluster_psql main -U janitor -c "SET statement_timeout = '1 min'" -c "CALL purse.maintain()" 2>&1)
tap_is "due expiries are booked and a busy wallet is passed over, whatever the caller's settings" "$(booked)" \
  "holder hold_expiry, idle expiry"
tap_like "it says what it left" "$said" 'WARNING:  purse.maintain left busy wallets unbooked: 1.*users include \["busy"\]'
tap_is "the outbox gets them" "$(sql "SELECT count(*) FROM purse.poll_events('mail') WHERE kind LIKE '%expiry'")" 2

sql "SELECT pg_terminate_backend($(session_pid blocker main), 60000)" >/dev/null
tap_is "a run that leaves nothing says nothing" \
  "$(cluster_psql main -U janitor -c "CALL purse.maintain()" -c "CALL purse.maintain()" 2>&1)" ""
tap_is "the next run books what was left, and nothing twice" "$(booked)" "busy expiry, holder hold_expiry, idle expiry"

cluster_psql main >/dev/null <<'SQL'
SELECT grant_credit('starter', 10, 's1', starts_at => purse.now() + '1 hour'),
       grant_credit('second', 10, 'p1', priority => 1), grant_credit('second', 10, 'p2', expires_at => purse.now() + '1 hour');
SELECT purse.advance_clock('2 hours');
CALL purse.maintain();
SQL
tap_is "a later start is booked, and so is the expiry of a grant that is not the first to be spent" \
  "$(sql "SELECT string_agg(user_id || ' ' || balance, ', ' ORDER BY user_id) FROM purse.wallet WHERE user_id LIKE 's%'")" \
  "second 10, starter 10"

# The wallet that fails is amid more than one transaction takes.
cluster_psql main >/dev/null <<'SQL'
SELECT credit_wallet('w' || n, 10, 'w' || n, expires_at => purse.now() + '1 hour') FROM generate_series(101, 250) n;
SELECT purse.advance_clock('2 hours');
SELECT purse.acquire_lease('{lapsed}', '0', '1 microsecond');
ALTER TABLE purse.entry ADD CONSTRAINT not_w130 CHECK (user_id <> 'w130') NOT VALID;
SQL
unbooked() { sql "SELECT string_agg(user_id, ' ') FROM purse.due_wallets()"; }
tap_like "an error that is no one wallet's stops it" \
  "$(PGOPTIONS='-c default_transaction_read_only=on' cluster_psql main -U janitor -c "CALL purse.maintain()" 2>&1)" \
  '^ERROR:  cannot execute maintain\(\) in a read-only transaction'
tap_like "it warns of a wallet that fails" "$(cluster_psql main -U janitor -c "CALL purse.maintain()" 2>&1)" \
  '^WARNING:  purse.maintain could not book wallets: 1.*User "w130", asset "points": error 23514'
tap_is "and books all the others, and clears the leases" "$(unbooked) $(sql "SELECT count(*) FROM purse.lease")" "w130 0"
sql "ALTER TABLE purse.entry DROP CONSTRAINT not_w130"
tap_is "once mended, that wallet is booked too" "$(sql "CALL purse.maintain()" 2>&1 && unbooked)" ""

sql "CREATE FUNCTION tidy() RETURNS void LANGUAGE plpgsql AS 'BEGIN CALL purse.maintain(); END'"
for statement in "BEGIN; CALL purse.maintain()" "SELECT 1; CALL purse.maintain()" "SELECT tidy()"; do
  tap_like "it says why it cannot commit in: $statement" \
    "$(cluster_psql main -v VERBOSITY=verbose -c "$statement" 2>&1)" \
    "25001: purse.maintain cannot run inside a transaction block"
done
tap_is "a DO block may call it" "$(sql "DO 'BEGIN CALL purse.maintain(); END'" 2>&1)" ""
tap_is "the books reconcile" "$(sql "SELECT * FROM purse.reconcile()")" ""

tap_done
