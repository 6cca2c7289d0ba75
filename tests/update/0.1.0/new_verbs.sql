-- The newer verbs on rows that 0.1.0 wrote. A line that starts with --> is the answer to the statement above it.
SET ROLE boss;
SET TimeZone = UTC;
SELECT id AS plain FROM purse.requests WHERE idem_key = 'hal-plain' \gset
SELECT id AS used FROM purse.requests WHERE idem_key = 'hal-used' \gset
SELECT id AS live FROM purse.requests WHERE idem_key = 'hal-live' \gset
SELECT id AS expired FROM purse.requests WHERE idem_key = 'hal-expired' \gset
SELECT id AS paid FROM purse.requests WHERE idem_key = 'hal-order' \gset
SELECT id AS held FROM purse.requests WHERE idem_key = 'hal-hold' \gset
SELECT id AS lapsed FROM purse.requests WHERE idem_key = 'ida-lapsed' \gset
SELECT id AS gift FROM purse.journal WHERE user_id = 'kit' AND kind = 'transfer_in' \gset
\set receipt 'SELECT status, amount, balance, available FROM'
\set credits 'SELECT extract(year FROM expires_at) AS year, sum(remaining) FROM purse.credits'

-- 0.1.0 stored no credit_id, so its keys replay with any. A new key is checked.
SELECT status, replayed FROM purse.adjust_wallet('ann', -10, 'adjust-credit', 'a mistake');
--> ok|t
SELECT status, replayed FROM purse.adjust_wallet('bob', -3, 'adjust-no-credit', 'a mistake', credit_id => 1);
--> ok|t
SELECT status FROM purse.adjust_wallet('hal', -3, 'new-no-credit', 'a mistake', credit_id => 999999);
--> unknown_credit
SELECT status FROM grant_credit('hal', 100, 'hal-plain');
--> key_conflict

-- The transfer brought kit 10 and 20 under one id.
SELECT status FROM revoke_credit('kit', :gift, 1, 'new-revoke-gift');
--> unknown_credit
:receipt purse.adjust_wallet('kit', -15, 'new-adjust-gift', 'a mistake', credit_id => :gift);
--> ok|-15|20|20
:credits WHERE user_id = 'kit' GROUP BY 1 ORDER BY 1;
--> 2101|15

-- hal has 100 plain, 130 free and 40 held of the live credit, and 70 of the last.
SET ROLE shop;
:receipt revoke_credit('hal', :live, 30, 'new-revoke-live');
--> ok|30|310|270
:receipt revoke_credit('hal', :used, 50, 'new-revoke-used');
--> ok|0|310|270
:receipt revoke_credit('hal', :used, 20, 'new-claw-used', claw_back => true);
--> ok|20|290|250
:receipt revoke_credit('hal', :expired, 25, 'new-claw-expired', claw_back => true);
--> ok|0|290|250
SELECT status FROM revoke_credit('hal', :paid, 1, 'new-revoke-order');
--> unknown_credit

-- Old credits have priority 50, and are older than any grant.
:receipt grant_credit('hal', 500, 'new-last', priority => 90, expires_at => '2099-01-01 00:00+00');
--> ok|500|790|750
:receipt grant_credit('hal', 8, 'new-same-terms', expires_at => '2101-01-01 00:00+00');
--> ok|8|798|758
:receipt grant_credit('hal', 15, 'new-first', category => 'promo', priority => 10);
--> ok|15|813|773
:receipt place_order('hal', 120, 'new-order', 'h');
--> ok|120|693|653
SELECT remaining, id = :live FROM purse.credits WHERE user_id = 'hal' ORDER BY expires_at;
--> 500|f
--> 3|f
--> 70|f

:receipt finish_order('hal', :held, 50, 'new-finish');
--> ok|50|643|643
:credits WHERE user_id = 'hal' GROUP BY 1 ORDER BY 1;
--> 2099|500
--> 2102|63

-- Of the 50 that return to the used credit, 20 undo the claw-back.
SELECT status FROM refund_payment('hal', :paid, '{kit}'::text[], '{1}', 'new-not-a-payment');
--> wrong_order_state
:receipt refund_order('hal', :paid, 'new-refund');
--> ok|80|723|723
:credits WHERE user_id = 'hal' GROUP BY 1 ORDER BY 1;
--> 2099|500
--> 2100|30
--> 2101|30
--> 2102|63

-- 170 of the live credit are not revoked yet: 30 are free, 100 come from plain points, and credits repay the other 40.
:receipt revoke_credit('hal', :live, 1000, 'new-claw-live', claw_back => true);
--> ok|170|553|553
:receipt revoke_credit('hal', :plain, 10, 'new-revoke-plain');
--> ok|0|553|553
:receipt pay_order('hal', '{kit}'::text[], '{60}', 'new-pay', 'h');
--> ok|60|493|493
:credits WHERE user_id = 'hal' GROUP BY 1 ORDER BY 1;
--> 2099|493

-- ida has 70. Her hold has lapsed, so all of it is drawn afresh, and the order takes its ref back.
:receipt finish_order('ida', :lapsed, 100, 'new-finish-lapsed');
--> ok|100|-30|-30
SELECT status FROM place_order('ida', 0, 'new-free', 'h', order_ref => 'I-1');
--> duplicate_order

SELECT count(*) FROM (SELECT id, user_id, delta FROM purse.journal) j
LEFT JOIN (SELECT entry_id AS id, user_id, sum(delta) AS parts FROM purse.allocations GROUP BY 1, 2) a USING (id, user_id)
WHERE delta <> coalesce(parts, 0);
--> 0
SET ROLE watcher;
SELECT * FROM purse.reconcile();
RESET ROLE;
