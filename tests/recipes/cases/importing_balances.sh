# shellcheck shell=bash
# Block 1.sh imports balances.csv. tests/operations/import.sh covers the command itself.
need_packages miller

cp 1.csv balances.csv
tap_is "the file on the page is imported" "$(PATH=$PURSE_ROOT/scripts:$PATH bash 1.sh 2>&1)" "$(cat 1.text)"
tap_is "each user has that balance" \
  "$(sql "SELECT string_agg(user_id || '=' || balance, '|' ORDER BY user_id) FROM purse.wallets")" \
  '007=0|42=10000|Smith, Jo=250'
