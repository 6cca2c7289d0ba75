-- Reads the orders, grants and debts that a rule or purse.settle needs. None reads further than the call reaches.

CREATE OR REPLACE FUNCTION purse.order_with(a purse.account, ref text) RETURNS bigint
LANGUAGE plpgsql STABLE STRICT AS $$
BEGIN
  RETURN (SELECT taken.order_id FROM purse.order_ref taken
          WHERE (taken.user_id, taken.asset, taken.order_ref) = (a.user_id, a.asset, ref)
            AND (taken.order_id = ANY (a.lapsed)) IS NOT TRUE);
END $$;
COMMENT ON FUNCTION purse.order_with IS 'Internal: the order that has this ref now. A hold that has lapsed unbooked has none.';

CREATE OR REPLACE FUNCTION purse.order_of(a purse.account, placed purse.entry) RETURNS purse.order_state
LANGUAGE plpgsql STABLE AS $$
DECLARE
  o purse.order_state;
BEGIN
  SELECT * INTO o FROM (SELECT * FROM unnest(a.orders) UNION ALL SELECT * FROM purse.order_state) s WHERE s.id = placed.id LIMIT 1;
  IF NOT FOUND THEN
    o := purse.with_row(purse.new_order(placed, 'paid', placed.asked),
                        purse.listed(placed.credit_ids, placed.purse_serials, placed.credit_amounts, placed.credit_expiries));
  ELSIF o.id = ANY (a.lapsed) THEN
    o.state := 'expired';
  END IF;
  o.purse_version := placed.version;
  RETURN o;
END $$;
COMMENT ON FUNCTION purse.order_of IS 'Internal: the order that an entry placed, as of now.';

CREATE OR REPLACE FUNCTION purse.grants_of(a purse.account, holds purse.order_state[], debts purse.owing[], others purse.share[])
RETURNS purse.credit_record[] LANGUAGE plpgsql STABLE AS $$
BEGIN
  RETURN ARRAY(SELECT g.c FROM (SELECT DISTINCT id, serial FROM purse.shares_in(holds, debts, others)) p,
               LATERAL (SELECT c FROM purse.credit_record c WHERE (c.user_id, c.id, c.serial) = (a.user_id, p.id, p.serial) LIMIT 1) g);
END $$;
COMMENT ON FUNCTION purse.grants_of IS 'Internal: the rows of the grants in purse.shares_in.';

CREATE OR REPLACE FUNCTION purse.with_terms(a purse.account, shares purse.share[]) RETURNS purse.share[]
LANGUAGE plpgsql STABLE AS $$
DECLARE
  part purse.share;
  found_shares purse.share[];
BEGIN
  FOREACH part IN ARRAY shares LOOP
    CONTINUE WHEN part.id = 0;
    found_shares := found_shares || coalesce((SELECT purse.grant_share(c, part.amount) FROM purse.credit_record c
                                              WHERE (c.user_id, c.id, c.serial) = (a.user_id, part.id, part.serial)), part);
  END LOOP;
  RETURN found_shares;
END $$;
COMMENT ON FUNCTION purse.with_terms IS 'Internal: the grants'' shares among these, with the terms that they have now.';

CREATE OR REPLACE FUNCTION purse.grants_of_credit(a purse.account, brought purse.entry) RETURNS purse.credit_record[]
LANGUAGE plpgsql AS $$
DECLARE
  grants constant purse.credit_record[] := ARRAY(
    SELECT c FROM purse.credit_record c WHERE c.user_id = a.user_id AND c.id = brought.id ORDER BY c.serial DESC);
  g purse.credit_record;
BEGIN
  IF cardinality(grants) > 0 OR brought.verb IS DISTINCT FROM 'credit_wallet' THEN
    RETURN grants;
  END IF;
  g := purse.new_grant(a.user_id, a.asset, (50, NULL, 0, brought.id, brought.delta), NULL, brought.created_at);
  IF brought.purse_since_0_2 IS NULL THEN
    SELECT * INTO g.expires_at, g.expired FROM purse.trace_credit(a.user_id, a.asset, brought.id, brought.version);
  END IF;
  RETURN ARRAY[g];
END $$;
COMMENT ON FUNCTION purse.grants_of_credit IS
  'Internal: a credit''s rows, newest first. That of a plain credit, or of 0.1.0, is worked out from the journal if need be.';

-- A claw-back that is undone returns what covered it, which may undo others. `age` is that of the oldest points.
CREATE OR REPLACE FUNCTION purse.claw_backs_of(
  a purse.account, age bigint, INOUT grants purse.credit_record[], OUT debts purse.owing[])
LANGUAGE plpgsql STABLE AS $$
DECLARE
  reached purse.credit_record[] := grants;
  wants_plain boolean := age < a.last_claw_back;
  has_plain boolean := false;
  claws purse.owing[];
BEGIN
  LOOP
    claws := ARRAY(
      SELECT purse.owing_of(m.d)
      FROM (SELECT id, serial FROM unnest(reached) WHERE clawed > 0 UNION ALL SELECT 0, 0 WHERE wants_plain) g,
           LATERAL (SELECT d FROM purse.debt d WHERE (d.user_id, d.asset, d.owner_id, d.owner_serial) = (a.user_id, a.asset, g.id, g.serial)
                                                 AND d.owner = 'claw_back' OFFSET 0) m);
    EXIT WHEN cardinality(claws) = 0;
    debts := debts || claws;
    has_plain := has_plain OR wants_plain IS TRUE;
    wants_plain := NOT has_plain AND a.last_claw_back IS NOT NULL;
    reached := ARRAY(SELECT g FROM unnest(purse.grants_of(a, NULL, claws, NULL)) g
                     WHERE (g.id, g.serial) NOT IN (SELECT known.id, known.serial FROM unnest(grants) known));
    grants := grants || reached;
  END LOOP;
END $$;
COMMENT ON FUNCTION purse.claw_backs_of IS
  'Internal: the claw-backs that points can undo on their way back to these grants. Adds the grants that they list.';

CREATE OR REPLACE FUNCTION purse.oldest_debts(a purse.account, amount numeric) RETURNS purse.owing[]
LANGUAGE plpgsql STABLE AS $$
DECLARE
  changed constant bigint[] := ARRAY(SELECT version FROM unnest(a.debts));
  d purse.debt;
  debts purse.owing[];
BEGIN
  FOR d IN
    SELECT * FROM purse.debt x WHERE x.user_id = a.user_id AND x.asset = a.asset AND x.owed > 0 AND x.version <> ALL (changed)
    ORDER BY x.version, x.owner_serial
  LOOP
    EXIT WHEN amount <= 0;
    debts := debts || purse.owing_of(d);
    amount := amount - d.owed;
  END LOOP;
  RETURN debts;
END $$;
COMMENT ON FUNCTION purse.oldest_debts IS 'Internal: the debts that so many points could reach, but for those in a.debts.';
