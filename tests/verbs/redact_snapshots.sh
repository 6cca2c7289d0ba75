#!/usr/bin/env bash
# purse.redact works above READ COMMITTED while its snapshot is up to date. Any commit on the server ends that, so this
# test has a server to itself.
set -euo pipefail
source scripts/lib/cluster.sh
source tests/lib/tap.sh
source tests/lib/sessions.sh

cluster_create main "fsync = off" "autovacuum = off" "default_transaction_isolation = 'repeatable read'"
quietly cluster_sql main "SELECT credit_wallet(n, 100, 'fund' || n, details => '1') FROM generate_series(1, 3) n"
session_start open main "BEGIN; SELECT FROM place_order(3, 1, 'open', 'h'); SELECT pg_sleep(3600)"
session_waits_on open main PgSleep

tap_is "a transaction that is still open does not stop it" "$(cluster_sql main "SELECT purse.redact(1)")" 1
tap_is "nor do its own writes, kept or undone" "$(cluster_psql main -c "BEGIN" \
  -c "SAVEPOINT s; SELECT FROM place_order(2, 1, 'undone', 'h'); ROLLBACK TO s" \
  -c "SELECT FROM place_order(2, 1, 'kept', 'h', details => '1'); RELEASE s" -c "SELECT purse.redact(2)")" 2
tap_done
