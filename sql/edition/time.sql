-- What time does to a wallet, and what points do when they come back. extension/core/due.cpp says the same.
--
-- purse.settle is one long function because PL/pgSQL copies an array that a callee changes. It reads no table.

CREATE OR REPLACE FUNCTION purse.grant_name(part purse.share, has_row boolean) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN part.id::text || ' ' || part.serial::text || CASE WHEN has_row THEN '' ELSE encode(timestamptz_send(part.expires_at), 'hex') END;
COMMENT ON FUNCTION purse.grant_name IS 'Internal: a grant as text. Those of 0.1.0 that have no row can differ by date alone.';

CREATE OR REPLACE FUNCTION purse.grant_entry(kind text, moment timestamptz, part purse.share) RETURNS purse.entry
LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE AS $$
DECLARE
  e purse.entry;
BEGIN
  e.kind := kind;
  e.created_at := moment;
  e.source_id := part.id;
  e.delta := CASE kind WHEN 'credit' THEN part.amount ELSE -part.amount END;
  RETURN purse.with_shares(e, ARRAY[part]);
END $$;
COMMENT ON FUNCTION purse.grant_entry IS 'Internal: the entry with which a share starts or expires.';

-- Takes the account through all that is due by a.now, or until it has made `most` entries. Then, if a rule has posted
-- an entry, it gives back the shares that this `returned`. The other arguments are as for purse.advance.
CREATE OR REPLACE FUNCTION purse.settle(
  a purse.account, free purse.share[], grants purse.credit_record[], holds purse.order_state[],
  returned purse.share[] DEFAULT NULL, most bigint DEFAULT NULL)
RETURNS purse.account LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE AS $$
DECLARE
  slot_of jsonb;  -- by purse.grant_name, a grant's place in free and grants
  free_before bigint[];
  grants_before purse.credit_record[];
  step record;
  slot integer;
  part purse.share;
  taken bigint;
  back purse.share[];
  reached purse.share[];
  repaid purse.share[];
  late purse.share[];  -- grants to expire, each with its slot for an amount
  e purse.entry;
  entries purse.entry[] := '{}'::purse.entry[];
  lapsed bigint[];
BEGIN
  -- One slot for each grant, in spending order. Its terms are its row's, if it has one.
  SELECT array_agg(s.free ORDER BY s.n), array_agg(s.its_row ORDER BY s.n), array_agg((s.free).amount ORDER BY s.n),
         jsonb_object_agg(purse.grant_name(s.free, (s.its_row).id IS NOT NULL), s.n)
  INTO free, grants, free_before, slot_of
  FROM (SELECT (priority, expires_at, serial, id, max(amount))::purse.share AS free, (array_agg(its_row))[1] AS its_row,
               row_number() OVER (ORDER BY priority, expires_at, serial, id) AS n
        FROM (SELECT coalesce((g.its_row).priority, p.priority) AS priority, serial, id, coalesce(p.amount, 0) AS amount,
                     coalesce((g.its_row).expires_at, p.expires_at) AS expires_at, g.its_row
              FROM (SELECT DISTINCT ON (id, serial) id, serial, its_row FROM unnest(grants) its_row WHERE expires_at IS NOT NULL) g
              FULL JOIN (SELECT * FROM unnest(free || a.first) WHERE id IS NOT NULL
                         UNION
                         SELECT priority, expires_at, serial, id, 0 FROM purse.shares_in(holds, returned)) p
              USING (id, serial)) named
        GROUP BY priority, expires_at, serial, id) s;
  grants_before := grants;

  FOR step IN
    SELECT * FROM (
      SELECT expires_at AS moment, 1 AS rank, id, serial, 'expiry' AS kind, ordinality AS n FROM unnest(free) WITH ORDINALITY
      UNION ALL
      SELECT starts_at, 2, id, serial, 'start', ordinality FROM unnest(grants) WITH ORDINALITY WHERE pending > 0
      UNION ALL
      SELECT expires_at, 3, id, 0, 'lapse', min(ordinality) FROM unnest(holds) WITH ORDINALITY WHERE state = 'held' GROUP BY 1, 3
      UNION ALL
      SELECT a.now, 4, 0, 0, 'verb', 0 WHERE returned IS NOT NULL) s
    WHERE s.moment <= a.now ORDER BY s.moment, s.rank, s.id, s.serial
  LOOP
    EXIT WHEN cardinality(entries) >= most;
    late := NULL;
    IF step.kind = 'expiry' THEN
      late := ARRAY[purse.share_of(free[step.n], step.n)];
    ELSIF step.kind = 'start' THEN
      free[step.n].amount := (grants[step.n]).pending;
      grants[step.n].pending := 0;
      a.pending := a.pending - (free[step.n]).amount;
      entries := entries || purse.grant_entry('credit', step.moment, free[step.n]);
    ELSE
      IF step.kind = 'verb' THEN
        e := a.entry;
        back := returned;
      ELSE
        e := NULL;
        e.created_at := step.moment;
        e.kind := 'hold_expiry';
        e.delta := 0;
        e.order_id := step.id;
        back := purse.slice(holds[step.n], 0, (holds[step.n]).amount);
        a.held := a.held - (holds[step.n]).amount;
        lapsed := lapsed || step.id;
      END IF;

      -- Points that come back first undo their grant's claw-back. The rest are free.
      reached := NULL;
      repaid := NULL;
      FOREACH part IN ARRAY back LOOP
        slot := coalesce(slot_of -> purse.grant_name(part, true), slot_of -> purse.grant_name(part, false));
        taken := least(part.amount, coalesce((grants[slot]).clawed, 0));
        IF taken > 0 THEN
          grants[slot].clawed := (grants[slot]).clawed - taken;
          repaid := repaid || purse.share_of(part, taken);
        END IF;
        CONTINUE WHEN taken = part.amount;
        free[slot].amount := (free[slot]).amount + (part.amount - taken);
        reached := reached || purse.share_of(part, part.amount - taken);
        IF (free[slot]).expires_at <= step.moment THEN
          late := late || purse.share_of(free[slot], slot);
        END IF;
      END LOOP;
      IF e.kind LIKE '%refund' THEN
        e := purse.with_shares(e, reached);
      ELSIF repaid IS NOT NULL THEN
        e := purse.with_repaid(e, repaid);
      END IF;
      IF step.kind = 'verb' THEN
        a.entry := e;
      ELSE
        entries := entries || e;
      END IF;
    END IF;

    CONTINUE WHEN late IS NULL;
    IF cardinality(late) > 1 THEN
      late := ARRAY(SELECT p FROM unnest(late) p ORDER BY p.expires_at, p.id, p.serial);
    END IF;
    FOREACH part IN ARRAY late LOOP
      slot := part.amount;
      CONTINUE WHEN (free[slot]).amount = 0;
      entries := entries || purse.grant_entry('expiry', step.moment, free[slot]);
      IF (grants[slot]).id IS NOT NULL THEN
        grants[slot].expired := (grants[slot]).expired + (free[slot]).amount;
      END IF;
      free[slot].amount := 0;
    END LOOP;
  END LOOP;

  FOR i IN 1 .. cardinality(entries) LOOP
    e := entries[i];
    a.version := a.version + 1;
    a.balance := a.balance + e.delta;
    e.user_id := a.user_id;
    e.asset := a.asset;
    e.version := a.version;
    e.balance := a.balance;
    entries[i] := e;
  END LOOP;
  a.entries := entries;
  a.lapsed := lapsed;
  a.moved := a.moved || (
    SELECT array_agg((p.priority, p.expires_at, p.serial, p.id, p.amount - p.before)::purse.share)
    FROM unnest(free, free_before) p (priority, expires_at, serial, id, amount, before)
    WHERE p.amount <> p.before);
  a.grants := a.grants || (SELECT array_agg(g.after) FROM (SELECT unnest(grants), unnest(grants_before)) g (after, before)
                           WHERE g.after *<> g.before);
  RETURN a;
END $$;
COMMENT ON FUNCTION purse.settle IS 'Internal: the account after what is due, or after a verb''s points have come back.';

-- SECURITY DEFINER only to reach purse.settle. The views depend on this function, so its signature names no type that
-- an update drops.
CREATE OR REPLACE FUNCTION purse.advance(
  wallet purse.wallet, free purse.later_credit[], grants purse.credit_record[], holds purse.order_state[], until timestamptz,
  OUT balance bigint, OUT held bigint, OUT entries purse.entry[], OUT moved purse.later_credit[],
  OUT changed_grants purse.credit_record[])
LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE SECURITY DEFINER
SET search_path = pg_catalog, pg_temp SET jit = off SET plan_cache_mode = force_generic_plan AS $$
DECLARE
  a constant purse.account := purse.settle(
    purse.account_of(wallet, until), ARRAY(SELECT purse.free_share(c) FROM unnest(free) c), grants, holds);
  change purse.later_credit;
BEGIN
  balance := a.balance;
  held := a.held;
  entries := a.entries;
  changed_grants := coalesce(a.grants, '{}');
  moved := '{}';
  change.user_id := a.user_id;
  change.asset := a.asset;
  FOR change.purse_priority, change.expires_at, change.purse_serial, change.id, change.remaining IN
    SELECT * FROM unnest(a.moved)
  LOOP
    moved := moved || change;
  END LOOP;
END $$;
COMMENT ON FUNCTION purse.advance IS 'Internal: what time does to these rows of a wallet, up to a moment. It reads no table.';
