-- This release on the wallets of owing.sql. A line that starts with --> is the answer to the statement above it.
CREATE TEMP VIEW shown AS
SELECT w.user_id, w.balance, w.held, (SELECT sum(g.remaining) FROM purse.grants g WHERE g.user_id = w.user_id) AS granted
FROM purse.wallets w ORDER BY 1;
SELECT id AS bea_hold FROM purse.requests WHERE idem_key = 'bea-hold' \gset
SELECT id AS cal_order FROM purse.requests WHERE idem_key = 'cal-order' \gset
SELECT * FROM purse.reconcile();

-- Free grants have repaid debt, before anything is booked. A hold on the overdraft is no debt.
TABLE shown;
--> abe|-40|0|0
--> ada|80|0|80
--> bea|40|50|30
--> ben|40|50|30
--> cal|-80|0|0

-- The capture spends the grant, and owes the rest. Its refund gives the grant its points back.
SELECT balance FROM capture_order('bea', :bea_hold, 'bea-capture');
--> -10
SELECT FROM refund_order('bea', :bea_hold, 'bea-refund');

-- Such debt has no owner, so what covers it does not come back.
SELECT balance FROM grant_credit('cal', 50, 'cal-promo');
--> -30
SELECT FROM refund_order('cal', :cal_order, 'cal-refund');

-- ben's hold lapses, and ada's grant expires.
SELECT FROM purse.advance_clock('10 days');
CREATE TEMP TABLE unbooked AS TABLE shown;
CALL purse.maintain();
TABLE shown;
--> abe|-40|0|0
--> ada|0|0|0
--> bea|40|0|30
--> ben|40|0|30
--> cal|50|0|0
TABLE unbooked EXCEPT TABLE shown;
SELECT user_id, kind, delta FROM purse.allocations WHERE user_id IN ('abe', 'ada') AND credit_id IS NOT NULL AND delta < 0 ORDER BY 1, 2;
--> abe|repayment|-60
--> ada|expiry|-80
--> ada|repayment|-20
SELECT * FROM purse.reconcile();
