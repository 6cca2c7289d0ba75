#!/usr/bin/env bash
# purse.group_orders: whatever befalls one call of a group, each is told the truth, and none waits longer than alone.
set -euo pipefail
# shellcheck source=tests/lib/groups.sh
source "$(dirname "$0")/../lib/groups.sh"

create_server main "purse.lock_wait = '5min'"
cluster_stop main
start_with_disk_faults main

line_up_three() {
  hold_wallet
  line_up a "$(bare_order a 1)"
  line_up b "$(bare_order b 1)"
  line_up c "$(bare_order c 1)"
}
statuses() { results "$@" | sed -E 's/\|[0-9]*//g'; }
keys() { commits | tr '+ ' '\n' | sort | paste -sd ' '; }

line_up_three
signal cancel b
tap_is "a member can be cancelled while it waits" "$(results b)" 57014
release_wallet
tap_is "and the group goes on without it" "$(statuses a c): $(commits)" "ok ok: a+c"

for harm in cancel terminate; do
  line_up_three
  signal "$harm" a
  results a >/dev/null
  release_wallet
  tap_is "after a $harm of the leader, the members place their own orders" "$(statuses b c): $(keys)" "ok ok: b c"
done

for end in busy cancel; do
  hold_wallet
  line_up first "BEGIN; $(bare_order first 1) COMMIT;"
  line_up a "$([[ $end == cancel ]] || echo "SET purse.lock_wait = '4s';") $(bare_order a 1)"
  for name in b c; do line_up $name "$(bare_order $name 1)"; done
  line_up d "BEGIN; $(bare_order d 1) COMMIT;"
  for name in e f; do line_up $name "$(bare_order $name 1)"; done
  [[ $end == busy ]] || signal cancel a
  results a >/dev/null
  line_up g "BEGIN; $(bare_order g 1) COMMIT;"
  release_wallet
  results first b c d e f g >/dev/null
  tap_is "members keep their places when their leader ends with $end" "$(commits | tr + ' ')" "first b c d e f g"
done

cluster_sql main "CREATE INDEX by_quantity ON purse.entry (((details ->> 'quantity')::integer))"
hold_wallet
line_up a "$(bare_order a 1)"
line_up b "$(bare_order b 1 "details => '{\"quantity\": \"many\"}'")"
line_up c "SELECT status FROM credit_wallet('$wallet'::text, 9223372036854775807, '$wallet-c');"
line_up d "$(bare_order d 1)"
release_wallet
tap_is "a member's error is its own" "$(statuses a b c d): $(keys)" "ok 22P02 22003 ok: a d"
cluster_sql main "DROP INDEX purse.by_quantity"

line_up_three
cluster_psql main -o /dev/null -c "BEGIN" -c "SELECT credit_wallet('other', 1, '$wallet-c')" -c "PREPARE TRANSACTION 'key'"
release_wallet
tap_is "the leader does not wait for a member's key" "$(statuses a)" ok
rollback_prepared key
tap_is "which the member then gets" "$(statuses b c): $(keys)" "ok ok: a b c"

# An index holds the leader up, after it has collected the orders, until the sequence "gate" is used.
cluster_psql main <<'SQL'
CREATE SEQUENCE gate;
CREATE FUNCTION gated(details jsonb) RETURNS jsonb IMMUTABLE STRICT LANGUAGE plpgsql AS $$
BEGIN
  WHILE NOT (SELECT is_called FROM public.gate) LOOP PERFORM pg_sleep(0.01); END LOOP;
  RETURN details;
END $$;
CREATE INDEX by_gate ON purse.entry (gated(details));
SQL
hold_wallet
line_up a "$(bare_order a 1 "details => '1'")"
line_up b "$(bare_order b 1)"
line_up c "$(bare_order c 1)"
release_wallet
session_waits_on a main PgSleep
signal cancel b
tap_is "a member can be cancelled while its leader is held up" "$(results b)" 57014
local_sql "SELECT nextval('gate')"
tap_is "and its order is then not placed" "$(statuses a c): $(keys)" "ok ok: a c"
local_sql "DROP INDEX purse.by_gate"

# Rolling the holder back would need the disk, so a session holds the wallet here.
new_wallet
session_start holder main "BEGIN; SELECT FROM lock_wallet('$wallet'::text); SELECT pg_sleep(600);"
session_waits_on holder main PgSleep
line_up a "$(bare_order a 1)"
line_up b "$(bare_order b 1)"
line_up c "$(bare_order c 1)"
line_up d "$(bare_order d 1)"
disk_fault main wal_stalls
signal terminate holder
await_waiter main WALWrite
tap_is "with the disk stalled, the group has committed" "$(commits)" "a+b+c+d"
tap_is "its members show as blocked by their leader" \
  "$(cluster_sql main "SELECT pg_blocking_pids($(session_pid c main))")" "{$(session_pid a main)}"
signal terminate d
tap_like "a terminate ends one, with an unknown outcome" "$(results d)" "^08007 "
signal cancel b
sleep 0.3 # time for a wrong answer
tap_is "but nobody is told" "$(cat "$CLUSTER_ROOT"/{a,b,c}.out)" ""
mend_disk main
tap_is "a member that is cancelled then still gets its receipt" "$(statuses a b c)" "ok ok ok"

# message TYPE BODY: one message of the wire protocol. The body is for printf's %b, and under 250 bytes.
message() { printf '%s\0\0\0%b%b' "$1" "\\0$(printf %o $(($(printf %b "$2" | wc -c) + 4)))" "$2"; }
# send NAME RESULT_FORMAT END: line up an order on $socket, with these last bytes of Bind, and then of Sync.
send() {
  exec {socket}<>"/dev/tcp/127.0.0.1/$(cluster_port main)"
  {
    message '' "\\x00\\x03\\x00\\x00user\\x00postgres\\x00application_name\\x00$1\\x00\\x00"
    message P "\\x00$(bare_order "$1" 1)\\x00\\x00\\x00"
    message B "\\x00\\x00\\x00\\x00\\x00\\x00\\x00\\x01\\x00$2"
    message E '\x00\x00\x00\x00\x01'
    printf 'S%b' "$3"
  } >"$CLUSTER_ROOT/messages"
  cat "$CLUSTER_ROOT/messages" >&"$socket"
  session_waits_on "$1" main Lock
}
hold_wallet
send a '\x00' ''
line_up b "$(bare_order b 1)"
release_wallet
tap_is "a leader whose client stops in the middle of Sync holds nobody up" "$(statuses b): $(commits)" "ok: a+b"
exec {socket}>&-

hold_wallet
line_up a "$(bare_order a 1)"
send b '\x07' '\x00\x00\x00\x04X\x00\x00\x00\x04'
release_wallet
tap_is "a member that fails after it is served gets 08007, and no other error" \
  "$(tr '\0' '\n' <&"$socket" | grep -aE '^C[0-9A-Z]{5}$'), $(statuses a): $(commits)" "C08007, ok: a+b"
exec {socket}>&-

add_synchronous_standby standby main
hold_wallet
line_up first "SET synchronous_commit = local; $(bare_order first 1)"
for name in a b c; do line_up $name "$(bare_order $name 1)"; done
line_up last "SET synchronous_commit = local; $(bare_order last 1)"
cluster_stop standby
release_wallet
for name in a b c last; do session_waits_on $name main SyncRep; done
tap_is "a group waits for the standby, and so does a call that comes after it, but none before" \
  "$(statuses first): $(commits)" "ok: first a+b+c"
signal cancel c
tap_like "a cancel of that wait is an unknown outcome" "$(results c)" "^[^|]*08007[^|]*$"
cluster_start standby
tap_is "the others are told once the standby is back" "$(statuses a b last)" "ok ok ok"

tap_is "the books reconcile" "$(cluster_sql main "SELECT * FROM purse.reconcile()")" ""
tap_done
