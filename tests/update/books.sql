-- All that 0.1.0's roles can read, without the ids and times that differ from one database to the next.
SET ROLE shop;
SET TimeZone = UTC;
SELECT user_id, asset, balance, held, available, version, frozen, hot FROM purse.wallets ORDER BY 1, 2;
SELECT user_id, asset, version, kind, delta, balance, order_id IS NULL, counterparty, idem_key, details
FROM purse.journal ORDER BY 1, 2, 3;
SELECT idem_key, user_id, asset, amount, refunded, state, order_ref, body_hash, details FROM purse.orders ORDER BY 1;
SELECT user_id, asset, expires_at, remaining FROM purse.credits ORDER BY 1, 2, 3, 4;
SELECT idem_key, verb, user_id, asset, amount, status FROM purse.requests ORDER BY 1;
SELECT * FROM get_wallet('dee');
SELECT purse.balance_at('dee', now());

SET ROLE watcher;
SELECT 'reconcile', * FROM purse.reconcile();
SELECT asset, sum(credited), sum(spent), sum(refunded), sum(expired), sum(adjusted)
FROM purse.settlement(current_date - 1, current_date) GROUP BY 1 ORDER BY 1;
SELECT consumer, backlog FROM purse.consumers ORDER BY 1;
SELECT name FROM purse.leases ORDER BY 1;
RESET ROLE;

-- Citus reads the tables behind a view as the caller.
SELECT CASE WHEN to_regclass('pg_dist_node') IS NULL THEN 'analyst' ELSE 'postgres' END AS reader \gset
SET ROLE :reader;
SELECT user_id, available FROM rich ORDER BY 1;
RESET ROLE;
