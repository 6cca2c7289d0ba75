-- The checks of purse.reconcile on allowances and limits.

CREATE OR REPLACE FUNCTION purse.check_allowances(who text, what text)
RETURNS TABLE (user_id text, asset text, problem text, expected numeric, actual numeric)
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  RETURN QUERY
  SELECT coalesce(w.user_id, a.user_id), coalesce(w.asset, a.asset), 'next_period', extract(epoch FROM a.renews_at),
         extract(epoch FROM w.purse_next_period)
  FROM (SELECT * FROM purse.wallet w WHERE (who IS NULL OR (w.user_id, w.asset) = (who, what))) w
  FULL JOIN (SELECT l.user_id, l.asset, min(l.renews_at) AS renews_at FROM purse.allowance l
             WHERE (who IS NULL OR (l.user_id, l.asset) = (who, what)) GROUP BY l.user_id, l.asset) a
    ON a.user_id = w.user_id AND a.asset = w.asset
  WHERE w.purse_next_period IS DISTINCT FROM a.renews_at;

  -- Half a day's grace, as a zone's rules can change between one period and the next.
  RETURN QUERY
  WITH compared AS NOT MATERIALIZED (
    SELECT a.user_id, a.asset, a.credit_id, a.period,
           CASE WHEN (a.name, a.amount, a.every::text, a.time_zone, a.rollover, a.category, a.priority)
                   = (e.purse_allowance, e.asked, e.purse_every::text, e.purse_time_zone, e.purse_rollover, e.purse_category,
                      e.purse_priority)
                THEN purse.period_at(a.anchor, a.every, a.time_zone, a.renews_at + interval '12 hours') END AS renews_as
    FROM purse.allowance a LEFT JOIN purse.entry e ON e.user_id = a.user_id AND e.id = a.credit_id
                                                  AND (who IS NULL OR (e.user_id, e.asset) = (who, what))
    WHERE a.renews_at IS NOT NULL AND (who IS NULL OR (a.user_id, a.asset) = (who, what)))
  SELECT c.user_id, c.asset, format('%s: credit %s', CASE WHEN c.renews_as IS NULL THEN 'allowance_terms' ELSE 'period' END, c.credit_id),
         coalesce(c.renews_as, 1)::numeric, CASE WHEN c.renews_as IS NULL THEN 0 ELSE c.period END::numeric
  FROM compared c WHERE c.renews_as IS DISTINCT FROM c.period;
END $$;
COMMENT ON FUNCTION purse.check_allowances(text, text) IS 'Internal: each allowance against the call that set it, the calendar and its wallet.';

CREATE OR REPLACE FUNCTION purse.check_limits(who text, what text)
RETURNS TABLE (user_id text, asset text, problem text, expected numeric, actual numeric)
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  moment constant timestamptz := purse.now();
BEGIN
  RETURN QUERY
  SELECT coalesce(w.user_id, l.user_id), coalesce(w.asset, l.asset), 'limits', coalesce(l.limits, 0)::numeric,
         coalesce(w.purse_limits, 0)::numeric
  FROM (SELECT * FROM purse.wallet w WHERE (who IS NULL OR (w.user_id, w.asset) = (who, what))) w
  FULL JOIN (SELECT s.user_id, s.asset, count(*) AS limits FROM purse.spending_limit s
             WHERE (who IS NULL OR (s.user_id, s.asset) = (who, what)) GROUP BY s.user_id, s.asset) l
    ON l.user_id = w.user_id AND l.asset = w.asset
  WHERE coalesce(w.purse_limits, 0) <> coalesce(l.limits, 0);

  IF NOT EXISTS (SELECT 1 FROM purse.spending_limit l WHERE (who IS NULL OR (l.user_id, l.asset) = (who, what))) THEN
    RETURN;
  END IF;
  -- A window that began before the cut may have lost entries, and a counter stops at the most that it can hold.
  -- The count of a window that has ended is never read again, so refunds do not lower it.
  RETURN QUERY
  WITH summed AS NOT MATERIALIZED (
    SELECT c.user_id, c.asset, c.name, sum(c.paid - c.refunded) AS spent, sum(c.held) AS held, sum(c.its_spent) AS its_spent,
           sum(c.its_held) AS its_held,
           max(c.window_start) >= (SELECT j.since FROM purse.whole_journal j) AND sum(c.paid) <= 9223372036854775807 AS whole
    FROM (SELECT u.name, u.user_id, u.asset, u.paid, u.refunded, u.held, 0::bigint AS its_spent, 0::bigint AS its_held,
                 NULL::timestamptz AS window_start
          FROM purse.limit_use u WHERE (who IS NULL OR (u.user_id, u.asset) = (who, what))
          UNION ALL
          SELECT l.name, l.user_id, l.asset, 0, 0, 0, l.spent, l.held, CASE WHEN l.window_end > moment THEN l.window_start END
          FROM purse.spending_limit l WHERE (who IS NULL OR (l.user_id, l.asset) = (who, what))) c
    GROUP BY c.user_id, c.asset, c.name),
  wrong AS MATERIALIZED (SELECT * FROM summed s WHERE s.whole AND s.spent <> s.its_spent OR s.held <> s.its_held)
  SELECT x.user_id, x.asset, format('%s: limit %s', c.problem, to_json(x.name)), c.expected, c.actual
  FROM wrong x CROSS JOIN LATERAL (VALUES
    ('limit_spent', x.spent, x.its_spent, x.whole AND x.spent <> x.its_spent),
    ('limit_held', x.held, x.its_held, x.held <> x.its_held)
  ) AS c (problem, expected, actual, found)
  WHERE c.found;
END $$;
COMMENT ON FUNCTION purse.check_limits(text, text) IS 'Internal: each limit''s counters against the journal and the open holds.';
