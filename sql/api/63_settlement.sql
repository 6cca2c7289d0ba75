-- The daily totals for finance.

CREATE OR REPLACE FUNCTION purse.checked_time_zone(time_zone text) RETURNS text
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  wanted constant text := lower(time_zone COLLATE "C");
BEGIN
  -- AT TIME ZONE reads '+09:00' and 'UTC+9' as nine hours west, and a name that is also an abbreviation, such as
  -- 'CET', as a fixed offset without daylight saving.
  IF wanted NOT IN ('utc', 'gmt') AND (
       EXISTS (SELECT FROM pg_timezone_abbrevs a WHERE lower(a.abbrev COLLATE "C") = wanted)
       OR NOT EXISTS (SELECT FROM pg_timezone_names n WHERE lower(n.name COLLATE "C") = wanted)) THEN
    RAISE invalid_parameter_value USING
      MESSAGE = 'time_zone must be the name of a zone',
      DETAIL = format('%s is an offset, an abbreviation or unknown.', to_json(left(time_zone, 64))),
      HINT = 'Use a name such as ''Asia/Seoul'', ''Europe/Paris'' or ''UTC''.';
  END IF;
  RETURN time_zone;
END $$;
COMMENT ON FUNCTION purse.checked_time_zone IS 'Internal: returns a named time zone; raises an error for anything else.';

-- The planner cannot tell that millions of timestamps make few days, and would sort the whole journal to group it.
CREATE OR REPLACE FUNCTION purse.settlement(from_day date, to_day date, time_zone text DEFAULT 'UTC')
RETURNS TABLE (day date, asset text, opening numeric, credited numeric, spent numeric, refunded numeric,
               expired numeric, adjusted numeric, closing numeric)
LANGUAGE plpgsql STABLE SECURITY DEFINER
SET search_path = pg_catalog, pg_temp SET work_mem = '64MB' SET jit = off SET enable_sort = off AS $$
DECLARE
  max_days constant integer := 3660;
  zone_name constant text := purse.checked_time_zone(coalesce(time_zone, 'UTC'));
  eve date;
BEGIN
  IF from_day IS NULL OR NOT isfinite(from_day) THEN
    RAISE invalid_parameter_value USING MESSAGE = 'from_day must be a finite date';
  ELSIF to_day IS NULL OR NOT isfinite(to_day) THEN
    RAISE invalid_parameter_value USING MESSAGE = 'to_day must be a finite date';
  ELSIF to_day < from_day THEN
    RAISE invalid_parameter_value USING MESSAGE = 'to_day must not be before from_day';
  ELSIF to_day - from_day >= max_days THEN
    RAISE invalid_parameter_value USING MESSAGE = format('from_day to to_day must span at most %s days', max_days);
  END IF;

  -- All that came before is counted into the eve of the first day, whose closing is then the first opening.
  -- A transfer moves points within one asset, and so is in no column.
  eve := from_day - 1;
  RETURN QUERY
  WITH moved AS MATERIALIZED (
    SELECT greatest((m.created_at AT TIME ZONE zone_name)::date, eve) AS day, m.asset, m.kind, sum(m.delta) AS delta
    FROM (SELECT e.user_id, e.asset, e.kind, e.delta, e.created_at FROM purse.entry e
          WHERE e.kind IN ('credit', 'order', 'capture', 'refund', 'expiry', 'adjustment')
          UNION ALL
          SELECT d.user_id, d.asset, 'expiry', -d.amount, d.expired_at FROM purse.due_expiry d) m
    GROUP BY 1, 2, 3),
  assets AS MATERIALIZED (SELECT DISTINCT w.asset FROM purse.wallet w),
  daily AS (
    SELECT eve + n AS day, a.asset, coalesce(sum(m.delta), 0) AS change,
           coalesce(sum(m.delta) FILTER (WHERE m.kind = 'credit'), 0) AS credited,
           coalesce(-sum(m.delta) FILTER (WHERE m.kind IN ('order', 'capture')), 0) AS spent,
           coalesce(sum(m.delta) FILTER (WHERE m.kind = 'refund'), 0) AS refunded,
           coalesce(-sum(m.delta) FILTER (WHERE m.kind = 'expiry'), 0) AS expired,
           coalesce(sum(m.delta) FILTER (WHERE m.kind = 'adjustment'), 0) AS adjusted
    FROM generate_series(0, to_day - eve) AS n
    CROSS JOIN assets a
    LEFT JOIN moved m ON m.day = eve + n AND m.asset = a.asset
    GROUP BY n, a.asset),
  running AS (SELECT d.*, sum(d.change) OVER (PARTITION BY d.asset ORDER BY d.day) AS closing FROM daily d)
  SELECT r.day, r.asset, r.closing - r.change, r.credited, r.spent, r.refunded, r.expired, r.adjusted, r.closing
  FROM running r WHERE r.day >= from_day
  ORDER BY r.day, r.asset;
END $$;
COMMENT ON FUNCTION purse.settlement IS
  'Totals per day and asset, for at most 3,660 days, both ends included: '
  'closing = opening + credited - spent + refunded - expired + adjusted.';
