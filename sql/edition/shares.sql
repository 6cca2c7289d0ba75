-- Shares, and the lists in which entries and orders store them. None of these reads a table.
--
-- Picture an order's points in a row, in the order of their drawing. A capture keeps the front of the row and a refund
-- returns its back, so neither needs more than the order's amounts to know which points move.

CREATE OR REPLACE FUNCTION purse.share_of(part purse.share, amount bigint) RETURNS purse.share
LANGUAGE sql IMMUTABLE RETURN (part.priority, part.expires_at, part.serial, part.id, amount)::purse.share;
COMMENT ON FUNCTION purse.share_of IS 'Internal: another amount of the same grant.';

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
  listed constant purse.entry := purse.with_shares(NULL, shares);
BEGIN
  e.purse_repaid_ids := e.purse_repaid_ids || listed.credit_ids;
  e.purse_repaid_serials := e.purse_repaid_serials || listed.purse_serials;
  e.purse_repaid_amounts := e.purse_repaid_amounts || listed.credit_amounts;
  RETURN e;
END $$;
COMMENT ON FUNCTION purse.with_repaid IS 'Internal: adds to the shares that an entry has turned plain.';

CREATE OR REPLACE FUNCTION purse.slice(o purse.order_state, from_point bigint, to_point bigint) RETURNS purse.share[]
LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
  start bigint := 0;
  overlap bigint;
  shares purse.share[] := '{}'::purse.share[];
BEGIN
  FOR i IN 1 .. coalesce(cardinality(o.credit_ids), 0) LOOP
    overlap := least(start + o.credit_amounts[i], to_point) - greatest(start, from_point);
    start := start + o.credit_amounts[i];
    CONTINUE WHEN overlap <= 0 OR o.credit_ids[i] = 0;
    shares := shares || (50, coalesce(o.credit_expiries[i], 'infinity'), coalesce(o.purse_serials[i], 0), o.credit_ids[i], overlap)::purse.share;
  END LOOP;
  RETURN shares;
END $$;
COMMENT ON FUNCTION purse.slice IS 'Internal: the shares in that stretch of the order''s row. Their terms hold only for a grant without a row.';

CREATE OR REPLACE FUNCTION purse.shares_in(holds purse.order_state[], others purse.share[]) RETURNS SETOF purse.share
LANGUAGE sql IMMUTABLE BEGIN ATOMIC
  SELECT p.* FROM unnest(holds) o, unnest(purse.slice(o, 0, o.amount)) p WHERE o.credit_ids IS NOT NULL
  UNION ALL
  SELECT p.* FROM unnest(others) p;
END;
COMMENT ON FUNCTION purse.shares_in IS 'Internal: the shares of these holds, and those others.';

CREATE OR REPLACE FUNCTION purse.new_grant(
  a purse.account, terms purse.share, category text, starts_at timestamptz, pending bigint, by_transfer boolean)
RETURNS purse.credit_record LANGUAGE sql IMMUTABLE
RETURN ROW(terms.id, terms.serial, terms.amount, terms.priority, starts_at, terms.expires_at, pending, 0, 0, 0,
           by_transfer, a.user_id, a.asset, category)::purse.credit_record;
COMMENT ON FUNCTION purse.new_grant IS 'Internal: the row of a grant of which nothing is revoked or expired.';
