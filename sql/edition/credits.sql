-- An account's free grant points: its first grant, its rows of purse.later_credit, and what the call has moved. No
-- function reads further than the call reaches, however many grants the wallet has.
--
-- Scans start from the bounds on the wallet's row, so as to pass over the rows that a long transaction has deleted.

CREATE OR REPLACE FUNCTION purse.signed(parts purse.portion[], sign integer) RETURNS purse.portion[]
LANGUAGE plpgsql IMMUTABLE STRICT AS $$
BEGIN
  FOR i IN 1 .. cardinality(parts) LOOP
    parts[i].amount := sign * (parts[i]).amount;
  END LOOP;
  RETURN parts;
END $$;
COMMENT ON FUNCTION purse.signed IS 'Internal: the portions, each times 1 or -1.';

CREATE OR REPLACE FUNCTION purse.added_up(parts purse.portion[]) RETURNS SETOF purse.portion
LANGUAGE sql IMMUTABLE BEGIN ATOMIC
  SELECT p.priority, p.expires_at, p.serial, p.id, sum(p.amount)::bigint FROM unnest(parts) p
  WHERE p.id IS NOT NULL GROUP BY 1, 2, 3, 4 ORDER BY 1, 2, 3, 4;
END;
COMMENT ON FUNCTION purse.added_up IS 'Internal: one portion for each grant, in spending order.';

CREATE OR REPLACE FUNCTION purse.first_credits(a purse.account, most integer) RETURNS purse.portion[]
LANGUAGE plpgsql STABLE AS $$
DECLARE
  first constant purse.portion := a.first;
  known purse.portion[] := a.moved || first;
BEGIN
  IF a.granted > first.amount THEN
    known := known || ARRAY(
      SELECT (c.purse_priority, c.expires_at, c.purse_serial, c.id, c.remaining)::purse.portion FROM purse.later_credit c
      WHERE c.user_id = a.user_id AND c.asset = a.asset
        AND (c.purse_priority, c.expires_at, c.purse_serial, c.id) > (first.priority, first.expires_at, first.serial, first.id)
      ORDER BY c.purse_priority, c.expires_at, c.purse_serial, c.id LIMIT most);
  END IF;
  RETURN ARRAY(SELECT p FROM purse.added_up(known) p LIMIT most);
END $$;
COMMENT ON FUNCTION purse.first_credits IS 'Internal: the first grants in spending order. Those that the call has used up show 0.';

CREATE OR REPLACE FUNCTION purse.draw(a purse.account, amount bigint) RETURNS purse.portion[]
LANGUAGE plpgsql STABLE AS $$
DECLARE
  part purse.portion := a.first;
  page purse.portion[];
  size integer := 4;
  lacking bigint;
  drawn purse.portion[];
BEGIN
  IF amount <= 0 OR (a.moved IS NULL AND a.granted = 0) THEN
    RETURN NULL;
  ELSIF a.moved IS NULL AND amount <= part.amount THEN
    part.amount := amount;
    RETURN ARRAY[part];
  END IF;
  LOOP
    page := purse.first_credits(a, size);
    lacking := amount;
    drawn := NULL;
    FOREACH part IN ARRAY page LOOP
      CONTINUE WHEN part.amount = 0 OR part.expires_at <= a.now;
      part.amount := least(part.amount, lacking);
      drawn := drawn || part;
      lacking := lacking - part.amount;
      EXIT WHEN lacking = 0;
    END LOOP;
    EXIT WHEN lacking = 0 OR cardinality(page) < size;
    size := 4 * size;
  END LOOP;
  RETURN drawn;
END $$;
COMMENT ON FUNCTION purse.draw IS 'Internal: the grants'' points that an amount would take, in spending order. NULL for none.';

CREATE OR REPLACE FUNCTION purse.credits_of_entry(a purse.account, the_entry bigint, earliest timestamptz, latest timestamptz)
RETURNS purse.portion[] LANGUAGE plpgsql STABLE AS $$
BEGIN
  RETURN ARRAY(SELECT p FROM purse.added_up(a.first || ARRAY(
    SELECT (c.purse_priority, c.expires_at, c.purse_serial, c.id, c.remaining)::purse.portion FROM purse.later_credit c
    WHERE c.user_id = a.user_id AND c.asset = a.asset AND c.expires_at BETWEEN earliest AND latest AND c.id = the_entry)) p
    WHERE p.id = the_entry);
END $$;
COMMENT ON FUNCTION purse.credits_of_entry IS
  'Internal: the stored free points that one entry brought, in spending order. They are known to expire between those times.';

CREATE OR REPLACE FUNCTION purse.soonest_credit(a purse.account) RETURNS purse.portion
LANGUAGE plpgsql STABLE AS $$
DECLARE
  first constant purse.portion := a.first;
  later purse.portion;
BEGIN
  IF a.granted > first.amount THEN
    SELECT c.purse_priority, c.expires_at, c.purse_serial, c.id, c.remaining INTO later FROM purse.later_credit c
    WHERE c.user_id = a.user_id AND c.asset = a.asset AND c.expires_at >= a.next_expiry
    ORDER BY c.expires_at, c.id, c.purse_serial LIMIT 1;
  END IF;
  RETURN CASE WHEN (later.expires_at, later.id, later.serial) < (first.expires_at, first.id, first.serial)
              THEN later ELSE first END;
END $$;
COMMENT ON FUNCTION purse.soonest_credit IS 'Internal: the stored free grant that expires first.';

CREATE OR REPLACE FUNCTION purse.save_credits(a purse.account) RETURNS purse.account
LANGUAGE plpgsql AS $$
DECLARE
  first purse.portion := a.first;
  part purse.portion := a.moved[1];
BEGIN
  IF cardinality(a.moved) = 1 AND (part.id, part.serial, part.expires_at) = (first.id, first.serial, first.expires_at)
     AND first.amount + part.amount > 0 THEN
    a.first.amount := first.amount + part.amount;
    a.granted := a.granted + part.amount;
    RETURN a;
  END IF;

  -- The old first grant goes to the table, and the new one leaves it.
  SELECT p.* INTO first FROM unnest(purse.first_credits(a, cardinality(a.moved) + 1)) p WHERE p.amount > 0 LIMIT 1;
  FOR part IN
    SELECT p.* FROM purse.added_up(a.moved || a.first || purse.signed(ARRAY[first], -1)) p WHERE p.amount <> 0
  LOOP
    MERGE INTO purse.later_credit c USING (SELECT) one
    ON (c.user_id, c.asset, c.purse_priority, c.expires_at, c.purse_serial, c.id)
       = (a.user_id, a.asset, part.priority, part.expires_at, part.serial, part.id)
    WHEN MATCHED AND c.remaining + part.amount = 0 THEN DELETE
    WHEN MATCHED THEN UPDATE SET remaining = c.remaining + part.amount
    WHEN NOT MATCHED THEN INSERT (user_id, asset, purse_priority, expires_at, purse_serial, id, remaining)
                          VALUES (a.user_id, a.asset, part.priority, part.expires_at, part.serial, part.id, part.amount);
  END LOOP;
  SELECT a.granted + sum(p.amount), least(a.next_expiry, min(p.expires_at)) INTO a.granted, a.next_expiry
  FROM unnest(a.moved) p;
  a.first := first;
  a.moved := NULL;
  a.next_expiry := (purse.soonest_credit(a)).expires_at;
  RETURN a;
END $$;
COMMENT ON FUNCTION purse.save_credits IS 'Internal: writes what has moved to purse.later_credit, and to the account''s own fields.';
