# shellcheck shell=bash
# Blocks: 1 makes the table, 2 prints the problems.

# match ROWS: matches a statement with these rows.
match() {
  sql "TRUNCATE statement; INSERT INTO statement VALUES $1"
  as_reader block 2 rate=100 since=2101-06-01Z until=2101-07-01Z
}

sql "SELECT purse.start_sandbox(), purse.advance_clock('2101-05-31 23:00Z' - purse.now());
     SELECT credit_wallet('ann', 500, 'topup:pay_100'), purse.advance_clock('2 hours');
     SELECT credit_wallet('ann', 1250, 'topup:pay_101'), grant_credit('bob', 120000, 'topup:pay_102', category => 'paid');
     SELECT credit_wallet('ann', 5, 'welcome'), place_order('ann', 300, 'topup:pay_103', 'h')" >/dev/null
tap_is "the table is made" "$(block 1)$(sql "GRANT SELECT ON statement TO finance")" ""

tap_is "a right statement matches" "$(match "('pay_101', 12.5), ('pay_102', 1200.00)")" ""
tap_is "so does one with a payment that was credited just before its span" \
  "$(match "('pay_100', 5), ('pay_101', 12.50), ('pay_102', 1200)")" ""
tap_is "each kind of mismatch is named" "$(match "('pay_100', 5), ('pay_100', 5), ('pay_101', 12.05), ('pay_103', 3)")" \
  "pay_100 5 ann 500 listed or credited twice
pay_100 5 ann 500 listed or credited twice
pay_101 12.05 ann 1250 the amounts differ
pay_102  bob 120000 not on the statement
pay_103 3   not credited"
