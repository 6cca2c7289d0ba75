# shellcheck shell=bash
# Block 1 is the import script, which reads balances.csv.

# import_csv TEXT: imports a file of this text, in which backslash escapes count.
import_csv() {
  printf '%b' "$1" >balances.csv
  block 1 | tr '\n' '|'
}
wallets() {
  sql "SELECT string_agg(user_id || '=' || balance, '|' ORDER BY user_id) FROM purse.wallets"
}

imported='42=10000|Smith, Jo=250|ann@example.com=0'
tap_is "the file on the page is imported" "$(import_csv "$(cat 1.csv)")$(wallets)" "1|2 0 10250|$imported"
tap_is "a spreadsheet's byte-order mark, CRLF, quotes and empty rows give the same users and balances" \
  "$(import_csv '\xef\xbb\xbf"User_ID","Balance"\r\n"42","10000"\r\n,\r\n" ann@example.com",0\r\n"Smith, Jo", 250\r\n')" \
  "1|0 2 10250|"

while IFS='|' read -r fault file message; do
  tap_like "$fault is refused, with its cause" "$(import_csv "$file")" "$message"
done <<'FILES'
an empty file||first line must be user_id,balance
a missing header|7,100\n8,200\n|first line must be user_id,balance, but is "7,100"
a swapped header|balance,user_id\n100,7\n|first line must be user_id,balance
a fraction|user_id,balance\n7,1\n8,12.50\n|line 3 \("8", "12.50"\): the balance must be plain digits
a thousands separator|user_id,balance\n7,"1,000"\n|line 2 .*plain digits
a negative balance|user_id,balance\n7,-5\n|line 2 .*plain digits
a missing balance|user_id,balance\n7,\n|line 2 .*plain digits
a missing user|user_id,balance\n,5\n|line 2 .*user_id must have
a rounded id|user_id,balance\n1.23457E+15,5\n|line 2 .*has rounded
a totals row|user_id,balance\n7,5\nTotal,5\n|line 3 .*a total
a user listed twice|user_id,balance\n7,5\n7,5\n|line 3 .*listed twice
a changed balance|user_id,balance\n7,5\n42,0\n|line 3 .*already imported with 10000
a file with semicolons|user_id;balance\n7;5\n|missing data for column "balance".*user_id;balance
a third column|user_id,balance,name\n7,5,Jo\n|extra data after last expected column
a file in Latin-1|user_id,balance\nRen\xe9e,5\n|invalid byte sequence for encoding "UTF8"
FILES
tap_is "none of those files changed a wallet" "$(wallets)" "$imported"

# User n has n % 1000 points: 100 users have none, and the total is 100 * (0 + 1 + ... + 999).
seq 100000 | awk 'BEGIN { printf "\357\273\277user_id,balance\r\n" } { printf "\"u%d\",%d\r\n", $1, $1 % 1000 }' \
  >balances.csv
tap_is "100,000 balances are imported" "$(block 1)" $'100\n99900 0 49950000'
tap_is "a second run credits nobody" "$(block 1)" $'100\n0 99900 49950000'
tap_is "every user has a wallet with that balance" \
  "$(sql "SELECT count(*) FROM purse.wallets JOIN generate_series(1, 100000) n ON user_id = 'u' || n
          WHERE balance = n % 1000")" 100000
