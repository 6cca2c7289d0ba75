#!/usr/bin/env bash
# Turning hot is logged once, on one line whatever the user's id holds, and each database has its own figures.
set -uo pipefail
# shellcheck source=tests/lib/contract.sh
source "$(dirname "$0")/../lib/contract.sh"

cluster_create main "log_line_prefix = 'prefix '" || exit
log=$(cluster_log main)

# calls USER_SQL QUIET CONTENDED [DATABASE]: a stale version counts as contended, and needs no second session.
calls() {
  sql "SELECT FROM purse.open_wallet($1);
       SELECT FROM generate_series(1, $2) n, credit_wallet($1, n, gen_random_uuid()::text);
       SELECT FROM generate_series(1, $3) n, place_order($1, n, 'stale', 'h', expected_version => 999999)" "${4:-}"
}
hot_lines() { grep -c "^prefix LOG: .*hot.*\"$1\"" "$log"; }

calls "'ann'" 0 10
tap_is "a few contended calls log nothing" "$(hot_lines ann)" 0
calls "'ann'" 0 20
calls "'ann'" 0 20
tap_is "turning hot is logged once, across sessions" "$(hot_lines ann)" 1
tap_is "the line is not sent to the caller" "$(calls "'bob'" 0 30)" ""

calls "'ann'" 3000 0
tap_is "the wallet cools" "$(sql "SELECT hot FROM get_wallet('ann')")" f
calls "'ann'" 0 400
tap_is "turning hot again is logged again" "$(hot_lines ann)" 2

before=$(wc -l <"$log")
calls "E'eve\\nprefix PANIC:  forged\\r\\x1b[2J %s%n \"'" 0 30
tail -n +$((before + 1)) "$log" | grep -v '^prefix HINT:  See purse.contention.$' >"$CLUSTER_ROOT/added"
tap_is "an id with line breaks, escapes and formats stays on its one line" \
  "$(grep -c 'hot.*eve.*forged.*%s%n' "$CLUSTER_ROOT/added") $(wc -l <"$CLUSTER_ROOT/added")" "1 1"
tap_is "and puts no control character in the log" "$(grep -c '[[:cntrl:]]' "$CLUSTER_ROOT/added")" 0

sql "CREATE DATABASE other"
sql "CREATE EXTENSION pg_purse" other
tap_is "another database sees none of these figures" \
  "$(sql "SELECT (SELECT count(*) FROM purse.contention), (SELECT count(*) FROM purse.stats WHERE calls > 0)" other)" "0 0"
calls "'ann'" 1 0 other
tap_is "its wallet of the same name is not hot" "$(sql "SELECT hot FROM get_wallet('ann')" other)" f
sql "SELECT purse.reset_stats()" other >/dev/null
tap_is "and its reset_stats leaves the first database alone" "$(sql "SELECT hot FROM get_wallet('ann')")" t

cluster_config main "purse.hot_threshold = 0.5"
cluster_reload main
wait_until 120 cluster_true main "SELECT current_setting('purse.hot_threshold') = '0.5'"
calls "'cy'" 60 40
tap_is "a reload changes the threshold" "$(sql "SELECT hot FROM get_wallet('cy')")" f
tap_done
