-- What 0.2.0 wrote 200 days ago, and then pruned. A sandbox whose clock is set back stands in for that time.
SELECT FROM purse.start_sandbox();
UPDATE purse.sandbox SET ahead = '-4800 hours';

-- Of pat's history, only the grant that still has points is kept.
SELECT FROM credit_wallet('pat', 100, 'pat-plain');
SELECT FROM grant_credit('pat', 30, 'pat-used');
SELECT FROM place_order('pat', 40, 'pat-order', 'h', order_ref => 'P-1');
SELECT FROM place_order('pat', 999, 'pat-too-much', 'h');
SELECT FROM grant_credit('pat', 50, 'pat-live', category => 'gift', priority => 10);

-- Since then one of quin's grants has started, one has expired, and a hold on that one has lapsed. None is booked.
SELECT FROM purse.advance_clock('3600 hours');
SELECT FROM grant_credit('quin', 70, 'quin-started', category => 'reward', starts_at => purse.now() + '20 days');
SELECT FROM grant_credit('quin', 25, 'quin-expired', category => 'promo', expires_at => purse.now() + '10 days');
SELECT FROM hold_order('quin', 10, 'quin-lapsed', 'h', '30 days');

UPDATE purse.sandbox SET ahead = '0';
CALL purse.prune(now() - interval '100 days');
DELETE FROM purse.sandbox;
