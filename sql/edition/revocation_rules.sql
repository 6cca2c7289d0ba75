-- Taking points back: revocations, claw-backs and adjustments.

CREATE OR REPLACE FUNCTION purse.revoked(g purse.credit_record, amount bigint) RETURNS purse.credit_record
LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
  g.revoked := g.revoked + amount;
  RETURN g;
END $$;
COMMENT ON FUNCTION purse.revoked IS 'Internal: counts points of a credit as revoked.';

-- `awaited` is in the holds that the grant's revocations already wait for. `n` is the place in `grants`.
CREATE OR REPLACE FUNCTION purse.on_hold(a purse.account, grants purse.credit_record[])
RETURNS TABLE (n bigint, in_all bigint, awaited bigint) LANGUAGE plpgsql STABLE AS $$
BEGIN
  RETURN QUERY
  SELECT g.ordinality, coalesce(sum(p.amount), 0)::bigint,
         coalesce(sum(p.amount) FILTER (WHERE p.version < g.purse_waiting_version), 0)::bigint
  FROM unnest(grants) WITH ORDINALITY g
  FULL JOIN (SELECT p.id, coalesce(p.serial, 0) AS serial, p.amount, coalesce(o.purse_version, 0) AS version
             FROM purse.order_state o, unnest(o.credit_ids, o.purse_serials, o.credit_amounts) p (id, serial, amount)
             WHERE o.user_id = a.user_id AND o.asset = a.asset AND o.state = 'held') p
  USING (id, serial) GROUP BY 1 HAVING count(g.ordinality) > 0 ORDER BY 1;
END $$;
COMMENT ON FUNCTION purse.on_hold IS 'Internal: the points of each of these grants that are in open holds.';

-- The points that an awaited hold grows by must not stand in for awaited ones that were captured.
CREATE OR REPLACE FUNCTION purse.exempt_from_waiting(a purse.account, o purse.order_state, growth purse.share[])
RETURNS purse.credit_record[] LANGUAGE plpgsql STABLE AS $$
DECLARE
  grants purse.credit_record[] := ARRAY(SELECT c FROM unnest(purse.grants_of(a, NULL, NULL, growth)) c
                                        WHERE c.purse_waiting > 0 AND o.purse_version < c.purse_waiting_version);
  g purse.credit_record;
  held record;
BEGIN
  IF cardinality(grants) = 0 THEN
    RETURN NULL;
  END IF;
  FOR held IN SELECT * FROM purse.on_hold(a, grants) LOOP
    g := grants[held.n];
    g.purse_waiting := nullif(least(g.purse_waiting, held.awaited), 0);
    grants[held.n] := g;
  END LOOP;
  RETURN grants;
END $$;
COMMENT ON FUNCTION purse.exempt_from_waiting IS 'Internal: the grants whose revocations wait for a hold that is about to grow.';

-- Has up to `amount` taken from these grants when the holds that are open now release it.
CREATE OR REPLACE FUNCTION purse.awaiting_holds(a purse.account, grants purse.credit_record[], amount bigint)
RETURNS purse.credit_record[] LANGUAGE plpgsql STABLE AS $$
DECLARE
  held record;
  g purse.credit_record;
  already bigint;
  more bigint;
BEGIN
  FOR held IN SELECT * FROM purse.on_hold(a, grants) LOOP
    g := grants[held.n];
    already := least(coalesce(g.purse_waiting, 0), held.awaited);
    more := least(amount, least(held.in_all, purse.revocable(g)) - already);
    CONTINUE WHEN more <= 0;
    g.purse_waiting := already + more;
    g.purse_waiting_version := a.version + 1;
    grants[held.n] := g;
    amount := amount - more;
  END LOOP;
  RETURN grants;
END $$;
COMMENT ON FUNCTION purse.awaiting_holds IS 'Internal: makes a revocation wait for the points of one credit that are on hold.';

CREATE OR REPLACE FUNCTION purse.revoke_rule(a purse.account, r purse.entry, brought purse.entry) RETURNS purse.account
LANGUAGE plpgsql AS $$
DECLARE
  before constant purse.credit_record[] := purse.grants_of_credit(a, brought);
  grants purse.credit_record[] := before;
  is_plain constant boolean := (grants[1]).expires_at IS NULL;
  plain numeric := purse.free_plain_points(a);
  rest bigint := r.asked;
  pending bigint := 0;
  taken bigint;
  g purse.credit_record;
  shares purse.share[];
  claws purse.owing[];
BEGIN
  FOR i IN 1 .. cardinality(grants) LOOP
    taken := least(rest, (grants[i]).pending, purse.revocable(grants[i]));
    g := purse.revoked(grants[i], taken);
    g.pending := g.pending - taken;
    pending := pending + taken;
    rest := rest - taken;
    taken := least(rest, purse.revocable(g), CASE WHEN is_plain THEN plain ELSE purse.free_amount(a, g) END);
    grants[i] := purse.revoked(g, taken);
    rest := rest - taken;
    IF is_plain THEN
      plain := plain - taken;
    ELSIF taken > 0 THEN
      shares := shares || purse.grant_share(g, taken);
    END IF;
    EXIT WHEN rest = 0;
  END LOOP;

  IF r.purse_claw_back THEN
    FOR i IN 1 .. cardinality(grants) LOOP
      taken := least(rest, purse.revocable(grants[i]));
      CONTINUE WHEN taken = 0;
      g := purse.revoked(grants[i], taken);
      rest := rest - taken;
      IF is_plain THEN
        a.last_claw_back := a.version + 1;
      ELSE
        g.clawed := g.clawed + taken;
      END IF;
      grants[i] := g;
      claws := claws || (a.version + 1, g.serial, CASE WHEN is_plain THEN 0 ELSE g.id END, 'claw_back'::text, taken, NULL)::purse.owing;
    END LOOP;
    -- A claw-back is a debt, of which free plain points cover what they can at once.
    FOR i IN 1 .. coalesce(cardinality(claws), 0) LOOP
      taken := least(plain, (claws[i]).owed);
      plain := plain - taken;
      claws[i] := purse.covered(claws[i], CASE WHEN taken > 0 THEN ARRAY[purse.plain_share(taken)] END);
      a.debt := coalesce(a.debt, 0) + (claws[i]).owed;
    END LOOP;
    a.debts := a.debts || claws;
  ELSIF rest > 0 AND a.held > 0 AND NOT is_plain THEN
    grants := purse.awaiting_holds(a, grants, rest);
  END IF;

  a.grants := a.grants || ARRAY(SELECT s.after FROM (SELECT unnest(grants), unnest(before)) s (after, earlier) WHERE s.after *<> s.earlier);
  a.pending := a.pending - pending;
  r.receipt_amount := r.asked - rest;
  RETURN purse.post(a, r, 'revocation', pending - r.receipt_amount, shares);
END $$;
COMMENT ON FUNCTION purse.revoke_rule IS 'Internal: revoke_credit. Of grants that share an id, the newest is first.';

CREATE OR REPLACE FUNCTION purse.adjust_rule(a purse.account, r purse.entry, brought purse.entry) RETURNS purse.account
LANGUAGE plpgsql AS $$
DECLARE
  plain constant numeric := purse.free_plain_points(a);
  rest bigint := greatest(-r.asked, 0);
  grants purse.credit_record[];
  serials bigint[];
  g purse.credit_record;
  part purse.share;
  named purse.share[];
  taken bigint;
  after_named purse.account := a;
BEGIN
  -- What it takes from the credit that it names counts as revoked.
  IF r.purse_credit_id IS NOT NULL THEN
    grants := purse.grants_of_credit(a, brought);
    serials := ARRAY(SELECT serial FROM unnest(grants));
    r.purse_revoked := 0;
    FOREACH part IN ARRAY CASE WHEN (grants[1]).id IS NOT NULL AND (grants[1]).expires_at IS NULL
                               THEN ARRAY[purse.plain_share(least(plain, rest)::bigint)] ELSE purse.free_of_credit(a, brought.id) END LOOP
      EXIT WHEN rest = 0;
      IF part.id <> 0 THEN
        part.amount := least(part.amount, rest);
        named := named || part;
        rest := rest - part.amount;
      END IF;
      g := grants[array_position(serials, part.serial)];
      taken := least(part.amount, purse.revocable(g));
      CONTINUE WHEN taken = 0;
      a.grants := a.grants || purse.revoked(g, taken);
      r.purse_revoked := r.purse_revoked + taken;
    END LOOP;
    after_named.moved := a.moved || purse.negated(named);
  END IF;
  RETURN purse.post(a, r, 'adjustment', r.asked, named || purse.draw(after_named, (rest - least(rest, plain))::bigint));
END $$;
COMMENT ON FUNCTION purse.adjust_rule IS 'Internal: purse.adjust_wallet. It takes the named credit''s points, then plain ones, then grants''.';
