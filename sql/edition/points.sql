-- Which points move when an order is undone or a wallet is corrected. None of these changes anything.
--
-- Picture an order's points in a row, in the order of their drawing. A capture keeps the front of the row and a refund
-- returns its back, so neither needs more than the order's amounts to know which points move.

CREATE OR REPLACE FUNCTION purse.listed(parts purse.portion[])
RETURNS TABLE (ids bigint[], serials bigint[], amounts bigint[], expiries timestamptz[])
LANGUAGE sql IMMUTABLE BEGIN ATOMIC
  SELECT array_agg(p.id), array_agg(p.serial), array_agg(p.amount), array_agg(p.expires_at) FROM unnest(parts) p;
END;
COMMENT ON FUNCTION purse.listed IS 'Internal: portions as the columns of an entry or an order.';

CREATE OR REPLACE FUNCTION purse.slice(o purse.order_state, from_point bigint, to_point bigint) RETURNS purse.portion[]
LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
  IF o.credit_ids IS NULL THEN
    RETURN NULL;
  END IF;
  RETURN (
    SELECT array_agg((50, p.expires_at, coalesce(p.serial, 0), p.id, p.overlap)::purse.portion ORDER BY p.n)
    FROM (SELECT d.*, least(sum(d.amount) OVER so_far, to_point)
                      - greatest(sum(d.amount) OVER so_far - d.amount, from_point) AS overlap
          FROM unnest(o.credit_ids, o.purse_serials, o.credit_amounts, o.credit_expiries)
            WITH ORDINALITY AS d (id, serial, amount, expires_at, n)
          WINDOW so_far AS (ORDER BY d.n)) p
    WHERE p.overlap > 0 AND p.id <> 0);
END $$;
COMMENT ON FUNCTION purse.slice IS
  'Internal: the grants'' share of that stretch of the order''s row. An order stores no priorities, so all show the default.';

CREATE OR REPLACE FUNCTION purse.give_back(
  o purse.order_state, from_point bigint, to_point bigint, OUT to_grants purse.portion[], OUT as_plain purse.portion[])
LANGUAGE plpgsql STABLE AS $$
DECLARE
  part purse.portion;
  undone purse.portion;
  owed bigint;
BEGIN
  -- finish_order can put a grant in the row a second time.
  FOR part.expires_at, part.serial, part.id, part.amount, part.priority, owed IN
    SELECT p.expires_at, p.serial, p.id, p.amount, coalesce(c.priority, p.priority),
           coalesce(c.clawed, 0) + p.amount - sum(p.amount) OVER (PARTITION BY p.id, p.serial ORDER BY p.ordinality)
    FROM unnest(purse.slice(o, from_point, to_point)) WITH ORDINALITY p
    LEFT JOIN LATERAL (SELECT c.priority, c.clawed FROM purse.credit_record c
                       WHERE (c.user_id, c.id, c.serial) = (o.user_id, p.id, p.serial) LIMIT 1) c ON true
    ORDER BY p.ordinality
  LOOP
    IF owed > 0 THEN
      undone := part;
      undone.amount := least(owed, part.amount);
      as_plain := as_plain || undone;
      part.amount := part.amount - undone.amount;
    END IF;
    IF part.amount > 0 THEN
      to_grants := to_grants || part;
    END IF;
  END LOOP;
END $$;
COMMENT ON FUNCTION purse.give_back IS 'Internal: where those points return to. The first to reach a grant undo its claw-back.';

CREATE OR REPLACE FUNCTION purse.draw_plain_first(a purse.account, amount bigint, credit_id bigint DEFAULT NULL)
RETURNS purse.portion[] LANGUAGE plpgsql STABLE AS $$
DECLARE
  part purse.portion;
  named purse.portion[];
BEGIN
  IF credit_id IS NOT NULL THEN
    FOREACH part IN ARRAY purse.credits_of_entry(a, credit_id, a.next_expiry, 'infinity') LOOP
      EXIT WHEN amount <= 0;
      part.amount := least(part.amount, amount);
      named := named || part;
      amount := amount - part.amount;
    END LOOP;
    a.moved := purse.signed(named, -1);
  END IF;
  RETURN named || purse.draw(a, greatest(amount - greatest(purse.free_plain_points(a), 0), 0)::bigint);
END $$;
COMMENT ON FUNCTION purse.draw_plain_first IS
  'Internal: the grants'' share of an amount that comes from the named credit, then from plain points, then from grants.';

CREATE OR REPLACE FUNCTION purse.new_record(
  a purse.account, terms purse.portion, category text, starts_at timestamptz, pending bigint, by_transfer boolean)
RETURNS purse.credit_record LANGUAGE sql IMMUTABLE
RETURN ROW(terms.id, terms.serial, terms.amount, terms.priority, starts_at, terms.expires_at, pending, 0, 0, 0,
           by_transfer, a.user_id, a.asset, category)::purse.credit_record;
COMMENT ON FUNCTION purse.new_record IS 'Internal: the record of a credit of which nothing is revoked or expired.';
