-- The calendar, and the grants of an allowance's period. None of these reads a table.

CREATE OR REPLACE FUNCTION purse.period_start(anchor timestamptz, every interval, time_zone text, n bigint) RETURNS timestamptz
LANGUAGE sql IMMUTABLE PARALLEL SAFE RETURN CASE
  WHEN n = 0 THEN anchor
  WHEN date_trunc('day', every) = interval '0' THEN timezone('UTC', timezone('UTC', anchor) + n * every)
  ELSE timezone(time_zone, timezone(time_zone, anchor) + n * every)
END;
COMMENT ON FUNCTION purse.period_start IS 'Internal: when period or window n starts.';

CREATE OR REPLACE FUNCTION purse.period_at(anchor timestamptz, every interval, time_zone text, moment timestamptz) RETURNS bigint
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  months constant numeric := 12 * extract(year FROM every) + extract(month FROM every);
  -- A guess from the mean length of a period, which is at most a step or two out.
  n bigint := floor((extract(epoch FROM moment) - extract(epoch FROM anchor))
                    / greatest(coalesce(nullif(months, 0) * 2629746, extract(epoch FROM every)), 0));
BEGIN
  WHILE purse.period_start(anchor, every, time_zone, n) > moment LOOP
    n := n - 1;
  END LOOP;
  WHILE purse.period_start(anchor, every, time_zone, n + 1) <= moment LOOP
    n := n + 1;
  END LOOP;
  RETURN n;
END $$;
COMMENT ON FUNCTION purse.period_at IS 'Internal: the number of the period or window in which a moment lies.';

CREATE OR REPLACE FUNCTION purse.start_of(al purse.allowance, n bigint) RETURNS timestamptz
LANGUAGE sql IMMUTABLE RETURN purse.period_start(al.anchor, al.every, al.time_zone, n);
COMMENT ON FUNCTION purse.start_of IS 'Internal: when an allowance''s period n starts.';

-- With rollover = q * amount + r, r points of a period last q + 2 periods, and the others q + 1.
CREATE OR REPLACE FUNCTION purse.period_expiry(al purse.allowance, n bigint, lasts_longer boolean) RETURNS timestamptz
LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
  periods constant numeric := al.rollover / al.amount + 1.0 + lasts_longer::integer;
BEGIN
  IF periods * (12 * extract(year FROM al.every) + extract(month FROM al.every)) > 1200 OR periods * extract(day FROM al.every) > 36525 THEN
    RETURN 'infinity'::timestamptz;
  END IF;
  RETURN purse.start_of(al, n + periods::bigint);
END $$;
COMMENT ON FUNCTION purse.period_expiry IS 'Internal: when points of period n expire.';

CREATE OR REPLACE FUNCTION purse.period_grants(
  al purse.allowance, n bigint, amount bigint, moment timestamptz, last_serial bigint) RETURNS purse.credit_record[]
LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
  longer constant bigint := least(amount, al.rollover % al.amount);
  g purse.credit_record := purse.new_grant(al.user_id, al.asset, (al.priority, NULL, last_serial, al.credit_id, 0), al.category, moment);
  grants purse.credit_record[] := '{}'::purse.credit_record[];
BEGIN
  g.purse_allowance := al.name;
  FOR i IN 0 .. 1 LOOP
    g.amount := CASE i WHEN 0 THEN amount - longer ELSE longer END;
    CONTINUE WHEN g.amount = 0;
    g.serial := g.serial + 1;
    g.expires_at := purse.period_expiry(al, n, i = 1);
    grants := grants || g;
  END LOOP;
  RETURN grants;
END $$;
COMMENT ON FUNCTION purse.period_grants IS 'Internal: the grants that give the last so many points of period n.';

CREATE OR REPLACE FUNCTION purse.before_period(al purse.allowance, n bigint) RETURNS purse.allowance
LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
  al.period := n;
  al.renews_at := purse.start_of(al, n);
  IF al.amount = 0 OR al.renews_at >= al.ends_at THEN
    al.renews_at := NULL;
  END IF;
  RETURN al;
END $$;
COMMENT ON FUNCTION purse.before_period IS 'Internal: the allowance with period n as its next, or ended if that is not to come.';

CREATE OR REPLACE FUNCTION purse.in_period(al purse.allowance, n bigint) RETURNS purse.allowance
LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
  al.period_start := purse.start_of(al, n);
  al.running_until := greatest(al.running_until, purse.start_of(al, n + 1));
  RETURN purse.before_period(al, n + 1);
END $$;
COMMENT ON FUNCTION purse.in_period IS 'Internal: the allowance once period n has had its points.';

CREATE OR REPLACE FUNCTION purse.room(balance numeric, pending numeric, overdraft bigint) RETURNS numeric
LANGUAGE sql IMMUTABLE RETURN 9223372036854775807 - pending - balance - overdraft;
COMMENT ON FUNCTION purse.room IS 'Internal: how many more points fit in a wallet.';
