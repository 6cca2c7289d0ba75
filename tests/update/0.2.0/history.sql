-- What only 0.2.0 writes. Played again, each call is a replay.
SET ROLE shop;

-- gil's grants are spent in another order than they expire in. One is used up, one is pending, and one has two holds.
SELECT * FROM credit_wallet('gil', 100, 'gil-plain');
SELECT * FROM grant_credit('gil', 300, 'gil-bought', category => 'bought', priority => 90, expires_at => '2099-01-01 00:00+00');
SELECT * FROM grant_credit('gil', 200, 'gil-plan', category => 'plan', priority => 20, expires_at => '2100-01-01 00:00+00');
SELECT * FROM grant_credit('gil', 40, 'gil-promo', category => 'promo', priority => 10);
SELECT * FROM grant_credit('gil', 60, 'gil-pending', category => 'reward', starts_at => '2098-01-01 00:00+00');
SELECT * FROM place_order('gil', 50, 'gil-order', 'h');
SELECT * FROM hold_order('gil', 70, 'gil-hold', 'h', '30 days');
SELECT * FROM hold_order('gil', 30, 'gil-hold-to-void', 'h', '30 days');
SELECT id AS gil_pending FROM purse.requests WHERE idem_key = 'gil-pending' \gset
SELECT * FROM revoke_credit('gil', :gil_pending, 15, 'gil-revoke');

-- A transfer brings joy two grants under one id.
SELECT * FROM grant_credit('ivy', 20, 'ivy-promo', category => 'promo', priority => 10, expires_at => '2101-01-01 00:00+00');
SELECT * FROM grant_credit('ivy', 50, 'ivy-plan', category => 'plan', priority => 20, expires_at => '2100-01-01 00:00+00');
SELECT * FROM credit_wallet('joy', 5, 'joy-plain');
SELECT * FROM transfer_funds('ivy', 'joy', 45, 'ivy-gift');

-- lee owes on an overdraft, and max for a bill above his hold, part of which a grant has repaid.
SELECT * FROM credit_wallet('lee', 10, 'lee-plain');
SET ROLE boss;
SELECT FROM purse.allow_overdraft('lee', 50);
SET ROLE shop;
SELECT * FROM place_order('lee', 40, 'lee-order', 'h');
SELECT * FROM credit_wallet('max', 20, 'max-plain');
SELECT * FROM hold_order('max', 20, 'max-hold', 'h', '30 days');
SELECT id AS max_hold FROM purse.requests WHERE idem_key = 'max-hold' \gset
SELECT * FROM finish_order('max', :max_hold, 55, 'max-finish');
SELECT * FROM grant_credit('max', 10, 'max-repays', category => 'promo');

-- ned's reward was spent, and then clawed back.
SELECT * FROM grant_credit('ned', 100, 'ned-reward', category => 'reward');
SELECT * FROM place_order('ned', 80, 'ned-order', 'h');
SELECT id AS ned_reward FROM purse.requests WHERE idem_key = 'ned-reward' \gset
SELECT * FROM revoke_credit('ned', :ned_reward, 100, 'ned-claw', claw_back => true);
SELECT * FROM revoke_credit('ned', 999999, 1, 'no-such-credit');

-- oli paid two payees, partly from a grant, and one has returned some.
SELECT * FROM credit_wallet('oli', 100, 'oli-plain');
SELECT * FROM grant_credit('oli', 30, 'oli-promo', category => 'promo', expires_at => '2100-01-01 00:00+00');
SELECT FROM purse.open_wallet('seller');
SELECT FROM purse.open_wallet('fees');
SELECT * FROM pay_order('oli', '{seller,fees}'::text[], '{80,20}', 'oli-payment', 'h', order_ref => 'O-1');
SELECT id AS oli_payment FROM purse.requests WHERE idem_key = 'oli-payment' \gset
SELECT * FROM refund_payment('oli', :oli_payment, '{seller}'::text[], '{25}', 'oli-refund');
RESET ROLE;
