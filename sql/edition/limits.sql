-- The limits that match a call, and counting against them. sql/api sets and removes them.

CREATE OR REPLACE FUNCTION purse.tags_of(details jsonb) RETURNS TABLE (tag text, value text)
LANGUAGE sql IMMUTABLE BEGIN ATOMIC
  SELECT '', ''
  UNION ALL
  SELECT d.key, d.value FROM jsonb_each_text(CASE jsonb_typeof(details) WHEN 'object' THEN details END) d WHERE d.key <> '';
END;
COMMENT ON FUNCTION purse.tags_of IS 'Internal: the tags and values of the limits that these details would match.';

CREATE OR REPLACE FUNCTION purse.counted(l purse.spending_limit, now timestamptz, spent numeric, held numeric)
RETURNS purse.spending_limit LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
  n bigint;
BEGIN
  IF now >= l.window_end THEN
    n := purse.period_at(l.anchor, l.every, l.time_zone, now);
    l.window_start := purse.period_start(l.anchor, l.every, l.time_zone, n);
    l.window_end := purse.period_start(l.anchor, l.every, l.time_zone, n + 1);
    l.spent := 0;
  END IF;
  -- Bills can add up to more than a bigint holds, and are never declined.
  l.spent := least(greatest(l.spent + spent, 0), 9223372036854775807);
  l.held := least(greatest(l.held + held, 0), 9223372036854775807);
  RETURN l;
END $$;
COMMENT ON FUNCTION purse.counted IS 'Internal: a limit in the window of now, with so much more spent and held.';

CREATE OR REPLACE FUNCTION purse.limits_of(the_user text, the_asset text, details jsonb) RETURNS SETOF purse.spending_limit
LANGUAGE sql STABLE BEGIN ATOMIC
  SELECT (m.l).* FROM purse.tags_of(details) t, LATERAL (
    SELECT l FROM purse.spending_limit l WHERE (l.user_id, l.asset, l.tag, l.value) = (the_user, the_asset, t.tag, t.value) OFFSET 0) m;
END;
COMMENT ON FUNCTION purse.limits_of IS 'Internal: a wallet''s limits that match these details, as booked.';

CREATE OR REPLACE FUNCTION purse.exceeds(l purse.spending_limit, now timestamptz, amount bigint) RETURNS boolean
LANGUAGE sql IMMUTABLE RETURN amount > 0 AND amount::numeric + l.held + CASE WHEN now < l.window_end THEN l.spent ELSE 0 END > l.amount;
COMMENT ON FUNCTION purse.exceeds IS 'Internal: whether that much more is over a limit.';

CREATE OR REPLACE FUNCTION purse.is_over_limit(a purse.account, details jsonb, amount bigint) RETURNS boolean
LANGUAGE plpgsql STABLE AS $$
BEGIN
  RETURN EXISTS (SELECT FROM purse.limits_of(a.user_id, a.asset, details) l
                 WHERE purse.exceeds(coalesce((SELECT x FROM unnest(a.limits) x WHERE x.name = l.name), l), a.now, is_over_limit.amount));
END $$;
COMMENT ON FUNCTION purse.is_over_limit IS 'Internal: whether that much more is over any limit that these details match.';

CREATE OR REPLACE FUNCTION purse.limits_after_lapses(a purse.account) RETURNS purse.spending_limit[]
LANGUAGE plpgsql STABLE AS $$
BEGIN
  RETURN (
    SELECT array_agg(purse.counted(m.l, a.now, 0, -lapsed.amount))
    FROM (SELECT t.tag, t.value, sum(o.amount) AS amount
          FROM purse.order_state o, purse.tags_of((SELECT e.details FROM purse.entry e WHERE e.id = o.id)) t
          WHERE o.id = ANY (a.lapsed) GROUP BY 1, 2) lapsed,
         LATERAL (SELECT l FROM purse.spending_limit l
                  WHERE (l.user_id, l.asset, l.tag, l.value) = (a.user_id, a.asset, lapsed.tag, lapsed.value) OFFSET 0) m);
END $$;
COMMENT ON FUNCTION purse.limits_after_lapses IS 'Internal: the limits that counted the account''s lapsed holds, without them.';

-- `details` are those of the request, or of the order that it names. A refund counts in the window of its payment.
CREATE OR REPLACE FUNCTION purse.limits_after_entry(a purse.account, details jsonb, held_before bigint, paid_at timestamptz)
RETURNS purse.spending_limit[] LANGUAGE plpgsql STABLE AS $$
DECLARE
  e constant purse.entry := a.entry;
  used constant bigint := CASE WHEN e.order_id IS NOT NULL OR e.kind = 'transfer_out' THEN -e.delta ELSE 0 END;
BEGIN
  IF used = 0 AND a.held = held_before THEN
    RETURN NULL;
  END IF;
  RETURN (SELECT array_agg(m.l)
          FROM (SELECT purse.counted(l, a.now, used, a.held - held_before) AS l
                FROM purse.limits_of(a.user_id, a.asset, details) l OFFSET 0) m
          WHERE e.delta <= 0 OR paid_at >= (m.l).window_start);
END $$;
COMMENT ON FUNCTION purse.limits_after_entry IS 'Internal: the limits that a verb''s entry counts against, with it counted.';

CREATE OR REPLACE FUNCTION purse.save_limits(limits purse.spending_limit[]) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
  l purse.spending_limit;
BEGIN
  FOREACH l IN ARRAY limits LOOP
    UPDATE purse.spending_limit x SET spent = l.spent, held = l.held, window_start = l.window_start, window_end = l.window_end
    WHERE (x.user_id, x.asset, x.name) = (l.user_id, l.asset, l.name);
  END LOOP;
END $$;
COMMENT ON FUNCTION purse.save_limits IS 'Internal: writes what counts against these limits.';
