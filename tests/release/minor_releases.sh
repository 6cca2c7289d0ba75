#!/usr/bin/env bash
# A library built on one minor release works on another, with and without a synchronous standby. The standby's status
# changed its meaning between the first two releases below; the third is the oldest that is supported.
set -euo pipefail
# shellcheck source=tests/lib/groups.sh
source "$(dirname "$0")/../lib/groups.sh"
# shellcheck source=scripts/lib/conda.sh
source "$PURSE_ROOT/scripts/lib/conda.sh"

read -r newest earlier oldest <<<"${PURSE_MINORS:-15 15.8 15.1}"
declare -A pg_configs
for release in "$newest" "$earlier" "$oldest"; do
  pg_configs[$release]=$(pg_config_for "$release") || {
    (($? == 3)) || exit 1
    tap_skip "PostgreSQL $release" "set PG_CONFIG_${release/./_}, or put micromamba on PATH"
    tap_done
  }
done

version_of() { "${pg_configs[$1]}" --version | cut -d ' ' -f 2; }

# start_across BUILT_ON RUNS_ON: start "main" on the one release, with the files that were built on the other.
start_across() {
  local builder=${pg_configs[$1]} built=$CLUSTER_ROOT/built-$1 bin
  install_extension "$PURSE_ROOT" "$builder" "$built"
  bin=$(copy_postgres "${pg_configs[$2]}" "$CLUSTER_ROOT/server-$2")
  cp -p "$built$("$builder" --pkglibdir)"/pg_purse.* "$("$bin/pg_config" --pkglibdir)"
  cp -p "$built$("$builder" --sharedir)"/extension/* "$("$bin/pg_config" --sharedir)/extension"
  cluster_initdb main "$bin"
  cluster_config main "max_prepared_transactions = 1" "purse.lock_wait = '5min'"
  cluster_start main
  cluster_install main
}

# cancelled SQL: cancel each of its waits for the standby, and set `outcome`.
cancelled() {
  session_start caller main "$1"
  wait_until 60 cancel_waits
  outcome=$(session_result caller)
}

# shellcheck disable=SC2317 # wait_until calls it
cancel_waits() {
  cluster_sql main "SELECT pg_cancel_backend(pid) FROM pg_stat_activity WHERE wait_event = 'SyncRep'" >/dev/null
  process_gone "${session_jobs[caller]}"
}

# check_across BUILT_ON RUNS_ON
check_across() {
  local where group=a+b
  where="built on $(version_of "$1"), on $(version_of "$2")"
  # 15.1 does not tell whether a call is all of its pipeline, so no groups form there.
  [[ $(version_of "$2") != 15.1 ]] || group="a b"
  start_across "$1" "$2"

  new_wallet
  tap_is "$where, an order is placed and replayed" \
    "$(cluster_psql main -c "$(bare_order a 10)" -c "SELECT replayed FROM purse.require_ok($(order a 10))" 2>&1)" $'ok|90\nt'
  tap_is "$where, a lease is taken and released" "$(lease_token main 2>&1)" 1
  hold_wallet
  line_up a "$(bare_order a 10)"
  line_up b "$(bare_order b 10)"
  release_wallet
  tap_is "$where, waiting orders commit as $group" "$(results a b): $(commits)" "ok|90 ok|80: $group"

  cluster_standby standby main
  cluster_config main "synchronous_standby_names = 'standby'"
  cluster_restart main
  cancelled "$(bare_order c 10)"
  tap_like "$where, an order that the standby lacks is not acknowledged" "$outcome" '^(WARNING:  01000.)?FATAL:  08007'
  cancelled "$(bare_order c 10)"
  tap_is "$where, nor is its replay" "$outcome" "ERROR:  57014"
  cluster_start standby
  session_start caller main "$(bare_order c 10) $(bare_order d 10)"
  tap_is "$where, with the standby up, it and the next are" "$(results caller)" "ok|70 ok|60"

  cluster_remove standby
  cluster_remove main
}

check_across "$newest" "$earlier"
check_across "$newest" "$oldest"
# No other test shares this build, so it is the quickest kind.
VARIANT='' EXTRA_CXXFLAGS='-O0 -g0' check_across "$earlier" "$newest"
tap_done
