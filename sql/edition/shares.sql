-- Shares, and the lists in which entries and orders store them. None of these reads a table.
--
-- Picture an order's points in a row: its listed shares in the order of their drawing, then plain points, then its debt.
-- A refund returns the back of the row, and so needs only the order's amounts to know which points move.

CREATE OR REPLACE FUNCTION purse.share_of(part purse.share, amount bigint) RETURNS purse.share
LANGUAGE sql IMMUTABLE RETURN (part.priority, part.expires_at, part.serial, part.id, amount)::purse.share;
COMMENT ON FUNCTION purse.share_of IS 'Internal: another amount of the same grant.';

CREATE OR REPLACE FUNCTION purse.plain_share(amount bigint) RETURNS purse.share
LANGUAGE sql IMMUTABLE RETURN (50, 'infinity', 0, 0, amount)::purse.share;
COMMENT ON FUNCTION purse.plain_share IS 'Internal: plain points as a share.';

CREATE OR REPLACE FUNCTION purse.grant_share(g purse.credit_record, amount bigint) RETURNS purse.share
LANGUAGE sql IMMUTABLE RETURN (g.priority, g.expires_at, g.serial, g.id, amount)::purse.share;
COMMENT ON FUNCTION purse.grant_share IS 'Internal: so many points of a grant.';

CREATE OR REPLACE FUNCTION purse.free_share(c purse.later_credit) RETURNS purse.share
LANGUAGE sql IMMUTABLE RETURN (c.purse_priority, c.expires_at, c.purse_serial, c.id, c.remaining)::purse.share;
COMMENT ON FUNCTION purse.free_share IS 'Internal: a row of free points as a share.';

CREATE OR REPLACE FUNCTION purse.negated(shares purse.share[]) RETURNS purse.share[]
LANGUAGE plpgsql IMMUTABLE STRICT AS $$
BEGIN
  FOR i IN 1 .. cardinality(shares) LOOP
    shares[i].amount := -(shares[i]).amount;
  END LOOP;
  RETURN shares;
END $$;
COMMENT ON FUNCTION purse.negated IS 'Internal: the shares with the other sign.';

CREATE OR REPLACE FUNCTION purse.added_up(shares purse.share[]) RETURNS SETOF purse.share
LANGUAGE sql IMMUTABLE BEGIN ATOMIC
  SELECT p.priority, p.expires_at, p.serial, p.id, sum(p.amount)::bigint FROM unnest(shares) p
  WHERE p.id IS NOT NULL GROUP BY 1, 2, 3, 4 ORDER BY 1, 2, 3, 4;
END;
COMMENT ON FUNCTION purse.added_up IS 'Internal: one share for each grant, in spending order.';

CREATE OR REPLACE FUNCTION purse.netted(shares purse.share[]) RETURNS purse.share[]
LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
  IF cardinality(shares) = 1 THEN
    RETURN shares;
  END IF;
  RETURN (SELECT array_agg(p ORDER BY p.serial, p.id, p.expires_at) FROM purse.added_up(shares) p WHERE p.amount <> 0);
END $$;
COMMENT ON FUNCTION purse.netted IS 'Internal: one share for each grant that has any, by serial, as refunds and repayments list them.';

CREATE OR REPLACE FUNCTION purse.extended(shares purse.share[], more purse.share[]) RETURNS purse.share[]
LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
  last integer := coalesce(cardinality(shares), 0);
  part purse.share;
BEGIN
  FOREACH part IN ARRAY coalesce(more, '{}') LOOP
    IF (part.id, part.serial) = ((shares[last]).id, (shares[last]).serial)
       AND (part.serial > 0 OR part.expires_at = (shares[last]).expires_at) THEN
      shares[last].amount := (shares[last]).amount + part.amount;
    ELSE
      last := last + 1;
      shares[last] := part;
    END IF;
  END LOOP;
  RETURN shares;
END $$;
COMMENT ON FUNCTION purse.extended IS 'Internal: a row with more at its back. Neighbours of one grant become one share.';

-- A date is listed only for a grant of 0.1.0, which may have no row to keep it.
CREATE OR REPLACE FUNCTION purse.with_shares(e purse.entry, shares purse.share[]) RETURNS purse.entry
LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
  part purse.share;
  ids bigint[];
  serials bigint[];
  amounts bigint[];
  expiries timestamptz[];
  needs_dates boolean;
BEGIN
  FOREACH part IN ARRAY coalesce(shares, '{}') LOOP
    ids := ids || part.id;
    serials := serials || part.serial;
    amounts := amounts || part.amount;
    expiries := expiries || CASE part.serial WHEN 0 THEN part.expires_at ELSE 'infinity' END;
    needs_dates := needs_dates OR (part.serial = 0 AND part.id <> 0);
  END LOOP;
  e.credit_ids := ids;
  e.purse_serials := serials;
  e.credit_amounts := amounts;
  e.credit_expiries := CASE WHEN needs_dates THEN expiries END;
  RETURN e;
END $$;
COMMENT ON FUNCTION purse.with_shares IS 'Internal: makes an entry list these shares.';

CREATE OR REPLACE FUNCTION purse.with_row(o purse.order_state, shares purse.share[]) RETURNS purse.order_state
LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
  listed constant purse.entry := purse.with_shares(NULL, shares);
BEGIN
  o.credit_ids := listed.credit_ids;
  o.purse_serials := listed.purse_serials;
  o.credit_amounts := listed.credit_amounts;
  o.credit_expiries := listed.credit_expiries;
  RETURN o;
END $$;
COMMENT ON FUNCTION purse.with_row IS 'Internal: makes an order list these shares.';

CREATE OR REPLACE FUNCTION purse.with_repaid(e purse.entry, shares purse.share[]) RETURNS purse.entry
LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
  listed constant purse.entry := purse.with_shares(NULL, purse.netted(shares));
BEGIN
  e.purse_repaid_ids := listed.credit_ids;
  e.purse_repaid_serials := listed.purse_serials;
  e.purse_repaid_amounts := listed.credit_amounts;
  RETURN e;
END $$;
COMMENT ON FUNCTION purse.with_repaid IS 'Internal: makes an entry list the shares that it has turned plain. A negative one went the other way.';

CREATE OR REPLACE FUNCTION purse.listed(ids bigint[], serials bigint[], amounts bigint[], expiries timestamptz[])
RETURNS purse.share[] LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
  shares purse.share[] := '{}'::purse.share[];
BEGIN
  FOR i IN 1 .. coalesce(cardinality(ids), 0) LOOP
    shares[i] := (50, coalesce(expiries[i], 'infinity'), coalesce(serials[i], 0), ids[i], amounts[i])::purse.share;
  END LOOP;
  RETURN shares;
END $$;
COMMENT ON FUNCTION purse.listed IS 'Internal: stored lists as shares. Their terms hold only for a grant without a row.';

CREATE OR REPLACE FUNCTION purse.row_of(o purse.order_state) RETURNS purse.share[]
LANGUAGE sql IMMUTABLE RETURN purse.listed(o.credit_ids, o.purse_serials, o.credit_amounts, o.credit_expiries);
COMMENT ON FUNCTION purse.row_of IS 'Internal: the shares that an order lists.';

CREATE OR REPLACE FUNCTION purse.slice(shares purse.share[], from_point bigint, to_point bigint) RETURNS purse.share[]
LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
  start bigint := 0;
  part purse.share;
  overlap bigint;
  sliced purse.share[] := '{}'::purse.share[];
BEGIN
  FOREACH part IN ARRAY shares LOOP
    overlap := least(start + part.amount, to_point) - greatest(start, from_point);
    start := start + part.amount;
    IF overlap > 0 THEN
      sliced := sliced || purse.share_of(part, overlap);
    END IF;
  END LOOP;
  overlap := to_point - greatest(start, from_point);
  RETURN CASE WHEN overlap > 0 THEN sliced || purse.plain_share(overlap) ELSE sliced END;
END $$;
COMMENT ON FUNCTION purse.slice IS 'Internal: that stretch of a row. Past its end the points are plain.';

CREATE OR REPLACE FUNCTION purse.drawn_by(o purse.order_state) RETURNS purse.share[]
LANGUAGE sql IMMUTABLE RETURN purse.slice(purse.row_of(o), 0, o.amount - coalesce(o.purse_undrawn, 0));
COMMENT ON FUNCTION purse.drawn_by IS 'Internal: the points that an open hold has, plain ones too.';

CREATE OR REPLACE FUNCTION purse.shares_in(holds purse.order_state[], debts purse.owing[], others purse.share[])
RETURNS TABLE (priority bigint, expires_at timestamptz, serial bigint, id bigint) LANGUAGE sql IMMUTABLE BEGIN ATOMIC
  SELECT * FROM (
    SELECT 50::bigint, coalesce(p.expires_at, 'infinity'), coalesce(p.serial, 0), p.id
    FROM unnest(holds) o, unnest(o.credit_expiries, o.purse_serials, o.credit_ids) p (expires_at, serial, id)
    UNION ALL
    SELECT p.priority, p.expires_at, p.serial, p.id FROM unnest(debts) d, unnest(d.cover) p WHERE d.owner = 'claw_back'
    UNION ALL
    SELECT p.priority, p.expires_at, p.serial, p.id FROM unnest(others) p) s (priority, expires_at, serial, id)
  WHERE s.id <> 0;
END;
COMMENT ON FUNCTION purse.shares_in IS 'Internal: the grants that these holds, claw-backs and other shares name.';

CREATE OR REPLACE FUNCTION purse.new_grant(the_user text, the_asset text, terms purse.share, category text, starts_at timestamptz)
RETURNS purse.credit_record LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
  g purse.credit_record;
BEGIN
  SELECT the_user, the_asset, terms.*, category, starts_at, false, 0, 0, 0, 0
  INTO g.user_id, g.asset, g.priority, g.expires_at, g.serial, g.id, g.amount, g.category, g.starts_at,
       g.by_transfer, g.pending, g.revoked, g.clawed, g.expired;
  RETURN g;
END $$;
COMMENT ON FUNCTION purse.new_grant IS 'Internal: the row of a grant of which nothing is pending, revoked or expired.';

CREATE OR REPLACE FUNCTION purse.revocable(g purse.credit_record) RETURNS bigint
LANGUAGE sql IMMUTABLE RETURN greatest(g.amount::numeric - g.expired - g.revoked, 0)::bigint;
COMMENT ON FUNCTION purse.revocable IS 'Internal: a credit''s revocations stop at what it was given, less what has expired.';
