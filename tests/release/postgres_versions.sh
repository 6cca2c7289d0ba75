#!/usr/bin/env bash
# The extension builds without warnings and passes the tests of `make test` on PostgreSQL 18, or on the versions in
# PURSE_VERSIONS. Those also get the SQL edition's whole suite.
set -euo pipefail
cd "$(dirname "$0")/../.."
# shellcheck source=scripts/lib/conda.sh
source scripts/lib/conda.sh
# shellcheck source=tests/lib/tap.sh
source tests/lib/tap.sh

# The tests then install this same build, and need not compile another.
export VARIANT=lint EXTRA_CXXFLAGS=-Werror

for major in ${PURSE_VERSIONS:-18}; do
  status=0
  PG_CONFIG=$(pg_config_for "$major") || status=$?
  if ((status == 3)); then
    tap_skip "PostgreSQL $major" "set PG_CONFIG_$major, or put micromamba on PATH"
    continue
  fi
  ((status == 0)) || exit "$status"
  export PG_CONFIG

  tap_like "PostgreSQL $major is what it says" "$("$PG_CONFIG" --version)" "^PostgreSQL ${major}[^0-9]"
  tap_ok "it builds without warnings on $major" env -u MAKEFLAGS make -j"${JOBS:-$(nproc)}"
  for suite in '' ${PURSE_VERSIONS:+edition}; do
    if output=$(tests/run ${suite:+"$suite"} 2>&1); then
      tap_pass "the ${suite:-default} tests pass on $major: ${output##*$'\n'}"
    else
      tap_fail "the ${suite:-default} tests pass on $major" "$output"
    fi
  done
done
tap_done
