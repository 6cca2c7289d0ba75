-- The daily totals for finance.

CREATE OR REPLACE FUNCTION purse.checked_time_zone(time_zone text) RETURNS text
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  wanted constant text := lower(time_zone COLLATE "C");
  is_zone boolean;
BEGIN
  -- AT TIME ZONE reads '+09:00' and 'UTC+9' as nine hours west, and a name that is also an abbreviation, such as
  -- 'CET', as a fixed offset without daylight saving. An offset has a digit, and no abbreviation has a slash. Only other
  -- names need the lists, one of which reads every zone's file.
  IF wanted IN ('utc', 'gmt') THEN
    is_zone := true;
  ELSIF wanted ~ '^[a-z]+(/[a-z_-]+)+$' AND wanted NOT LIKE 'right/%' THEN
    BEGIN
      is_zone := timezone(time_zone, now()) IS NOT NULL;
    EXCEPTION WHEN invalid_parameter_value THEN
      is_zone := false;
    END;
  ELSE
    is_zone := NOT EXISTS (SELECT FROM pg_timezone_abbrevs a WHERE lower(a.abbrev COLLATE "C") = wanted)
               AND EXISTS (SELECT FROM pg_timezone_names n WHERE lower(n.name COLLATE "C") = wanted);
  END IF;
  IF NOT is_zone THEN
    RAISE invalid_parameter_value USING
      MESSAGE = 'time_zone must be the name of a zone',
      DETAIL = format('%s is an offset, an abbreviation or unknown.', to_json(left(time_zone, 64))),
      HINT = 'Use a name such as ''Asia/Seoul'', ''Europe/Paris'' or ''UTC''.';
  END IF;
  RETURN time_zone;
END $$;
COMMENT ON FUNCTION purse.checked_time_zone IS 'Internal: returns a named time zone; raises an error for anything else.';

-- Where the clocks go back over midnight, AT TIME ZONE gives the second one.
CREATE OR REPLACE FUNCTION purse.first_moment(day date, time_zone text) RETURNS timestamptz
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
  SELECT min(moment)
  FROM timezone(time_zone, day::timestamp) AS midnight,
       generate_series(midnight - interval '3 hours', midnight, '15 minutes') AS moment
  WHERE moment AT TIME ZONE time_zone >= day
$$;
COMMENT ON FUNCTION purse.first_moment IS 'Internal: when a day begins in a time zone.';

-- The planner cannot tell that millions of timestamps make few days, and would sort the whole journal to group it.
-- Nor does it trust entry_time without statistics, or once pruned space has been used again.
CREATE OR REPLACE FUNCTION purse.settlement(from_day date, to_day date, time_zone text DEFAULT 'UTC')
RETURNS TABLE (day date, asset text, opening numeric, credited numeric, spent numeric, refunded numeric,
               expired numeric, adjusted numeric, closing numeric)
LANGUAGE plpgsql STABLE SECURITY DEFINER
SET search_path = pg_catalog, pg_temp SET work_mem = '64MB' SET jit = off
SET enable_sort = off SET enable_seqscan = off AS $$
DECLARE
  max_days constant integer := 3660;
  zone_name constant text := purse.checked_time_zone(coalesce(time_zone, 'UTC'));
  dawn timestamptz;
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

  -- The first opening is what the wallets hold now, less all that has moved since, so no earlier entry is read.
  -- It is one statement, so that each shard's wallets and entries are of one snapshot.
  dawn := purse.first_moment(from_day, zone_name);
  RETURN QUERY
  WITH moved AS MATERIALIZED (
    SELECT (m.created_at AT TIME ZONE zone_name)::date AS day, m.asset, m.kind, sum(m.delta) AS delta, sum(m.adds) AS adds
    FROM (SELECT w.asset, w.user_id, NULL::text AS kind, NULL::timestamptz AS created_at, 0::bigint AS delta,
                 w.balance AS adds
          FROM purse.wallet w
          UNION ALL
          SELECT k.asset, k.user_id, due.kind, due.created_at, due.delta, due.delta
          FROM purse.due_key k CROSS JOIN LATERAL (
            SELECT d.kind, d.user_id, d.created_at, sum(d.delta)::bigint AS delta FROM purse.due_entry d
            WHERE d.user_id = k.user_id AND d.asset = k.asset GROUP BY d.user_id, d.kind, d.created_at) due
          UNION ALL
          SELECT e.asset, e.user_id, e.kind, e.created_at, e.delta, 0::bigint
          FROM purse.entry e WHERE e.created_at >= dawn AND e.delta <> 0) m
    GROUP BY 1, 2, 3),
  assets AS MATERIALIZED (
    SELECT m.asset, sum(m.adds) - coalesce(sum(m.delta) FILTER (WHERE m.day >= from_day), 0) AS opening
    FROM moved m GROUP BY m.asset),
  settled AS MATERIALIZED (
    SELECT m.day, m.asset, k.settles_as, m.delta
    FROM moved m JOIN purse.entry_kind k ON k.kind = m.kind WHERE k.settles_as IS NOT NULL),
  daily AS (
    SELECT from_day + n AS day, a.asset, a.opening, coalesce(sum(s.delta), 0) AS change,
           coalesce(sum(s.delta) FILTER (WHERE s.settles_as = 'credited'), 0) AS credited,
           coalesce(-sum(s.delta) FILTER (WHERE s.settles_as = 'spent'), 0) AS spent,
           coalesce(sum(s.delta) FILTER (WHERE s.settles_as = 'refunded'), 0) AS refunded,
           coalesce(-sum(s.delta) FILTER (WHERE s.settles_as = 'expired'), 0) AS expired,
           coalesce(sum(s.delta) FILTER (WHERE s.settles_as = 'adjusted'), 0) AS adjusted
    FROM generate_series(0, to_day - from_day) AS n
    CROSS JOIN assets a
    LEFT JOIN settled s ON s.day = from_day + n AND s.asset = a.asset
    GROUP BY n, a.asset, a.opening),
  running AS (
    SELECT d.*, d.opening + sum(d.change) OVER (PARTITION BY d.asset ORDER BY d.day) AS closing FROM daily d)
  SELECT r.day, r.asset, r.closing - r.change, r.credited, r.spent, r.refunded, r.expired, r.adjusted, r.closing
  FROM running r ORDER BY r.day, r.asset;

  PERFORM purse.require_unpruned(dawn, 'from_day');
END $$;
COMMENT ON FUNCTION purse.settlement IS
  'Totals per day and asset, for at most 3,660 days, both ends included: '
  'closing = opening + credited - spent + refunded - expired + adjusted.';
