#!/usr/bin/env bash
# Every link in the docs leads to a file and a heading that exist, as does every mention of a page in the source.
set -uo pipefail
cd "$(dirname "$0")/../.." || exit
# shellcheck source=tests/lib/tap.sh
source tests/lib/tap.sh

prose() { awk '/^ *```/ { code = !code; next } !code' "$1"; }
# As GitHub makes them from the headings.
anchors() { prose "$1" | sed -nE '/^#+ /{ s/^#+ //; s/[^[:alnum:] _-]//g; s/ /-/g; s/.*/\L&/p }'; }

# broken FOLDER PAGE: prints each link on standard input that leads nowhere. A bare anchor is one of PAGE.
broken() {
  local file anchor
  while IFS='#' read -r file anchor; do
    file=$1/${file:-$2}
    [[ -e $file ]] && { [[ -z $anchor ]] || grep -qxF -- "$anchor" <(anchors "$file"); } || echo "$file#$anchor"
  done
}

tap_is "the check finds a missing page and a missing heading" \
  "$(printf '%s\n' gone.md '#gone' '#wallet' | broken docs concepts.md)" $'docs/gone.md#\ndocs/concepts.md#gone'
for page in *.md docs/*.md docs/*/*.md; do
  tap_is "the links of $page" \
    "$(prose "$page" | grep -oP '\]\(\K(?!https?:)[^)]+' | sort -u | broken "$(dirname "$page")" "$(basename "$page")")" ""
done
tap_is "the pages that the source names" \
  "$(grep -rohIP '\bdocs/[\w/-]+\.md(#[\w-]+)?' --exclude=links.sh Makefile bench client extension monitoring scripts sql tests |
    sort -u | broken . README.md)" ""
tap_done
