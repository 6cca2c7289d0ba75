#!/usr/bin/env bash
# purse-import gives the same books for every ordinary form of a file, and refuses an ambiguous one whole.
# Slow: runs in make test-full.
set -uo pipefail
# shellcheck source=scripts/lib/cluster.sh
source "$(dirname "$0")/../../scripts/lib/cluster.sh"
# shellcheck source=tests/lib/tap.sh
source "$PURSE_ROOT/tests/lib/tap.sh"
# shellcheck source=tests/lib/import.sh
source "$PURSE_ROOT/tests/lib/import.sh"

cluster_create main && import_into main || exit

clean='user_id,balance\n42,10000\n007,0\n"Smith; Zoë, Jo",250\n'
imported='007=0|42=10000|Smith; Zoë, Jo=250'
replayed='0 credited, 2 already credited, 1 with a zero balance; total 10250'

cluster_sql main "SELECT credit_wallet('42'::text, 10000, 'import:42')" >/dev/null
tap_is "a balance that 0.1.0's recipe credited replays, and the others are imported" "$(import_text "$clean") $(wallets)" \
  "1 credited, 1 already credited, 1 with a zero balance; total 10250 $imported"

while IFS='|' read -r form file; do
  tap_is "$form: the same users and balances" "$(import_text "$file")" "$replayed"
done <<'FILES'
a second run|user_id,balance\n42,10000\n007,0\n"Smith; Zoë, Jo",250
a byte-order mark, CRLF, quotes and spaces|\xef\xbb\xbf"User_ID","Balance"\r\n"42","10000"\r\n,\r\n" 007",0\r\n"Smith; Zoë, Jo", 250\r\n
blank lines and a title|\nBalances\n\nuser_id,balance\n\n42,10000\n \n007,0\n"Smith; Zoë, Jo",250\n\n
swapped columns|balance,user_id\n10000,42\n0,007\n250,"Smith; Zoë, Jo"\n
empty columns|user_id,note,asset,balance,expires_at\n42,,points,10000,\n007, ,,0,never\n"Smith; Zoë, Jo",,,250,\n
trailing separators|user_id,balance,\n42,10000,\n007,0\n"Smith; Zoë, Jo",250,,\n
trailing separators below the header|user_id,balance,note\n42,10000,,\n007,0,,\n"Smith; Zoë, Jo",250,,\n
semicolons|\xef\xbb\xbf"user_id";"balance"\n42;10000\n007;0\n"Smith; Zoë, Jo";250\n
tabs|balance\tuser_id\n10000\t42\n0\t007\n250\tSmith; Zoë, Jo\n
mixed line ends|user_id,balance\r42,10000\r\n007,0\n"Smith; Zoë, Jo",250\r
FILES
tap_is "ignored columns" "$(import_text 'no,user_id,Note,balance,id\n1,42,"two\nlines",10000,a\n2,007,,0,b
3,"Smith; Zoë, Jo","a ""b""",250,c\n' --ignore no --ignore=note --ignore id)" "$replayed"
tap_is "columns of other names" "$(import_text 'Kunden Nr.;balance;Saldo (EUR, netto)\n42;1;100\n007;1;0\n"Smith; Zoë, Jo";1;2,5\n' \
  --column 'user_id=kunden nr.' --column='balance=Saldo (EUR, netto)' --ignore balance --scale 2)" "$replayed"
tap_is "a named encoding, standard input and a connection string" \
  "$(printf '%b' "$clean" | iconv -f UTF-8 -t UTF-16 | PGDATABASE=absent import --encoding=UTF-16 -d dbname=postgres -)" \
  "$replayed"

while IFS='|' read -r fault file message options; do
  read -ra options <<<"$options"
  tap_like "$fault is refused, with its cause" "$(import_text "$file" "${options[@]}")" "$message.*exit 1$"
done <<'FILES'
an empty file||the file is empty
a missing header|7,100\n8,200\n|header must name the column user_id once, but row 1 is \["7","100"\]
a balance above the header|7,100\nuser_id,balance\n8,200\n|header must name the column user_id
a column named twice|user_id,balance,Balance\n7,1,2\n|header must name the column balance once
a repeated header|user_id,balance\n7,1\nuser_id,balance\n|row 3 .*header is repeated
a NUL byte|user_id,balance\n7\0,1\n8,2\n|line 2 .* NUL byte
a file in Latin-1|user_id,balance\nRen\xe9e,5\n|not in the encoding UTF-8
an unclosed quote|user_id,balance\n7,1\n"8,2\n9,3\n|line 3.*not valid CSV
a pair of stray quotes|user_id,balance\n"7,1\n8",2\n|row 2 .*line break
a control character|user_id,balance\n\x1b[32m7,1\n|row 2 .*control character
an exponent|user_id,balance\n7,1.23E+06\n|row 2 .*has an exponent
a fraction|user_id,balance\n7,1\n\n8,12.50\n|row 4 \["8","12.50"\]: the balance has a decimal or thousands mark
a decimal comma|user_id;balance\n7;12,50\n|row 2 .*has a decimal or thousands mark
an unquoted thousands mark|user_id,balance\n7,1,000\n|row 2 .*more cells than the header
one that spills into an unnamed column|user_id,balance,\n7,1,000\n|row 2 .*more cells than the header
one that spills into an empty column|user_id,balance,note\n7,5,\n8,1,000,\n|row 3 .*more cells than the header|--ignore note
a missing balance|user_id,balance\n7\n|row 2 .*balance is missing
a missing user|user_id,balance\n,5\n|row 2 .*user_id must have
a rounded id|user_id,balance\n1.23457E+15,5\n|row 2 .*has rounded
a totals row|user_id,balance\n7,5\nTotal,5\n|row 3 .*a total
a column that is not read|user_id,balance,Status,note,currency\n7,5,,,\n8,5,void,,EUR\n|would not read: "Status", "currency".*--ignore
a named column that is missing|user_id,balance\n7,5\n|must name the column currency once|--column asset=currency
a column that another replaces|user_id,balance,points\n7,5,6\n|would not read: "balance"|--column balance=points
an asset in two cases|user_id,balance,asset\n7,5,EUR\n8,5,eur.\n|row 3 .*looks like "EUR" in row 2
an asset in two Unicode forms|user_id,balance,asset\n7,5,caf\xc3\xa9\n8,5,cafe\xcc\x81\n|row 3 .*looks like
an unknown zone|user_id,balance\n7,5\n|unknown time zone "UTC\+2"|--time-zone UTC+2
a priority out of range|user_id,balance,priority\n7,5,101\n|row 2 .*from 0 to 100
a start after the expiry|user_id,balance,starts_at,expires_at\n7,5,2999-01-02,2999-01-01\n|row 2 .*must be before
a debt with a date|user_id,balance,expires_at\n7,-5,2001-01-01\n|row 2 .*debt neither starts nor expires
a rounded row id|user_id,balance,id\n7,5,6.03571E+15\n|row 2 .*has rounded this id
an id listed twice|user_id,balance,id,category\n7,5,a,x\n7,6,a,y\n|row 3 .*listed twice, first in row 2
terms listed twice|user_id,balance,expires_at\n7,5,2999-01-01\n7,6,2999-01-02 00:00\n|row 3 .*listed twice, first in row 2
a user listed twice|user_id,balance\n7,5\n7,5\n|row 3 .*listed twice, first in row 2
a changed balance|user_id,balance\n7,5\n42,0\n|row 3 .*already imported with 10000
FILES
tap_like "a wrong option is refused" "$(import --scale two balances.csv)" '--scale takes a number.*exit 2$'
tap_like "a missing file is refused" "$(import absent.csv)" 'cannot read the file absent.csv.*exit 1$'
cluster_sql main "SELECT place_order(42, 99999, 'import:9', 'hash')" >/dev/null
tap_like "a decline midway fails the import" "$(import_text 'user_id,balance\n6,0\n7,5\n9,99999\n')" 'ERROR.*key.*exit 1$'
tap_is "none of those files changed a wallet" "$(wallets)" "$imported"

import_text "user_id,balance\n0x1F,1\n1e3,2\n{},3\n\\\\.,4\n\\\\N,5\no'neil:x,6\n#1,7\n" >/dev/null
tap_is "ids stay text" \
  "$(cluster_sql main "SELECT string_agg(user_id, ' ' ORDER BY balance) FROM purse.wallets WHERE balance BETWEEN 1 AND 7")" \
  "0x1F 1e3 {} \\. \\N o'neil:x #1"

# User n has n % 1000 points, so each thousand users have one zero and 0 + 1 + ... + 999 points.
users=100000
[[ $EDITION == extension ]] || users=10000
zeros=$((users / 1000))
rest="$zeros with a zero balance; total $((zeros * 499500))"
seq "$users" | awk 'BEGIN { print "user_id,balance" } { printf "u%d,%d\n", $1, $1 % 1000 }' >many.csv
said=$(import many.csv)
tap_is "$users balances are imported" "$(tail -n 1 <<<"$said")" "$((users - zeros)) credited, 0 already credited, $rest"
tap_like "and the import shows its progress" "$said" "checking $users rows.* 10000 of $users new rows done"
tap_is "a second run credits nobody" "$(import many.csv | tail -n 1)" "0 credited, $((users - zeros)) already credited, $rest"
tap_is "every user has a wallet with that balance" \
  "$(cluster_sql main "SELECT count(*) FROM purse.wallets JOIN generate_series(1, $users) n ON user_id = 'u' || n
                       WHERE balance = n % 1000")" "$users"
tap_is "the books reconcile" "$(cluster_sql main "SELECT * FROM purse.reconcile()")" ""
tap_done
