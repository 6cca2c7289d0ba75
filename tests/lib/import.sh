# shellcheck shell=bash
# Runs purse-import, and has the checks of its books that one server and Citus must both pass. Source tap.sh first.

need_packages miller

# import_into SERVER: from now on, import there as a role that has only the level 'app'.
import_into() {
  cluster_use "$1"
  cd "$CLUSTER_ROOT" && quietly psql -Xq -c "CREATE ROLE shop LOGIN" -c "SELECT purse.grant_access('shop', 'app')"
}

import() { PGUSER=shop "$PURSE_ROOT/scripts/purse-import" "$@" 2>&1 || echo "exit $?"; }

# import_text TEXT [OPTION...]: backslash escapes count.
import_text() { printf '%b' "$1" >balances.csv && import "${@:2}" balances.csv; }

ask() { psql -XAtq -F ' ' -c "$1" 2>&1; }

wallets() {
  ask "SELECT string_agg(user_id || '=' || balance || coalesce(' ' || nullif(asset, 'points'), ''), '|' ORDER BY user_id, asset)
       FROM purse.wallets"
}

grants() {
  ask "SELECT user_id, category, priority, remaining, state, expires_at FROM purse.grants ORDER BY user_id, category, expires_at"
}

empty_books() { quietly psql -Xq -c "SELECT purse.reset_books()"; }

# The checks below need a sandbox.

rows_in_any_order_give_the_same_books() {
  local header=user_id,balance,asset,expires_at,starts_at,category,priority,id rows order journal='' totals
  rows=$(printf '%s\n' ann,-130,,,,,,owed ann,100,,,,,, ann,100,,2999-12-31,,a,, ann,100,,2999-12-31,,b,, \
    ann,20,,,,promo,10, ann,70,,2001-01-01,,,, ann,500,,,2990-01-01,later,, ann,5,EUR,,,,,card-1 ann,5,EUR,,,,,card-2 \
    bob,-40,,,,,, cy,0,EUR,,,,, di,9,,2001-01-01,,,,)
  totals='EUR: 2 credited, 0 already credited, 1 with a zero balance; total 10
points: 5 credited, 0 already credited, 0 with a zero balance, 2 debited, 0 already debited; total 650; 2 expired and left out, worth 79'
  empty_books
  tap_is "a dry run prints the totals of each asset, and changes nothing" \
    "$(import_text "$header\n$rows" --dry-run)$(wallets)" "$totals"$'\nThis was a dry run. Nothing was imported.'
  for order in cat tac sort; do
    empty_books
    tap_is "rows by $order: the totals, and the balances" "$(import_text "$header\n$($order <<<"$rows")") $(wallets)" \
      "$totals ann=10 EUR|ann=190|bob=-40|cy=0 EUR"
    journal+=$(ask "SELECT user_id, version, idem_key, delta FROM purse.journal ORDER BY 1, asset, 2" | cksum)$'\n'
  done
  tap_is "each order gives the same journal" "$(printf %s "$journal" | uniq | wc -l)" 1
  tap_is "the debt drew on its wallet's points in spending order" "$(grants)" "ann a 50 0 active 3000-01-01 00:00:00+00
ann b 50 90 active 3000-01-01 00:00:00+00
ann later 50 500 pending 
ann promo 10 0 active "
  tap_is "a second run, in another order, books nothing" "$(import_text "$header\n$(tac <<<"$rows")") $(wallets)" \
    "EUR: 0 credited, 2 already credited, 1 with a zero balance; total 10
points: 0 credited, 5 already credited, 0 with a zero balance, 0 debited, 2 already debited; total 650; 2 expired and left out, worth 79 \
ann=10 EUR|ann=190|bob=-40|cy=0 EUR"
  tap_is "the keys are those that every later release must recognise" \
    "$(ask "SELECT idem_key FROM purse.requests WHERE amount IN (20, 40, 130) ORDER BY amount")" \
    "import-row:$(printf '["ann", "points", {"category": "promo", "priority": 10}]' | sha256sum | cut -c 1-32)
import:bob
import-row:$(printf '["ann", "points", "owed"]' | sha256sum | cut -c 1-32)"
  tap_is "the settlement has the debts as spent" "$(ask "
    SELECT sum(credited), sum(spent) FROM purse.settlement(current_date - 1, current_date + 1) WHERE asset = 'points'")" "320 170"
  tap_is "a credit repays an imported debt" "$(ask "SELECT balance FROM credit_wallet('bob', 100, 'top-up')")" 60
  tap_is "the books reconcile" "$(ask "SELECT * FROM purse.reconcile()")" ""
}

a_changed_row_is_never_credited_again() {
  local header='user_id,balance,expires_at,id,asset\n' first='ann,5,2999-01-01,,\nbob,7,2999-01-01,b1,\n' change rows message
  empty_books
  import_text "$header$first" >/dev/null
  while IFS='|' read -r change rows message; do
    tap_like "a row with $change is refused" "$(import_text "$header$rows\nnew,1,,,\n")" "row 2 .*$message.*exit 1$"
  done <<'FILES'
another amount|ann,6,2999-01-01,,|already imported with 5
the other sign|bob,-7,,b1,|already imported with
its id and another date|bob,7,2999-01-02,b1,|already imported with other terms
no id and another date|ann,5,2999-01-02,,|already imported with 5 points.*--add
no id and a date that has passed|ann,5,2001-01-02,,|already imported with 5 points.*--add
no date|ann,5,,,|already imported with 5 points.*--add
a new id|bob,7,2999-01-01,b01,|already imported with 7 points.*--add
another asset|bob,7,2999-01-01,b1,EUR|already imported with 7 points.*--add
FILES
  tap_like "so is the same file in another zone" "$(import_text "$header$first" --time-zone Asia/Tokyo)" 'already imported.*exit 1$'
  tap_is "none of them changed a wallet" "$(wallets)" 'ann=5|bob=7'
  import_text "$header${first}ann,10,2999-06-01,,\n" >/dev/null
  tap_is "a longer file adds its new rows" "$(wallets)" 'ann=15|bob=7'
  import_text "${header}bob,20,,b2,\n" --add >/dev/null
  tap_is "a second file is added with --add, once" "$(import_text "${header}bob,20,,b2,\n" --add) $(wallets)" \
    '0 credited, 1 already credited, 0 with a zero balance; total 20 ann=15|bob=27'
}

time_passes_between_two_runs() {
  local file
  file="user_id,balance,expires_at\nann,5,$(ask "SELECT current_date + 2")\n"
  empty_books
  import_text "$file" >/dev/null
  ask "SELECT purse.advance_clock('100 days')" >/dev/null
  tap_is "a row that has expired since its import counts as imported" "$(import_text "$file") $(wallets)" \
    '0 credited, 1 already credited, 0 with a zero balance; total 5 ann=0'

  empty_books
  ask "SELECT credit_wallet('ann', 5, 'import:ann'), credit_wallet('cy', 1, 'top-up')" >/dev/null
  import_text 'user_id,balance,id\nbob,7,b1\n' >/dev/null
  tap_like "an id that has moved to another user is refused" "$(import_text 'user_id,balance,id\nbo,7,b1\n')" \
    'row 2 .*already imported for the user "bob".*exit 1$'
  tap_like "but not in another asset, or once it has expired" \
    "$(import_text 'user_id,balance,id,asset,expires_at\nbo,7,b1,EUR,\nbo,7,b1,,2001-01-01\n' --dry-run)" 'EUR: 1 .*1 expired'
  file='user_id,balance,expires_at\ndee,4,2999-01-01\n'
  import_text "$file" >/dev/null
  ask "SELECT place_order('dee', 4, 'lunch', 'h'), purse.advance_clock('100 days')" >/dev/null
  ask "CALL purse.prune(purse.now() - interval '90 days')"
  tap_like "a pruned row is refused" "$(import_text 'user_id,balance,id\nbob,7,b1\n')" 'row 2 .*pruned.*exit 1$'
  tap_like "so is one that 0.2.0 imported without its id" "$(import_text 'user_id,balance,id\nann,5,a1\n')" 'row 2 .*pruned.*exit 1$'
  tap_like "so is one whose key has changed" "$(import_text "$file" --time-zone Asia/Tokyo)" 'row 2 .*pruned.*exit 1$'
  tap_like "so is one under another id" "$(import_text 'user_id,balance,id\nbob,7,b2\n')" 'row 2 .*pruned.*exit 1$'
  tap_like "a pruned key is refused even with --add" "$(import_text 'user_id,balance,id\nbob,7,b1\n' --add)" 'row 2 .*pruned.*exit 1$'
  import_text 'user_id,balance,id\ncy,2,c1\n' --add >/dev/null
  tap_is "with --add, a pruned wallet takes a new row, and no order" "$(wallets) $(ask "SELECT count(*) FROM purse.orders")" \
    'ann=5|bob=7|cy=3|dee=0 0'

  ask "SELECT grant_credit('eve', 1, 'gift', expires_at => purse.now() + '1 day'), purse.advance_clock('2 days')" >/dev/null
  tap_like "an expiry that is not yet booked is not taken for a prune" "$(import_text 'user_id,balance\neve,2\n')" '^1 credited'
}

# 0.2.0 read only user_id and balance, and made these calls.
an_import_of_0_2_0_is_recognised() {
  local header='user_id,balance,expires_at,id\n' rows='ann,5,2999-01-01,a1\nbob,7,2001-01-01,b1\ncy,9,,c1\n' run
  empty_books
  ask "SELECT credit_wallet(u, n, 'import:' || u) FROM (VALUES ('ann', 5), ('bob', 7), ('cy', 9)) AS v (u, n)" >/dev/null
  tap_like "the file that 0.2.0 imported credits nobody, and says what it cannot mend" "$(import_text "$header$rows") $(wallets)" \
    '^0 credited, 3 already credited, 0 with a zero balance; total 21.Of those already credited, 2 .* ann=5\|bob=7\|cy=9$'
  tap_like "its rows in another asset are refused" "$(import_text 'user_id,balance,currency\nann,5,EUR\n' --column asset=currency)" \
    'already imported with 5 points.*exit 1$'
  tap_like "so is a changed amount" "$(import_text "${header}ann,6,2999-01-01,a1\n")" 'already imported with 5 points.*exit 1$'
  for run in "ann,5,2999-06-01,a2\n$rows" "${rows}ann,5,2999-06-01,a2\n"; do import_text "$header$run" >/dev/null; done
  tap_is "a further row of the same amount is credited once" "$(wallets) $(grants)" \
    'ann=10|bob=7|cy=9 ann  50 5 active 2999-06-02 00:00:00+00'
}

check_imported_books() {
  rows_in_any_order_give_the_same_books
  a_changed_row_is_never_credited_again
  time_passes_between_two_runs
  an_import_of_0_2_0_is_recognised
}
