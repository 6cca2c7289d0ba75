-- What time does to a wallet, what points do when they come back, and how they repay debt. extension/core says the same.
--
-- purse.settle is one long function because PL/pgSQL copies an array that a callee changes. Nothing here reads a table.

CREATE OR REPLACE FUNCTION purse.grant_name(part purse.share, has_row boolean) RETURNS text
LANGUAGE sql IMMUTABLE
RETURN part.id::text || ' ' || part.serial::text || CASE WHEN has_row THEN '' ELSE encode(timestamptz_send(part.expires_at), 'hex') END;
COMMENT ON FUNCTION purse.grant_name IS 'Internal: a grant as text. Those of 0.1.0 that have no row can differ by date alone.';

-- Gives each grant that is mentioned a slot in `free` and `grants`. Its terms are its row's, if it has one, and of two
-- rows the later counts. `slot_of` is by purse.grant_name.
CREATE OR REPLACE FUNCTION purse.slots(
  INOUT free purse.share[], INOUT grants purse.credit_record[], holds purse.order_state[], debts purse.owing[],
  others purse.share[], OUT slot_of jsonb)
LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
  SELECT coalesce(array_agg(s.free ORDER BY s.n), '{}'), coalesce(array_agg(s.its_row ORDER BY s.n), '{}'),
         jsonb_object_agg(purse.grant_name(s.free, (s.its_row).id IS NOT NULL), s.n)
  INTO free, grants, slot_of
  FROM (SELECT (priority, expires_at, serial, id, max(amount))::purse.share AS free, (array_agg(its_row))[1] AS its_row,
               row_number() OVER (ORDER BY priority, expires_at, serial, id) AS n
        FROM (SELECT coalesce((g.its_row).priority, p.priority) AS priority, serial, id, coalesce(p.amount, 0) AS amount,
                     coalesce((g.its_row).expires_at, p.expires_at) AS expires_at, g.its_row
              FROM (SELECT DISTINCT ON (1, 2) (its_row).id, (its_row).serial, its_row
                    FROM (SELECT unnest(grants), generate_subscripts(grants, 1)) given (its_row, n)
                    WHERE (its_row).expires_at IS NOT NULL ORDER BY 1, 2, n DESC) g
              FULL JOIN (SELECT * FROM unnest(free) WHERE id IS NOT NULL
                         UNION
                         SELECT priority, expires_at, serial, id, 0 FROM purse.shares_in(holds, debts, others)) p
              USING (id, serial)) named
        GROUP BY priority, expires_at, serial, id) s;
END $$;
COMMENT ON FUNCTION purse.slots IS 'Internal: the grants that purse.settle works on, each once.';

-- Within one moment: expiries, starts, periods, lapses. `n` is a place in the array that the step is about. The grants
-- of a period have no slot yet, so their expiries name them by `serial`, which counts on from last_serial by two a period.
CREATE OR REPLACE FUNCTION purse.steps(
  free purse.share[], grants purse.credit_record[], holds purse.order_state[], allowances purse.allowance[],
  last_serial bigint, until timestamptz)
RETURNS TABLE (moment timestamptz, rank integer, kind text, id bigint, serial bigint, n bigint)
LANGUAGE sql IMMUTABLE BEGIN ATOMIC
  WITH period AS (
    SELECT p.*, last_serial + 2 * row_number() OVER (ORDER BY p.moment, (p.al).name, p.period) - 1 AS serial
    FROM (SELECT given.*, period, purse.start_of(given.al, period) AS moment
          FROM (SELECT unnest(allowances), generate_subscripts(allowances, 1)) given (al, n),
               generate_series((al).period, purse.period_at((al).anchor, (al).every, (al).time_zone, until)) period) p
    WHERE (p.moment >= (p.al).ends_at) IS NOT TRUE)
  SELECT * FROM (
    SELECT f.expires_at, 1, 'expiry', f.id, f.serial, f.ordinality FROM unnest(free) WITH ORDINALITY f
    UNION ALL
    SELECT purse.period_expiry(p.al, p.period, i = 1), 1, 'expiry', (p.al).credit_id, p.serial + i, NULL
    FROM period p, generate_series(0, sign((p.al).rollover % (p.al).amount)::integer) i
    UNION ALL
    SELECT g.starts_at, 2, 'start', g.id, g.serial, g.ordinality FROM unnest(grants) WITH ORDINALITY g WHERE g.pending > 0
    UNION ALL
    SELECT p.moment, 3, 'period', 0, p.serial, p.n FROM period p
    UNION ALL
    SELECT o.expires_at, 4, 'lapse', o.id, 0, max(o.ordinality) FROM unnest(holds) WITH ORDINALITY o
    WHERE o.state = 'held' GROUP BY o.expires_at, o.id) s (moment, rank, kind, id, serial, n)
  WHERE s.moment <= until;
END;
COMMENT ON FUNCTION purse.steps IS 'Internal: what happens to these rows by that time.';

CREATE OR REPLACE FUNCTION purse.grant_entry(kind text, moment timestamptz, shares purse.share[], delta bigint)
RETURNS purse.entry LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
  e purse.entry;
BEGIN
  e.kind := kind;
  e.created_at := moment;
  e.source_id := (shares[1]).id;
  e.delta := delta;
  e.purse_revoked := CASE kind WHEN 'revocation' THEN -delta END;
  RETURN purse.with_shares(e, shares);
END $$;
COMMENT ON FUNCTION purse.grant_entry IS 'Internal: the entry with which shares start, expire, or meet a waiting revocation.';

-- With `until`, takes the account through all that is due by then, or until it has made `most` entries.
-- Without, finishes the entry that a rule has posted: `returned` come back, from an order or hold of that `age`.
-- The arrays are as for purse.advance. What the account has changed and not saved counts instead of them.
CREATE OR REPLACE FUNCTION purse.settle(
  a purse.account, free purse.share[], grants purse.credit_record[], debts purse.owing[],
  holds purse.order_state[] DEFAULT NULL, allowances purse.allowance[] DEFAULT NULL, until timestamptz DEFAULT NULL,
  most bigint DEFAULT NULL, returned purse.share[] DEFAULT NULL, age bigint DEFAULT NULL)
RETURNS purse.account LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
  -- The account's figures. Debt and free points never outlast a moment together.
  balance bigint := a.balance;
  plain numeric;
  owed bigint;
  last_serial bigint := a.last_serial;
  -- The rows, and what finds them.
  slot_of jsonb;
  free_before purse.share[];
  grants_before purse.credit_record[];
  debts_before purse.owing[];
  new_slot integer[];    -- by a step's serial
  newest_claw integer[]; -- by slot, and then
  older_claw integer[];  -- by debt
  plain_claws integer[] := '{}'::integer[];
  plain_claw_versions bigint[] := '{}'::bigint[];
  oldest integer := 1;   -- no earlier debt is owed
  cover purse.share[];   -- what it has been given and does not list yet,
  covered bigint := 0;   -- in sum
  -- One step or moment.
  step record;
  is_release boolean;
  back purse.share[];    -- the queue of points that come back,
  ages bigint[];         -- their ages,
  own integer;           -- and how many at its head are a hold's own
  arrived purse.share[]; -- These three lists of grants have the slot for an amount.
  late purse.share[];
  waiting purse.share[];
  revoking bigint[];     -- by slot
  reached purse.share[];
  i integer;
  slot integer;
  claw integer;
  part purse.share;
  rest bigint;
  taken bigint;
  halves purse.owing[];
  undone purse.owing;
  uncovered purse.share;
  g purse.credit_record;
  o purse.order_state;
  e purse.entry;
  -- The result. A verb's entry is number 0.
  entries purse.entry[] := '{}'::purse.entry[];
  repaid purse.share[] := a.repaid;
  repaid_on integer[] := array_fill(0, ARRAY[coalesce(cardinality(a.repaid), 0)]);
  lapsed bigint[];
BEGIN
  IF until IS NOT NULL AND purse.has_earlier_debt(a) THEN
    a := purse.with_earlier_debt(a, holds);
    holds := holds || a.orders;
  END IF;
  plain := purse.free_plain_points(a);
  owed := a.debt;
  IF debts IS NOT NULL OR a.debts IS NOT NULL THEN
    debts := ARRAY(SELECT d FROM purse.latest(debts || a.debts) d);
    debts_before := debts;
  END IF;
  IF allowances IS NOT NULL THEN
    allowances := ARRAY(SELECT DISTINCT ON (al.name) al FROM unnest(allowances) al WHERE al.renews_at <= until AND al.amount > 0);
  END IF;
  SELECT * INTO free, grants, slot_of FROM purse.slots(free, grants || a.grants, holds, debts, returned);
  free_before := free;
  grants_before := grants;
  FOR d IN 1 .. coalesce(cardinality(debts), 0) LOOP
    CONTINUE WHEN (debts[d]).owner <> 'claw_back';
    slot := (slot_of -> purse.grant_name((0, NULL, (debts[d]).owner_serial, (debts[d]).owner_id, 0)::purse.share, true))::integer;
    IF (debts[d]).owner_id = 0 THEN
      plain_claws := plain_claws || d;
      plain_claw_versions := plain_claw_versions || (debts[d]).version;
    ELSIF slot IS NOT NULL THEN
      older_claw[d] := newest_claw[slot];
      newest_claw[slot] := d;
    END IF;
  END LOOP;
  IF owed > 0 THEN
    arrived := ARRAY(SELECT (f.priority, f.expires_at, f.serial, f.id, f.ordinality)::purse.share
                     FROM unnest(free) WITH ORDINALITY f WHERE f.amount > 0);
  END IF;

  FOR step IN
    SELECT s.*, s.moment IS DISTINCT FROM lead(s.moment) OVER (ORDER BY s.moment, s.rank, s.id, s.serial) AS ends_moment
    FROM (SELECT * FROM purse.steps(free, grants, holds, allowances, last_serial, until) WHERE until IS NOT NULL
          UNION ALL
          SELECT a.now, 0, 'verb', 0, 0, 0 WHERE until IS NULL
          UNION ALL
          SELECT '-infinity', 0, 'earlier debt', 0, 0, 0 WHERE until IS NOT NULL AND owed > 0) s
    ORDER BY s.moment, s.rank, s.id, s.serial
  LOOP
    EXIT WHEN cardinality(entries) >= most;
    late := NULL;
    IF step.kind = 'expiry' THEN
      slot := coalesce(step.n, new_slot[step.serial - a.last_serial]);
      late := CASE WHEN slot IS NOT NULL THEN ARRAY[purse.share_of(free[slot], slot)] END;

    ELSIF step.kind = 'start' THEN
      g := grants[step.n];
      rest := g.pending;
      g.pending := 0;
      grants[step.n] := g;
      free[step.n].amount := rest;
      a.pending := a.pending - rest;
      balance := balance + rest;
      entries := entries || purse.grant_entry('credit', step.moment, ARRAY[free[step.n]], rest);
      arrived := arrived || purse.share_of(free[step.n], step.n);

    ELSIF step.kind = 'period' THEN
      rest := greatest(least((allowances[step.n]).amount, purse.room(balance, a.pending, a.overdraft)), 0);
      reached := NULL;
      FOREACH g IN ARRAY purse.period_grants(allowances[step.n], (allowances[step.n]).period, rest, step.moment, last_serial) LOOP
        last_serial := g.serial;
        slot := cardinality(free) + 1;
        grants[slot] := g;
        free[slot] := purse.grant_share(g, g.amount);
        -- What lasts longer is the second of the two, and may be the only one.
        i := (reached IS NOT NULL OR rest <= (allowances[step.n]).rollover % (allowances[step.n]).amount)::integer;
        new_slot[step.serial + i - a.last_serial] := slot;
        reached := reached || free[slot];
        arrived := arrived || purse.share_of(free[slot], slot);
      END LOOP;
      IF rest > 0 THEN
        balance := balance + rest;
        entries := entries || purse.grant_entry('credit', step.moment, reached, rest);
      END IF;
      allowances[step.n] := purse.in_period(allowances[step.n], (allowances[step.n]).period);

    ELSIF step.kind IN ('lapse', 'verb') THEN
      IF step.kind = 'verb' THEN
        e := a.entry;
        back := coalesce(returned, '{}');
        -- A redating can have ended grants.
        late := CASE WHEN e.kind = 'redating' THEN ARRAY(
          SELECT (f.priority, f.expires_at, f.serial, f.id, f.ordinality)::purse.share
          FROM unnest(free) WITH ORDINALITY f WHERE f.expires_at <= a.now) END;
      ELSE
        o := holds[step.n];
        e := NULL;
        e.created_at := step.moment;
        e.kind := 'hold_expiry';
        e.delta := 0;
        e.order_id := o.id;
        entries := entries || e;
        lapsed := lapsed || o.id;
        rest := o.amount - coalesce(o.purse_undrawn, 0);
        back := purse.drawn_by(o);
        age := o.purse_version;
        a.held := a.held - o.amount;
        a.undrawn := a.undrawn - (o.amount - rest);
        plain := plain + rest;
      END IF;

      -- `plain` counts all points that come back, until they reach a grant or cancel a debt.
      is_release := e.kind NOT LIKE '%refund';
      own := CASE WHEN is_release THEN cardinality(back) ELSE 0 END;
      ages := array_fill(coalesce(age, 0), ARRAY[cardinality(back)]);
      reached := NULL;
      waiting := NULL;
      i := 0;
      WHILE i < cardinality(back) LOOP
        i := i + 1;
        part := back[i];
        rest := part.amount;
        slot := NULL;
        IF part.id <> 0 THEN
          slot := coalesce((slot_of -> purse.grant_name(part, true))::integer, (slot_of -> purse.grant_name(part, false))::integer,
                           cardinality(free_before) + part.serial - a.last_serial);
          rest := least(rest, coalesce((grants[slot]).clawed, 0));
          part := purse.share_of(free[slot], part.amount - rest);
          IF rest > 0 THEN
            g := grants[slot];
            g.clawed := g.clawed - rest;
            grants[slot] := g;
            IF i <= own THEN
              repaid := repaid || purse.share_of(part, rest);
              repaid_on := repaid_on || cardinality(entries);
            END IF;
          END IF;
        END IF;

        -- First they undo claw-backs: their grant's, newest first; or those of plain credits that are younger, oldest first.
        WHILE rest > 0 LOOP
          claw := CASE WHEN slot IS NULL THEN plain_claws[width_bucket(ages[i], plain_claw_versions) + 1] ELSE newest_claw[slot] END;
          EXIT WHEN claw IS NULL;
          IF claw = oldest AND covered > 0 THEN
            debts[claw] := purse.covered(debts[claw], cover);
            cover := NULL;
            covered := 0;
          END IF;
          halves := purse.undo(debts[claw], rest);
          debts[claw] := halves[1];
          undone := halves[2];
          rest := rest - undone.owed - purse.total(undone.cover)::bigint;
          owed := owed - undone.owed;
          plain := plain - undone.owed;
          FOREACH uncovered IN ARRAY undone.cover LOOP
            back := back || uncovered;
            ages := ages || undone.version;
          END LOOP;
          IF purse.is_undone(debts[claw]) AND slot IS NULL THEN
            plain_claw_versions := array_remove(plain_claw_versions, undone.version);
            plain_claws := array_remove(plain_claws, claw);
          ELSIF purse.is_undone(debts[claw]) THEN
            newest_claw[slot] := older_claw[claw];
          END IF;
        END LOOP;
        CONTINUE WHEN slot IS NULL OR part.amount = 0;

        plain := plain - part.amount;
        IF NOT is_release THEN
          reached := reached || part;
        ELSIF i > own THEN
          repaid := repaid || purse.share_of(part, -part.amount);
          repaid_on := repaid_on || cardinality(entries);
        ELSIF (grants[slot]).purse_waiting > 0 AND ages[i] < (grants[slot]).purse_waiting_version THEN
          -- Then they meet a revocation that waits for this hold.
          g := grants[slot];
          taken := least(part.amount, g.purse_waiting, purse.revocable(g));
          g.purse_waiting := nullif(g.purse_waiting - taken, 0);
          g.revoked := g.revoked + taken;
          grants[slot] := g;
          part.amount := part.amount - taken;
          revoking[slot] := coalesce(revoking[slot], 0) + taken;
          waiting := waiting || purse.share_of(part, slot);
        END IF;
        -- The rest are free.
        free[slot].amount := (free[slot]).amount + part.amount;
        IF part.expires_at <= step.moment THEN
          late := late || purse.share_of(part, slot);
        ELSIF owed > 0 THEN
          arrived := arrived || purse.share_of(part, slot);
        END IF;
      END LOOP;

      IF reached IS NOT NULL THEN
        a.entry := purse.with_shares(e, purse.netted(reached));
      END IF;
      IF waiting IS NOT NULL THEN
        FOR slot IN SELECT p.amount FROM unnest(waiting) p GROUP BY p.serial, p.id, p.amount ORDER BY p.serial, p.id LOOP
          CONTINUE WHEN revoking[slot] = 0;
          balance := balance - revoking[slot];
          entries := entries || purse.grant_entry(
            'revocation', step.moment, ARRAY[purse.share_of(free[slot], revoking[slot])], -revoking[slot]);
          revoking[slot] := 0;
        END LOOP;
      END IF;
    END IF;

    -- What is past its date expires.
    IF cardinality(late) > 1 THEN
      late := ARRAY(SELECT p FROM unnest(late) p ORDER BY p.expires_at, p.id, p.serial);
    END IF;
    FOREACH part IN ARRAY coalesce(late, '{}') LOOP
      slot := part.amount;
      rest := (free[slot]).amount;
      CONTINUE WHEN rest = 0;
      balance := balance - rest;
      entries := entries || purse.grant_entry('expiry', step.moment, ARRAY[free[slot]], -rest);
      free[slot].amount := 0;
      IF (grants[slot]).id IS NOT NULL THEN
        g := grants[slot];
        g.expired := g.expired + rest;
        grants[slot] := g;
      END IF;
    END LOOP;

    -- One repayment ends the moment: free grants in spending order, and then plain points, cover the oldest debts.
    CONTINUE WHEN (owed > 0 AND step.ends_moment) IS NOT TRUE;
    IF cardinality(arrived) > 1 THEN
      arrived := ARRAY(SELECT p FROM unnest(arrived) p ORDER BY p);
    END IF;
    FOREACH part IN ARRAY arrived || purse.plain_share(0) LOOP
      slot := nullif(part.amount, 0);
      rest := least(owed, coalesce((free[slot]).amount, plain));
      WHILE rest > 0 AND oldest <= cardinality(debts) LOOP
        taken := least(rest, (debts[oldest]).owed - covered);
        IF taken > 0 THEN
          cover := cover || purse.share_of(part, taken);
          covered := covered + taken;
          rest := rest - taken;
          owed := owed - taken;
          IF slot IS NULL THEN
            plain := plain - taken;
          ELSE
            free[slot].amount := (free[slot]).amount - taken;
            repaid := repaid || purse.share_of(part, taken);
            repaid_on := repaid_on || CASE step.kind WHEN 'verb' THEN 0 ELSE cardinality(entries) END;
          END IF;
        END IF;
        EXIT WHEN covered < (debts[oldest]).owed;
        debts[oldest] := purse.covered(debts[oldest], cover);
        cover := NULL;
        covered := 0;
        oldest := oldest + 1;
      END LOOP;
    END LOOP;
    arrived := NULL;
  END LOOP;
  IF covered > 0 THEN
    debts[oldest] := purse.covered(debts[oldest], cover);
  END IF;

  -- What repaid the debt of 0.2.0 goes on the wallet's next entry. One is made if it has forestalled the only one due.
  IF until IS NOT NULL AND repaid IS NOT NULL AND cardinality(entries) = 0 AND a.next_expiry <= until THEN
    entries := entries || purse.grant_entry('expiry', a.next_expiry, NULL, 0);
  END IF;
  a.repaid := NULL;
  IF repaid IS NOT NULL THEN
    FOR i, back IN
      SELECT CASE WHEN until IS NULL THEN p.n ELSE greatest(p.n, 1) END, array_agg(p.part)
      FROM (SELECT unnest(repaid_on), unnest(repaid)) p (n, part) GROUP BY 1
    LOOP
      IF i = 0 THEN
        a.entry := purse.with_repaid(a.entry, back);
      ELSIF i <= cardinality(entries) THEN
        entries[i] := purse.with_repaid(entries[i], back);
      ELSE
        a.repaid := back;
      END IF;
    END LOOP;
  END IF;

  FOR n IN 1 .. cardinality(entries) LOOP
    e := entries[n];
    a.version := a.version + 1;
    a.balance := a.balance + e.delta;
    e.user_id := a.user_id;
    e.asset := a.asset;
    e.version := a.version;
    e.balance := a.balance;
    entries[n] := e;
  END LOOP;
  a.debt := owed;
  a.last_serial := last_serial;
  a.entries := entries;
  a.lapsed := lapsed;
  a.allowances := coalesce(allowances, a.allowances);
  SELECT a.moved || array_agg(purse.share_of(s.free, (s.free).amount - coalesce((s.free_before).amount, 0)))
                    FILTER (WHERE (s.free).amount <> coalesce((s.free_before).amount, 0)),
         a.grants || array_agg(s.its_row) FILTER (WHERE (s.its_row).id IS NOT NULL AND (s.its_row *= s.row_before) IS NOT TRUE),
         a.debts || array_agg(s.debt) FILTER (WHERE s.debt *<> s.debt_before)
  INTO a.moved, a.grants, a.debts
  FROM (SELECT unnest(free), unnest(free_before), unnest(grants), unnest(grants_before), unnest(debts), unnest(debts_before))
    s (free, free_before, its_row, row_before, debt, debt_before);
  RETURN a;
END $$;
COMMENT ON FUNCTION purse.settle IS 'Internal: the account after what is due, or after all that follows from a verb''s entry.';

-- SECURITY DEFINER only to reach purse.settle. The views depend on this function, so its signature names no type that
-- an update drops. It needs the free points that expire by then, the grants that start by then, the holds that lapse by
-- then, the allowances that renew by then, and the debts that are owed. With a hold come the grants that it lists, the
-- claw-backs, and the grants that those list. A wallet that 0.2.0 left in debt needs all its free points and open holds.
CREATE OR REPLACE FUNCTION purse.advance(
  wallet purse.wallet, free purse.later_credit[], grants purse.credit_record[], holds purse.order_state[],
  debts purse.debt[], allowances purse.allowance[], until timestamptz,
  OUT balance bigint, OUT held bigint, OUT entries purse.entry[], OUT moved purse.later_credit[],
  OUT changed_grants purse.credit_record[], OUT changed_allowances purse.allowance[])
LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE SECURITY DEFINER
SET search_path = pg_catalog, pg_temp SET jit = off SET plan_cache_mode = force_generic_plan AS $$
DECLARE
  a purse.account := purse.account_of(wallet, until);
  change purse.later_credit;
BEGIN
  IF a.balance IS NULL OR isfinite(until) IS NOT TRUE THEN
    RETURN;
  END IF;
  a := purse.settle(a, a.first || ARRAY(SELECT purse.free_share(c) FROM unnest(free) c), grants,
                    (SELECT array_agg(purse.owing_of(d)) FROM unnest(debts) d), holds, allowances, until);
  balance := a.balance;
  held := a.held;
  entries := a.entries;
  changed_grants := coalesce(a.grants, '{}');
  changed_allowances := coalesce(a.allowances, '{}');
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
