-- 0.1.0's verbs on what history.sql left. Played again, each call is a replay.
SET ROLE shop;
SELECT id AS ann_order FROM purse.requests WHERE idem_key = 'ann-order' \gset
SELECT id AS ann_hold FROM purse.requests WHERE idem_key = 'ann-hold' \gset
SELECT id AS ann_void FROM purse.requests WHERE idem_key = 'ann-hold-to-void' \gset
SELECT id AS ann_last FROM purse.requests WHERE idem_key = 'ann-last' \gset
SELECT id AS bob_order FROM purse.requests WHERE idem_key = 'bob-order' \gset
SELECT id AS bob_captured FROM purse.requests WHERE idem_key = 'bob-captured' \gset
SELECT id AS dee_lapsed FROM purse.requests WHERE idem_key = 'dee-lapsed' \gset

SELECT * FROM place_order('ann', 1, 'ref-still-paid', 'h', order_ref => 'A-1');
SELECT * FROM place_order('ann', 1, 'ref-still-held', 'h', order_ref => 'A-2');
SELECT * FROM refund_order('ann', :ann_order, 'later-refund', 70);
SELECT * FROM capture_order('ann', :ann_hold, 'later-capture', 45);
SELECT * FROM void_order('ann', :ann_void, 'later-void');
SELECT * FROM credit_wallet('ann', 80, 'later-same-date', expires_at => '2101-01-01 00:00+00');
SELECT * FROM credit_wallet('ann', 9, 'later-soonest', expires_at => '2099-01-01 00:00+00');
SELECT * FROM place_order('ann', 40, 'later-order', 'h');
SELECT * FROM hold_order('ann', 90, 'later-hold', 'h', '30 days');

SELECT * FROM refund_order('bob', :bob_order, 'later-rest');
SELECT * FROM place_order('bob', 2, 'ref-free-again', 'h', order_ref => 'B-1');
SELECT * FROM refund_order('bob', :bob_captured, 'later-captured', 41);
SELECT * FROM transfer_funds('bob', 'fay', 80, 'later-gift');
SELECT * FROM place_orders('{fay,cy,eve}'::text[], '{5,6,7}', '{later-1,later-2,later-3}', '{h,h,h}');

SELECT * FROM capture_order('dee', :dee_lapsed, 'later-lapsed');
SELECT * FROM place_order('dee', 5, 'ref-of-lapsed', 'h', order_ref => 'D-1');
SELECT * FROM tip('cy', 'later-tip');

SET ROLE till;
SELECT * FROM place_order('cy', 1, 'later-till', 'h');
SET ROLE boss;
SELECT * FROM purse.adjust_wallet('ann', -25, 'later-adjust', 'a mistake', credit_id => :ann_last);
RESET ROLE;
