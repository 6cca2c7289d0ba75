#!/usr/bin/env bash
# purse-import gives the same books for every ordinary form of a file, and refuses an ambiguous one whole.
# Slow: runs in make test-full.
set -uo pipefail
# shellcheck source=scripts/lib/cluster.sh
source "$(dirname "$0")/../../scripts/lib/cluster.sh"
# shellcheck source=tests/lib/tap.sh
source "$PURSE_ROOT/tests/lib/tap.sh"
need_packages miller

cluster_create main && cluster_sql main "CREATE ROLE shop LOGIN; SELECT purse.grant_access('shop', 'app')" >/dev/null || exit
cluster_use main
cd "$CLUSTER_ROOT" || exit

import() { PGUSER=shop "$PURSE_ROOT/scripts/purse-import" "$@" 2>&1 || echo "exit $?"; }
# import_text TEXT [OPTION...]: backslash escapes count.
import_text() { printf '%b' "$1" >balances.csv && import "${@:2}" balances.csv; }
wallets() { cluster_sql main "SELECT string_agg(user_id || '=' || balance, '|' ORDER BY user_id) FROM purse.wallets"; }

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
added columns|no,user_id,note,balance\n1,42,"two\nlines",10000\n2,007,,0\n3,"Smith; Zoë, Jo","a ""b""",250\n
trailing separators|user_id,balance,\n42,10000,\n007,0\n"Smith; Zoë, Jo",250,,\n
trailing separators below the header|user_id,balance,note\n42,10000,a,\n007,0,,\n"Smith; Zoë, Jo",250,b,\n
semicolons|\xef\xbb\xbf"user_id";"balance"\n42;10000\n007;0\n"Smith; Zoë, Jo";250\n
tabs|balance\tuser_id\n10000\t42\n0\t007\n250\tSmith; Zoë, Jo\n
mixed line ends|user_id,balance\r42,10000\r\n007,0\n"Smith; Zoë, Jo",250\r
FILES
tap_is "a named encoding, standard input and a connection string" \
  "$(printf '%b' "$clean" | iconv -f UTF-8 -t UTF-16 | PGDATABASE=absent import --encoding=UTF-16 -d dbname=postgres -)" \
  "$replayed"

while IFS='|' read -r fault file message; do
  tap_like "$fault is refused, with its cause" "$(import_text "$file")" "$message.*exit 1$"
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
one that spills into an empty column|user_id,balance,note\n7,5,\n8,1,000,\n|row 3 .*more cells than the header
a negative balance|user_id,balance\n7,-5\n|row 2 .*plain digits
a missing balance|user_id,balance\n7\n|row 2 .*balance is missing
a missing user|user_id,balance\n,5\n|row 2 .*user_id must have
a rounded id|user_id,balance\n1.23457E+15,5\n|row 2 .*has rounded
a totals row|user_id,balance\n7,5\nTotal,5\n|row 3 .*a total
another asset|user_id,asset,balance\n7,points,5\n8,gems,5\n|row 3 .*only the asset points
a user listed twice|user_id,balance\n7,5\n7,5\n|row 3 .*listed twice, first in row 2
a changed balance|user_id,balance\n7,5\n42,0\n|row 3 .*already imported with 10000
FILES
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
[[ $EDITION == extension ]] || users=5000
zeros=$((users / 1000))
rest="$zeros with a zero balance; total $((zeros * 499500))"
seq "$users" | awk 'BEGIN { print "user_id,balance" } { printf "u%d,%d\n", $1, $1 % 1000 }' >many.csv
tap_is "$users balances are imported" "$(import many.csv)" "$((users - zeros)) credited, 0 already credited, $rest"
tap_is "a second run credits nobody" "$(import many.csv)" "0 credited, $((users - zeros)) already credited, $rest"
tap_is "every user has a wallet with that balance" \
  "$(cluster_sql main "SELECT count(*) FROM purse.wallets JOIN generate_series(1, $users) n ON user_id = 'u' || n
                       WHERE balance = n % 1000")" "$users"
tap_is "the books reconcile" "$(cluster_sql main "SELECT * FROM purse.reconcile()")" ""
tap_done
