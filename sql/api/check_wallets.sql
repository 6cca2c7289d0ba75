-- The checks of purse.reconcile on each wallet's row.

CREATE OR REPLACE FUNCTION purse.check_journal(who text, what text)
RETURNS TABLE (user_id text, asset text, problem text, expected numeric, actual numeric)
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  known_kinds constant text[] := ARRAY(SELECT k.kind FROM purse.entry_kind k);
BEGIN
  -- If each entry's balance is the sum of the deltas so far, then of n entries the one with version v has its delta
  -- in n + 1 - v balances. That checks the running balances without putting the entries in order.
  RETURN QUERY
  WITH summed AS NOT MATERIALIZED (
    SELECT a.user_id, a.asset, max(a.balance) AS balance, max(a.version) AS version, sum(a.total) AS total,
           sum(a.entries) AS entries, max(a.last_version) AS last_version, sum(a.weight) AS weight,
           sum(a.unknown_kinds) AS unknown_kinds
    FROM (SELECT w.user_id, w.asset, w.balance, w.version, 0::numeric AS total, 0::bigint AS entries,
                 0::bigint AS last_version, 0::numeric AS weight, 0::bigint AS unknown_kinds
          FROM purse.wallet w WHERE (who IS NULL OR (w.user_id, w.asset) = (who, what))
          UNION ALL
          SELECT p.user_id, p.asset, NULL::bigint, NULL::bigint, p.delta, p.entries, p.last_version, p.weight, 0::bigint
          FROM purse.pruned_total p WHERE (who IS NULL OR (p.user_id, p.asset) = (who, what))
          UNION ALL
          SELECT e.user_id, e.asset, NULL::bigint, NULL::bigint, sum(e.delta), count(*), max(e.version),
                 sum(e.balance) + sum(e.delta::numeric * e.version), count(*) FILTER (WHERE e.kind <> ALL (known_kinds))
          FROM purse.entry e WHERE e.kind IS NOT NULL AND (who IS NULL OR (e.user_id, e.asset) = (who, what))
          GROUP BY e.user_id, e.asset) a
    GROUP BY a.user_id, a.asset),
  wrong AS MATERIALIZED (
    SELECT * FROM summed s
    WHERE s.balance IS DISTINCT FROM s.total OR s.version <> s.entries OR s.last_version <> s.entries
       OR s.weight <> (s.entries + 1) * s.total OR s.unknown_kinds > 0)
  SELECT x.user_id, x.asset, c.problem, c.expected, c.actual
  FROM wrong x CROSS JOIN LATERAL (VALUES
    ('balance', x.total, x.balance::numeric),
    ('version', x.last_version, x.version),
    ('version_gap', x.last_version, x.entries),
    ('running_balance', 0, CASE WHEN x.last_version = x.entries THEN x.weight - (x.entries + 1) * x.total ELSE 0 END),
    ('unknown_kind', 0, coalesce(x.unknown_kinds, 0))
  ) AS c (problem, expected, actual)
  WHERE c.expected IS DISTINCT FROM c.actual;
END $$;
COMMENT ON FUNCTION purse.check_journal(text, text) IS 'Internal: each wallet''s balance and version against its entries.';

CREATE OR REPLACE FUNCTION purse.check_holds(who text, what text)
RETURNS TABLE (user_id text, asset text, problem text, expected numeric, actual numeric)
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  RETURN QUERY
  WITH wrong AS MATERIALIZED (
    SELECT coalesce(w.user_id, h.user_id) AS user_id, coalesce(w.asset, h.asset) AS asset, w.held,
           coalesce(h.total, 0) AS total, h.first_expiry, w.next_hold_expiry,
           coalesce(w.purse_undrawn, 0) AS undrawn, coalesce(h.undrawn, 0) AS total_undrawn
    FROM (SELECT * FROM purse.wallet w WHERE (who IS NULL OR (w.user_id, w.asset) = (who, what))) w
    FULL JOIN (
      SELECT o.user_id, o.asset, sum(o.amount) AS total, min(o.expires_at) AS first_expiry, sum(o.purse_undrawn) AS undrawn
      FROM purse.order_state o WHERE o.state = 'held' AND (who IS NULL OR (o.user_id, o.asset) = (who, what))
      GROUP BY o.user_id, o.asset
    ) h ON h.user_id = w.user_id AND h.asset = w.asset
    WHERE w.held IS DISTINCT FROM coalesce(h.total, 0) OR h.first_expiry < coalesce(w.next_hold_expiry, 'infinity')
       OR coalesce(w.purse_undrawn, 0) <> coalesce(h.undrawn, 0))
  SELECT x.user_id, x.asset, 'held', x.total, x.held::numeric FROM wrong x WHERE x.held IS DISTINCT FROM x.total
  UNION ALL
  SELECT x.user_id, x.asset, 'undrawn', x.total_undrawn, x.undrawn FROM wrong x WHERE x.undrawn <> x.total_undrawn
  UNION ALL
  SELECT x.user_id, x.asset, 'next_hold_expiry', extract(epoch FROM x.first_expiry),
         extract(epoch FROM x.next_hold_expiry)
  FROM wrong x WHERE x.first_expiry < coalesce(x.next_hold_expiry, 'infinity');
END $$;
COMMENT ON FUNCTION purse.check_holds(text, text) IS 'Internal: what each wallet has on hold against its open holds.';

CREATE OR REPLACE FUNCTION purse.check_credits(who text, what text)
RETURNS TABLE (user_id text, asset text, problem text, expected numeric, actual numeric)
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  RETURN QUERY
  WITH wrong AS MATERIALIZED (
    SELECT coalesce(w.user_id, c.user_id) AS user_id, coalesce(w.asset, c.asset) AS asset, w.expiring,
           coalesce(w.credit_remaining, 0) + coalesce(c.total, 0) AS total, c.first_expiry,
           least(w.credit_expires_at, w.purse_next_expiry) AS next_expiry
    FROM (SELECT * FROM purse.wallet w WHERE (who IS NULL OR (w.user_id, w.asset) = (who, what))) w
    FULL JOIN (
      SELECT l.user_id, l.asset, sum(l.remaining) AS total, min(l.expires_at) AS first_expiry
      FROM purse.later_credit l WHERE (who IS NULL OR (l.user_id, l.asset) = (who, what)) GROUP BY l.user_id, l.asset
    ) c ON c.user_id = w.user_id AND c.asset = w.asset
    WHERE w.expiring IS DISTINCT FROM coalesce(w.credit_remaining, 0) + coalesce(c.total, 0)
       OR c.first_expiry < least(w.credit_expires_at, w.purse_next_expiry, 'infinity'))
  SELECT x.user_id, x.asset, 'expiring', x.total, x.expiring::numeric
  FROM wrong x WHERE x.expiring IS DISTINCT FROM x.total
  UNION ALL
  SELECT x.user_id, x.asset, 'next_expiry', extract(epoch FROM x.first_expiry), extract(epoch FROM x.next_expiry)
  FROM wrong x WHERE x.first_expiry < coalesce(x.next_expiry, 'infinity');

  RETURN QUERY
  SELECT w.user_id, w.asset, 'spending_order', 0::numeric, count(*)::numeric
  FROM purse.wallet w JOIN purse.later_credit l ON l.user_id = w.user_id AND l.asset = w.asset
  WHERE (who IS NULL OR (w.user_id, w.asset) = (who, what))
    AND (w.credit_id IS NULL
         OR (l.purse_priority, l.expires_at, l.purse_serial, l.id)
            <= (coalesce(w.purse_credit_priority, 50), w.credit_expires_at, coalesce(w.purse_credit_serial, 0), w.credit_id))
  GROUP BY w.user_id, w.asset;
END $$;
COMMENT ON FUNCTION purse.check_credits(text, text) IS 'Internal: each wallet''s summary of its free grants against the grants.';

CREATE OR REPLACE FUNCTION purse.check_pending(who text, what text)
RETURNS TABLE (user_id text, asset text, problem text, expected numeric, actual numeric)
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  RETURN QUERY
  WITH wrong AS MATERIALIZED (
    SELECT coalesce(w.user_id, p.user_id) AS user_id, coalesce(w.asset, p.asset) AS asset,
           coalesce(w.purse_pending, 0) AS pending, coalesce(p.total, 0) AS total, p.first_start, w.purse_next_start
    FROM (SELECT * FROM purse.wallet w WHERE (who IS NULL OR (w.user_id, w.asset) = (who, what))) w
    FULL JOIN (
      SELECT r.user_id, r.asset, sum(r.pending) AS total, min(r.starts_at) AS first_start
      FROM purse.credit_record r WHERE r.pending > 0 AND (who IS NULL OR (r.user_id, r.asset) = (who, what))
      GROUP BY r.user_id, r.asset
    ) p ON p.user_id = w.user_id AND p.asset = w.asset
    WHERE coalesce(w.purse_pending, 0) <> coalesce(p.total, 0)
       OR p.first_start < coalesce(w.purse_next_start, 'infinity'))
  SELECT x.user_id, x.asset, 'pending', x.total, x.pending::numeric FROM wrong x WHERE x.pending <> x.total
  UNION ALL
  SELECT x.user_id, x.asset, 'next_start', extract(epoch FROM x.first_start), extract(epoch FROM x.purse_next_start)
  FROM wrong x WHERE x.first_start < coalesce(x.purse_next_start, 'infinity');
END $$;
COMMENT ON FUNCTION purse.check_pending(text, text) IS 'Internal: each wallet''s pending points against its grants.';
