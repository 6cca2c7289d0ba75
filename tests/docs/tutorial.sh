#!/usr/bin/env bash
# The tutorial's SQL, pasted into one psql session, prints the output that the page shows.
set -uo pipefail
# shellcheck source=scripts/lib/cluster.sh
source "$(dirname "$0")/../../scripts/lib/cluster.sh"
# shellcheck source=tests/lib/tap.sh
source "$PURSE_ROOT/tests/lib/tap.sh"
# shellcheck source=tests/lib/docs.sh
source "$PURSE_ROOT/tests/lib/docs.sh"

blocks() { code_blocks "$PURSE_ROOT/docs/tutorial.md" "$1"; }
# The page leaves out psql's row counts, and the spaces at the ends of lines.
trimmed() { sed -E 's/ +$//; /^(\([0-9]+ rows?\))?$/d'; }

cluster_create main || exit
printed=$(blocks sql | cluster_psql main -P format=aligned -P tuples_only=off -f - 2>&1 | trimmed)
tap_like "the tutorial runs to its end" "$printed" 'problems'
tap_is "it prints what the page shows" "$(diff <(blocks text | trimmed) - <<<"$printed")" ""
tap_done
