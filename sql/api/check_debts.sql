-- The checks of purse.reconcile on debt.

CREATE OR REPLACE FUNCTION purse.check_debt(who text, what text)
RETURNS TABLE (user_id text, asset text, problem text, expected numeric, actual numeric)
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  -- Free plain points are never below 0, and a wallet that owes has nothing free. Neither need hold as 0.2.0 left it.
  RETURN QUERY
  WITH summed AS NOT MATERIALIZED (
    SELECT coalesce(w.user_id, d.user_id) AS user_id, coalesce(w.asset, d.asset) AS asset, w.expiring,
           greatest(w.held::numeric - w.balance, 0) AS lacking, coalesce(w.purse_shortfall, 0) AS shortfall,
           w.purse_debt AS debt, coalesce(d.owed, w.purse_debt * 0) AS owed,
           coalesce(w.purse_last_claw_back, 0) AS last_claw_back, d.last_claw_back AS newest_claw_back,
           CASE WHEN coalesce(w.purse_debt, w.purse_undrawn) IS NOT NULL THEN
             w.balance::numeric - w.expiring - w.held + coalesce(w.purse_undrawn, 0) + coalesce(w.purse_debt, 0) END AS plain
    FROM (SELECT * FROM purse.wallet w WHERE (who IS NULL OR (w.user_id, w.asset) = (who, what))) w
    FULL JOIN (
      SELECT b.user_id, b.asset, sum(b.owed) AS owed,
             max(b.version) FILTER (WHERE b.owner = 'claw_back' AND b.owner_id = 0) AS last_claw_back
      FROM purse.debt b WHERE (who IS NULL OR (b.user_id, b.asset) = (who, what)) GROUP BY b.user_id, b.asset
    ) d ON d.user_id = w.user_id AND d.asset = w.asset),
  wrong AS MATERIALIZED (
    SELECT * FROM summed s
    WHERE s.lacking <> s.shortfall OR s.owed IS DISTINCT FROM s.debt OR s.plain < 0 OR s.debt > 0 AND s.plain + s.expiring > 0
       OR s.newest_claw_back > s.last_claw_back)
  SELECT x.user_id, x.asset, c.problem, c.expected, c.actual
  FROM wrong x CROSS JOIN LATERAL (VALUES
    ('shortfall', x.lacking, x.shortfall::numeric, x.lacking <> x.shortfall),
    ('debt', x.owed, x.debt, x.owed IS DISTINCT FROM x.debt),
    ('plain_points', 0, x.plain, x.plain < 0),
    ('free_beside_debt', 0, x.plain + x.expiring, x.debt > 0 AND x.plain + x.expiring > 0),
    ('last_claw_back', x.newest_claw_back, x.last_claw_back, x.newest_claw_back > x.last_claw_back)
  ) AS c (problem, expected, actual, found)
  WHERE c.found;

  -- 0.2.0's verbs repaid debt from free grants too, so it left a wallet with both only if time wrote the last entry.
  RETURN QUERY
  SELECT w.user_id, w.asset, 'credits_exceed_balance', w.balance - coalesce(h.total, 0), w.expiring::numeric
  FROM purse.wallet w
  LEFT JOIN (
    SELECT o.user_id, o.asset, sum(part.amount) AS total
    FROM purse.order_state o CROSS JOIN unnest(o.credit_amounts) AS part (amount)
    WHERE o.state = 'held' AND (who IS NULL OR (o.user_id, o.asset) = (who, what)) GROUP BY o.user_id, o.asset
  ) h ON h.user_id = w.user_id AND h.asset = w.asset
  JOIN purse.entry last ON last.user_id = w.user_id AND last.asset = w.asset AND last.version = w.version
  WHERE coalesce(w.purse_debt, w.purse_undrawn) IS NULL AND w.expiring > greatest(w.balance - coalesce(h.total, 0), 0)
    AND (last.idem_key IS NOT NULL OR last.counterparty IS NOT NULL) AND (who IS NULL OR (w.user_id, w.asset) = (who, what));
END $$;
COMMENT ON FUNCTION purse.check_debt(text, text) IS 'Internal: each wallet''s debt against its debts, its balance and its free grants.';

CREATE OR REPLACE FUNCTION purse.total_of(amounts bigint[]) RETURNS numeric
LANGUAGE sql IMMUTABLE PARALLEL SAFE RETURN (SELECT coalesce(sum(n), 0) FROM unnest(amounts) AS n);
COMMENT ON FUNCTION purse.total_of IS 'Internal: the sum of an array, and 0 for NULL.';

CREATE OR REPLACE FUNCTION purse.check_debt_owners(who text, what text)
RETURNS TABLE (user_id text, asset text, problem text, expected numeric, actual numeric)
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  orders constant bigint[] := purse.order_ids(who, what);
BEGIN
  -- A refund takes from an order's debt first, so while there is any, the order still has all that it drew before.
  RETURN QUERY
  SELECT x.user_id, x.asset, format('debt_exceeds_order: order %s', x.owner_id), x.most, x.size
  FROM (
    SELECT d.user_id, d.asset, d.owner_id, d.owed + purse.total_of(d.credit_amounts) AS size,
           coalesce(o.amount - o.refunded - purse.total_of(o.credit_amounts), -e.delta - purse.total_of(e.credit_amounts), 0) AS most
    FROM purse.debt d
    LEFT JOIN purse.entry e ON e.user_id = d.user_id AND e.id = d.owner_id AND e.order_id = e.id
                           AND (who IS NULL OR (e.user_id, e.asset) = (who, what))
    LEFT JOIN purse.order_state o ON o.user_id = d.user_id AND o.id = d.owner_id AND o.state = 'paid'
                                 AND (who IS NULL OR o.id = ANY (orders))
    WHERE d.owner = 'order' AND (who IS NULL OR (d.user_id, d.asset) = (who, what))) x
  WHERE x.size > x.most;

  -- What 0.2.0 clawed back has no debt.
  RETURN QUERY
  SELECT d.user_id, d.asset, format('debt_exceeds_claw_back: credit %s', d.owner_id), coalesce(max(r.clawed), 0)::numeric,
         sum(d.owed + purse.total_of(d.credit_amounts))
  FROM purse.debt d
  LEFT JOIN purse.credit_record r ON r.user_id = d.user_id AND r.id = d.owner_id AND r.serial = d.owner_serial
  WHERE d.owner = 'claw_back' AND d.owner_id <> 0 AND (who IS NULL OR (d.user_id, d.asset) = (who, what))
  GROUP BY d.user_id, d.asset, d.owner_id, d.owner_serial
  HAVING sum(d.owed + purse.total_of(d.credit_amounts)) > coalesce(max(r.clawed), 0);

  RETURN QUERY
  SELECT d.user_id, d.asset, format('debt_exceeds_claw_back: entry %s', e.id), coalesce(e.receipt_amount, 0)::numeric,
         d.owed + purse.total_of(d.credit_amounts)
  FROM purse.debt d
  LEFT JOIN purse.entry e ON e.user_id = d.user_id AND e.asset = d.asset AND e.version = d.version AND e.purse_claw_back
  WHERE d.owner = 'claw_back' AND d.owner_id = 0 AND d.owed + purse.total_of(d.credit_amounts) > coalesce(e.receipt_amount, 0)
    AND (who IS NULL OR (d.user_id, d.asset) = (who, what));

  -- What covered a debt can go back to its grant.
  RETURN QUERY
  SELECT d.user_id, d.asset, format('covered_by: credit %s', part.id), coalesce(max(r.amount), 0)::numeric, sum(part.amount)
  FROM purse.debt d CROSS JOIN unnest(d.credit_ids, d.purse_serials, d.credit_amounts) AS part (id, serial, amount)
  LEFT JOIN purse.credit_record r ON r.user_id = d.user_id AND r.id = part.id AND r.serial = part.serial
  WHERE part.serial > 0 AND (who IS NULL OR (d.user_id, d.asset) = (who, what))
  GROUP BY d.user_id, d.asset, part.id, part.serial HAVING sum(part.amount) > coalesce(max(r.amount), 0);

  RETURN QUERY
  SELECT o.user_id, o.asset, format('undrawn_exceeds_hold: order %s', o.id), o.amount - purse.total_of(o.credit_amounts),
         o.purse_undrawn::numeric
  FROM purse.order_state o
  WHERE o.purse_undrawn IS NOT NULL AND o.purse_undrawn NOT BETWEEN 1 AND o.amount - purse.total_of(o.credit_amounts)
    AND (who IS NULL OR o.user_id = who AND o.id = ANY (orders));
END $$;
COMMENT ON FUNCTION purse.check_debt_owners(text, text) IS 'Internal: each debt against its order or claw-back, and the grants that covered it.';
