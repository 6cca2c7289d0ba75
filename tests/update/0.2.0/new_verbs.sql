-- Calls on rows that 0.2.0 wrote, and later.sql leaves alone. A line that starts with --> is the answer to the
-- statement above it.
SET ROLE shop;
SELECT id AS lapsed FROM purse.requests WHERE idem_key = 'quin-lapsed' \gset
\set receipt 'SELECT status, amount, balance, available FROM'

-- The prune has left only the hashes of pat's keys.
SELECT string_agg(idem_key, ' ') FROM purse.requests WHERE idem_key LIKE 'pat-%';
--> pat-live
SELECT status FROM credit_wallet('pat', 100, 'pat-plain');
--> key_conflict

-- quin's promotion has expired, with what the hold had of it. So the reward, which has started, pays the bill.
:receipt finish_order('quin', :lapsed, 12, 'new-finish-lapsed');
--> ok|12|58|58
SELECT category, remaining, state FROM purse.grants WHERE user_id = 'quin' ORDER BY 1;
--> promo|0|expired
--> reward|58|active

SET ROLE watcher;
SELECT * FROM purse.reconcile();
RESET ROLE;
