-- What only 0.2.0's roles can read.
SET ROLE shop;
SELECT user_id, asset, category, priority, amount, remaining, state, CASE WHEN expires_at > '2090-01-01' THEN expires_at END
FROM purse.grants ORDER BY 1, 2, 3, 4, 5, 6, 7, 8;
SELECT user_id, asset, kind, category, credit_id IS NULL, sum(delta) FROM purse.allocations
GROUP BY 1, 2, 3, 4, 5 ORDER BY 1, 2, 3, 4, 5;
SELECT * FROM purse.overdrafts ORDER BY 1, 2;
SELECT purse.balance_at('pat', now() - interval '99 days'), purse.balance_at('quin', now() - interval '35 days');
RESET ROLE;
