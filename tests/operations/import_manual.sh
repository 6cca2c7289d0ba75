#!/usr/bin/env bash
# Runs what docs/import.md prints, with purse-import joined into one file as make install does.
set -uo pipefail
# shellcheck source=scripts/lib/cluster.sh
source "$(dirname "$0")/../../scripts/lib/cluster.sh"
# shellcheck source=tests/lib/tap.sh
source "$PURSE_ROOT/tests/lib/tap.sh"
# shellcheck source=tests/lib/docs.sh
source "$PURSE_ROOT/tests/lib/docs.sh"
# shellcheck source=tests/lib/import.sh
source "$PURSE_ROOT/tests/lib/import.sh"

block() { code_blocks "$PURSE_ROOT/docs/import.md" "$@"; }

cluster_create main && import_into main && mkdir bin || exit
"$PURSE_ROOT/scripts/join-import" | install /dev/stdin bin/purse-import
block csv 1 >balances.csv
block csv 2 >cards.csv
for number in 1 2; do
  tap_is "example $number prints what the page says" \
    "$(PGUSER=shop PATH=$PWD/bin:$PATH bash -c "$(block sh "$number")" 2>&1)" "$(block text "$number")"
done
tap_is "each user has that balance" "$(wallets)" '007=0|42=10000|Smith, Jo=250|ann=126250 EUR|bob=-300 EUR|cy=2000 USD'
tap_is "the page's query finds the debts" "$(ask "$(block sql 1)")" 'EUR 300'
tap_done
