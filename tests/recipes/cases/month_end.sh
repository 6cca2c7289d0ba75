# shellcheck shell=bash
# Blocks: 1 makes the table, the view and the procedure, 2 is the report, 3 the export.

# at TIME STATEMENTS: runs them at that time in London.
at() {
  quietly psql -Xq -v ON_ERROR_STOP=1 -c "SELECT purse.advance_clock(timestamptz '$1 Europe/London' - purse.now())" -c "${2:-}"
}
id_of() { echo "(SELECT id FROM purse.requests WHERE idem_key = '$1')"; }
close_months() { as_reader sql "CALL close_months('Europe/London')"; }
debits_and_credits() { as_reader block 3 "month=$1" | awk -F, 'NR > 1 { d[$1] += $4; c[$1] += $5 } END { print d["points"], c["points"] }'; }

sql "SELECT purse.start_sandbox(); CREATE SCHEMA finance AUTHORIZATION finance" >/dev/null
tap_is "a reader installs the job" "$(as_reader block 1)" ""

at '2101-05-20' "
  SELECT grant_credit('ann', 1000, 'pack', category => 'paid'), credit_wallet('ann', 7, 'stamps', 'stamps');
  SELECT grant_credit('ann', 300, 'promo', category => 'promo', priority => 10, expires_at => '2101-06-20Z');
  SELECT place_order('ann', 100, 'may', 'h'), credit_wallet('cy', 50, 'plain');
  SELECT purse.open_wallet(id) FROM unnest('{bob, shop, fees}'::text[]) AS id"
# In UTC this is still May.
at '2101-06-01 00:30' "
  SELECT refund_order('ann', $(id_of may), 'refund', 20), transfer_funds('ann', 'bob', 60, 'gift');
  SELECT pay_order('ann', '{shop, fees}'::text[], '{190, 10}', 'sale', 'h');
  SELECT refund_payment('ann', $(id_of sale), '{shop}'::text[], '{15}', 'return');
  SELECT place_order('ann', 200, 'june', 'h'), purse.adjust_wallet('shop', -5, 'typo', 'why');
  SELECT finish_order('cy', id, 130, 'cost') FROM hold_order('cy', 10, 'estimate', 'h');
  SELECT grant_credit('cy', 30, 'repays', category => 'paid'), revoke_credit('ann', $(id_of pack), 75, 'chargeback');
  SELECT grant_credit('dee', 9, 'unseen', category => 'promo', starts_at => '2101-06-10Z', expires_at => '2101-06-11Z')"
at '2101-07-01 00:30' "SELECT place_order('ann', 1, 'july', 'h')"

tap_like "a month does not close while an expiry is unbooked" "$(close_months)" "has purse.maintain run"
sql "SELECT place_order('bob', 0, 'books bob', 'h')" >/dev/null
tap_like "nor while a grant's start and expiry both are" "$(close_months)" "has purse.maintain run"
sql "CALL purse.maintain()"
tap_is "then both months close, and a second run adds nothing" "$(close_months)$(close_months)" ""

tap_is "May's figures" "$(as_reader block 2 month=2101-05-01 | xargs)" \
  "points paid 1000 points promo 200 100 points 50 stamps 7"
tap_is "June's have its refund, fee, debt, repayment and breakage" "$(as_reader block 2 month=2101-06-01 | xargs)" \
  "points paid 700 230 points promo 0 -20 69 points 120 110 stamps 7"
tap_is "June's export" "$(as_reader block 3 month=2101-06-01)" "asset,account,category,debit,credit
points,breakage,promo,0,69
points,corrections,paid,0,75
points,corrections,,0,5
points,issued,paid,30,0
points,issued,promo,9,0
points,liability,paid,300,0
points,liability,promo,200,0
points,liability,,0,70
points,revenue,paid,0,230
points,revenue,promo,20,0
points,revenue,,0,110"
tap_is "debits equal credits in each month" "$(debits_and_credits 2101-05-01), $(debits_and_credits 2101-06-01)" "1350 1350, 559 559"

# In August, in another asset: a sale of 10,000 with a fee of 1,000. One payout fails, and the next arrives.
at '2101-08-05' "
  SELECT credit_wallet('eve', 10000, 'bought', 'cents'), purse.open_wallet('jo', 'cents'), purse.open_wallet('fees:2', 'cents');
  SELECT pay_order('eve', '{jo, fees:2}'::text[], '{9000, 1000}', 'lamp', 'h', 'cents');
  SELECT refund_order('jo', id, 'failed') FROM place_order('jo', 9000, 'payout:1', 'h', 'cents', order_ref => 'payout:1');
  SELECT place_order('jo', 9000, 'payout:2', 'h', 'cents', order_ref => 'payout:2')"
at '2101-09-05' "SELECT place_order('fees:2', 1000, 'sweep', 'h', 'cents'), bill_usage('jo', 40, 'old debt', 'import', 'cents')"
at '2101-10-01 06:00' "CALL purse.maintain()"
tap_is "of a sale whose seller is paid out, only the fee is revenue, and nothing is owed" \
  "$(close_months)$(as_reader block 2 month=2101-08-01 | grep cents | xargs)" "cents 0 1000"
tap_is "the payout has its own account" "$(as_reader block 3 month=2101-08-01 | grep cents | xargs)" \
  "cents,issued,,10000,0 cents,liability,,0,0 cents,payouts,,0,9000 cents,revenue,,0,1000"
tap_is "emptying the wallet of fees is no revenue, nor is imported debt" \
  "$(as_reader block 2 month=2101-09-01 | grep cents | xargs)" "cents -40"
