-- A debt in memory, and the two things that happen to one. None of these reads a table.

CREATE OR REPLACE FUNCTION purse.owing_of(d purse.debt) RETURNS purse.owing
LANGUAGE sql IMMUTABLE RETURN (d.version, d.owner_serial, d.owner_id, d.owner, d.owed,
                               purse.listed(d.credit_ids, d.purse_serials, d.credit_amounts, d.credit_expiries))::purse.owing;
COMMENT ON FUNCTION purse.owing_of IS 'Internal: a row of purse.debt in memory.';

CREATE OR REPLACE FUNCTION purse.latest(debts purse.owing[]) RETURNS SETOF purse.owing
LANGUAGE sql IMMUTABLE BEGIN ATOMIC
  SELECT DISTINCT ON (version, owner_serial) version, owner_serial, owner_id, owner, owed, cover
  FROM unnest(debts) WITH ORDINALITY ORDER BY version, owner_serial, ordinality DESC;
END;
COMMENT ON FUNCTION purse.latest IS 'Internal: the last form of each of these debts, the oldest debt first.';

CREATE OR REPLACE FUNCTION purse.covered(d purse.owing, shares purse.share[]) RETURNS purse.owing
LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
  d.owed := d.owed - purse.total(shares);
  IF d.owner <> 'none' THEN  -- which nothing can undo
    d.cover := purse.extended(d.cover, shares);
  END IF;
  RETURN d;
END $$;
COMMENT ON FUNCTION purse.covered IS 'Internal: the debt once these points have covered it.';

-- Undoing cancels what is owed, and then returns what covered the debt, from the back.
CREATE OR REPLACE FUNCTION purse.undo(d purse.owing, amount bigint) RETURNS purse.owing[]
LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
  cover purse.share[] := coalesce(d.cover, '{}');
  last integer := cardinality(cover);
  undone purse.owing := d;
  returned purse.share[] := '{}'::purse.share[];
  taken bigint;
BEGIN
  undone.owed := least(amount, d.owed);
  d.owed := d.owed - undone.owed;
  amount := amount - undone.owed;
  WHILE amount > 0 AND last > 0 LOOP
    taken := least(amount, (cover[last]).amount);
    returned := returned || purse.share_of(cover[last], taken);
    amount := amount - taken;
    cover[last].amount := (cover[last]).amount - taken;
    last := last - ((cover[last]).amount = 0)::integer;
  END LOOP;
  d.cover := cover[1 : last];
  undone.cover := returned;
  RETURN ARRAY[d, undone];
END $$;
COMMENT ON FUNCTION purse.undo IS 'Internal: a debt in two parts: what stays, and up to so much that is undone.';

CREATE OR REPLACE FUNCTION purse.is_undone(d purse.owing) RETURNS boolean
LANGUAGE sql IMMUTABLE RETURN d.owed = 0 AND coalesce(cardinality(d.cover), 0) = 0;
COMMENT ON FUNCTION purse.is_undone IS 'Internal: whether nothing is left of a debt, so that its row can go.';

-- 0.2.0 knew only a balance. What it lacks rests on the overdraft as far as the plain part of open holds goes, the
-- latest first. The rest is the oldest debt, and has no owner.
CREATE OR REPLACE FUNCTION purse.with_earlier_debt(a purse.account, holds purse.order_state[]) RETURNS purse.account
LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
  lacking numeric := -purse.free_plain_points(a);
  o purse.order_state;
  changed purse.order_state[];
BEGIN
  FOR o IN SELECT DISTINCT ON (expires_at, id) * FROM unnest(holds) WHERE state = 'held' ORDER BY expires_at DESC, id DESC LOOP
    EXIT WHEN lacking = 0;
    o.purse_undrawn := least(lacking, o.amount - (SELECT coalesce(sum(part), 0) FROM unnest(o.credit_amounts) part));
    CONTINUE WHEN o.purse_undrawn = 0;
    lacking := lacking - o.purse_undrawn;
    a.undrawn := a.undrawn + o.purse_undrawn;
    changed := changed || o;
  END LOOP;
  a.orders := changed;
  IF lacking > 0 THEN
    a.debt := lacking;
    a.debts := ARRAY[(0, 0, 0, 'none', lacking, NULL)::purse.owing];
  END IF;
  RETURN a;
END $$;
COMMENT ON FUNCTION purse.with_earlier_debt IS 'Internal: gives the debt of a wallet that 0.2.0 left its place, given all open holds.';
