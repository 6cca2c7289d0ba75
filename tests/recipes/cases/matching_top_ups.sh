# shellcheck shell=bash
# Block 1 reads statement.csv and prints the problems.

# match TEXT: matches a statement of this text, in which backslash escapes count.
match() {
  printf '%b' "$1" >statement.csv
  as_reader block 1 rate=100 since=2101-06-01Z until=2101-07-01Z
}

sql "SELECT purse.start_sandbox(), purse.advance_clock('2101-05-31 23:00Z' - purse.now());
     SELECT credit_wallet('ann', 500, 'topup:pay_100'), purse.advance_clock('2 hours');
     SELECT credit_wallet('ann', 1250, 'topup:pay_101'), grant_credit('bob', 120000, 'topup:pay_102', category => 'paid');
     SELECT credit_wallet('ann', 5, 'welcome'), place_order('ann', 300, 'topup:pay_103', 'h')" >/dev/null

tap_is "the statement on the page matches" "$(match "$(cat 1.csv)")" ""
tap_is "so does one with a spreadsheet's byte-order mark, CRLF, quotes and empty rows" \
  "$(match '\xef\xbb\xbf"Payment","Amount"\r\n"pay_101","12.5"\r\n,\r\n pay_102 ,1200\r\n')" ""
tap_is "and one without a header, which has a payment that was credited just before its span" \
  "$(match 'pay_100,5.00\npay_101,12.50\npay_102,1200.00\n')" ""
tap_is "each kind of mismatch is named, with its line" \
  "$(match 'payment,amount\npay_101,12.05\npay_103,3.00\npay_101,12.50\n')" \
  "2 pay_101 12.05 ann 1250 the amounts differ
3 pay_103 3.00   not credited
4 pay_101 12.50 ann 1250 listed or credited twice
 pay_102  bob 120000 not on the statement"
for amount in '1,200.00' '1.200' '1200,00' '-1200.00' '1200 EUR' ''; do
  tap_is "the amount '$amount' is not guessed at" "$(match "pay_101,12.50\npay_102,\"$amount\"\n")" \
    "2 pay_102 $amount bob 120000 write the amount as 1234.50"
done
tap_like "a file with semicolons is refused" "$(match 'payment;amount\n')" 'missing data for column "amount"'
