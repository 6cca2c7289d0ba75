-- 0.2.0's verbs on what past.sql and history.sql left.
SET ROLE shop;
SELECT id AS pat_live FROM purse.requests WHERE idem_key = 'pat-live' \gset
SELECT id AS gil_order FROM purse.requests WHERE idem_key = 'gil-order' \gset
SELECT id AS gil_hold FROM purse.requests WHERE idem_key = 'gil-hold' \gset
SELECT id AS gil_void FROM purse.requests WHERE idem_key = 'gil-hold-to-void' \gset
SELECT id AS gil_pending FROM purse.requests WHERE idem_key = 'gil-pending' \gset
SELECT id AS lee_order FROM purse.requests WHERE idem_key = 'lee-order' \gset
SELECT id AS ned_order FROM purse.requests WHERE idem_key = 'ned-order' \gset
SELECT id AS ned_reward FROM purse.requests WHERE idem_key = 'ned-reward' \gset
SELECT id AS oli_payment FROM purse.requests WHERE idem_key = 'oli-payment' \gset

SELECT * FROM place_order('pat', 40, 'pat-order', 'h', order_ref => 'P-1');
SELECT * FROM place_order('pat', 1, 'ref-of-pruned', 'h', order_ref => 'P-1');
SELECT * FROM revoke_credit('pat', :pat_live, 20, 'later-revoke-kept');

SELECT * FROM void_order('gil', :gil_void, 'later-void-grant');
SELECT * FROM finish_order('gil', :gil_hold, 85, 'later-finish');
SELECT * FROM refund_order('gil', :gil_order, 'later-refund-grants', 35);
SELECT * FROM revoke_credit('gil', :gil_pending, 20, 'later-revoke-pending');
SELECT * FROM place_order('gil', 150, 'later-by-priority', 'h');
SELECT * FROM place_order('joy', 30, 'later-from-gift', 'h');

SELECT * FROM place_order('lee', 21, 'later-past-overdraft', 'h');
SELECT * FROM refund_order('lee', :lee_order, 'later-refund-debt', 35);
SELECT * FROM grant_credit('max', 100, 'later-repays', category => 'plan');

SELECT * FROM refund_order('ned', :ned_order, 'later-undo-claw', 50);
SELECT * FROM revoke_credit('ned', :ned_reward, 100, 'later-claw-again', claw_back => true);

SELECT * FROM refund_payment('oli', :oli_payment, '{seller}'::text[], '{56}', 'later-past-part');
SELECT * FROM refund_payment('oli', :oli_payment, '{seller,fees}'::text[], '{55,5}', 'later-return');
RESET ROLE;
