-- An account's free grant points: its first grant, its rows of purse.later_credit, and what the call has moved. No
-- function reads further than the call reaches, however many grants the wallet has.
--
-- Scans start from the bounds on the wallet's row, so as to pass over the rows that a long transaction has deleted.

CREATE OR REPLACE FUNCTION purse.first_free(a purse.account, most integer) RETURNS purse.share[]
LANGUAGE plpgsql STABLE AS $$
DECLARE
  first constant purse.share := a.first;
  known purse.share[] := a.moved || first;
BEGIN
  IF a.granted > first.amount THEN
    known := known || ARRAY(
      SELECT purse.free_share(c) FROM purse.later_credit c
      WHERE c.user_id = a.user_id AND c.asset = a.asset
        AND (c.purse_priority, c.expires_at, c.purse_serial, c.id) > (first.priority, first.expires_at, first.serial, first.id)
      ORDER BY c.purse_priority, c.expires_at, c.purse_serial, c.id LIMIT most);
  END IF;
  RETURN ARRAY(SELECT p FROM purse.added_up(known) p LIMIT most);
END $$;
COMMENT ON FUNCTION purse.first_free IS 'Internal: the first grants in spending order. Those that the call has used up show 0.';

CREATE OR REPLACE FUNCTION purse.draw(a purse.account, amount bigint) RETURNS purse.share[]
LANGUAGE plpgsql STABLE AS $$
DECLARE
  part purse.share := a.first;
  page purse.share[];
  size integer := 4;
  lacking bigint;
  drawn purse.share[];
BEGIN
  IF amount <= 0 OR (a.moved IS NULL AND a.granted = 0) THEN
    RETURN NULL;
  ELSIF a.moved IS NULL AND amount <= part.amount THEN
    RETURN ARRAY[purse.share_of(part, amount)];
  END IF;
  LOOP
    page := purse.first_free(a, size);
    lacking := amount;
    drawn := NULL;
    FOREACH part IN ARRAY page LOOP
      CONTINUE WHEN part.amount = 0;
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

CREATE OR REPLACE FUNCTION purse.free_of_credit(a purse.account, credit_id bigint) RETURNS purse.share[]
LANGUAGE plpgsql STABLE AS $$
BEGIN
  RETURN ARRAY(SELECT p FROM purse.added_up(a.moved || a.first || ARRAY(
    SELECT purse.free_share(c) FROM purse.later_credit c
    WHERE c.user_id = a.user_id AND c.asset = a.asset AND c.expires_at >= a.next_expiry AND c.id = credit_id)) p
    WHERE p.id = credit_id AND p.amount > 0);
END $$;
COMMENT ON FUNCTION purse.free_of_credit IS 'Internal: the free points of the grants with this id, in spending order.';

CREATE OR REPLACE FUNCTION purse.free_amount(a purse.account, g purse.credit_record) RETURNS bigint
LANGUAGE plpgsql STABLE AS $$
BEGIN
  RETURN (SELECT coalesce(sum(amount), 0) FROM (
    SELECT p.amount FROM unnest(a.moved || a.first) p WHERE (p.id, p.serial) = (g.id, g.serial)
    UNION ALL
    SELECT c.remaining FROM purse.later_credit c
    WHERE (c.user_id, c.asset, c.expires_at, c.id, c.purse_serial) = (a.user_id, a.asset, g.expires_at, g.id, g.serial)) s);
END $$;
COMMENT ON FUNCTION purse.free_amount IS 'Internal: the free points of one grant.';

CREATE OR REPLACE FUNCTION purse.save_free(a purse.account) RETURNS purse.account
LANGUAGE plpgsql AS $$
DECLARE
  first purse.share := a.first;
  part purse.share := a.moved[1];
BEGIN
  IF cardinality(a.moved) = 1 AND (part.id, part.serial, part.expires_at) = (first.id, first.serial, first.expires_at)
     AND first.amount + part.amount > 0 THEN
    a.first.amount := first.amount + part.amount;
    a.granted := a.granted + part.amount;
    RETURN a;
  END IF;

  -- The old first grant goes to the table, and the new one leaves it.
  SELECT p.* INTO first FROM unnest(purse.first_free(a, cardinality(a.moved) + 1)) p WHERE p.amount > 0 LIMIT 1;
  FOR part IN
    SELECT p.* FROM purse.added_up(a.moved || a.first || purse.negated(ARRAY[first])) p WHERE p.amount <> 0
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
  a.next_expiry := least(first.expires_at, (
    SELECT c.expires_at FROM purse.later_credit c
    WHERE a.granted > first.amount AND c.user_id = a.user_id AND c.asset = a.asset AND c.expires_at >= a.next_expiry
    ORDER BY c.expires_at LIMIT 1));
  RETURN a;
END $$;
COMMENT ON FUNCTION purse.save_free IS 'Internal: writes what has moved to purse.later_credit, and to the account''s own fields.';
