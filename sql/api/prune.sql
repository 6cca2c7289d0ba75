-- purse.prune. It publishes the cut, and then deletes what prunable.sql lists, in steps of one transaction each.
-- A step deletes entries, remembers their keys and adds them to their wallets' totals, so the books reconcile after
-- any step, and a key is always in one place or the other. A verb looks in the journal first.
--
-- No step locks a wallet, or waits for a verb. A verb that names an order or a credit which a prune could reach locks
-- that entry FOR KEY SHARE before it reads what belongs to it. A step leaves a locked entry for the next run.

CREATE OR REPLACE FUNCTION purse.check_cut(before timestamptz) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  IF before IS NULL THEN
    RAISE null_value_not_allowed USING MESSAGE = 'before must not be NULL';
  ELSIF NOT isfinite(before) OR before > purse.now() - interval '90 days' THEN
    RAISE invalid_parameter_value USING
      MESSAGE = 'before must be a time at least 90 days back', HINT = 'A hold can stay open for that long.';
  END IF;
END $$;
COMMENT ON FUNCTION purse.check_cut IS 'Internal: raises an error for a time that purse.prune does not accept.';

CREATE OR REPLACE FUNCTION purse.begin_prune(before timestamptz) RETURNS text[]
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  -- The problems that only a whole history shows. The cut would hide them from the next prune.
  of_history constant text := '^(grant|unstarted|expired|revoked|transfer|payment|payment_refund): [a-z]+ ([0-9]+)$';
  wallet record;
  damaged text[] := '{}'::text[];
  ids bigint[] := '{}'::bigint[];
BEGIN
  PERFORM purse.check_cut(before);
  FOR wallet IN
    SELECT r.user_id, r.asset, array_remove(array_agg((regexp_match(r.problem, of_history))[2]::bigint), NULL) AS ids
    FROM purse.reconcile() r GROUP BY r.user_id, r.asset
  LOOP
    RAISE WARNING USING
      MESSAGE = format('the wallet of user %s in %s does not reconcile, and is not pruned',
                       to_json(wallet.user_id), to_json(wallet.asset)),
      HINT = 'See purse.reconcile().';
    damaged := damaged || ROW(wallet.user_id, wallet.asset)::text;
    ids := ids || wallet.ids;
  END LOOP;
  IF cardinality(ids) > 0 THEN
    FOR wallet IN
      SELECT DISTINCT e.user_id, e.asset FROM purse.entry e WHERE e.counterparty IS NOT NULL AND e.source_id = ANY (ids)
    LOOP
      CONTINUE WHEN ROW(wallet.user_id, wallet.asset)::text = ANY (damaged);
      RAISE WARNING 'the wallet of user % in % has a part in a damaged transfer or payment, and is not pruned',
        to_json(wallet.user_id), to_json(wallet.asset);
      damaged := damaged || ROW(wallet.user_id, wallet.asset)::text;
    END LOOP;
  END IF;
  INSERT INTO purse.pruning AS p (cut, damaged_ids) VALUES (before, ids)
  ON CONFLICT (only_row) DO UPDATE SET cut = greatest(p.cut, excluded.cut), damaged_ids = excluded.damaged_ids;
  RETURN damaged;
END $$;
COMMENT ON FUNCTION purse.begin_prune IS 'Internal: publishes the cut, and returns the wallets to pass over.';

CREATE OR REPLACE FUNCTION purse.prune_group(user_id text) RETURNS bigint
LANGUAGE sql STABLE RETURN 0::bigint;
COMMENT ON FUNCTION purse.prune_group IS 'Internal: users for whom this is the same may share a step of purse.prune.';

-- In the order of ids, which is that of the table's pages. The list spills to disk beyond work_mem.
-- In the stage records, lapsed_ids has the serial of each id: dumps name these functions, so their arguments stay.
CREATE OR REPLACE FUNCTION purse.prune_steps(stage text, before timestamptz, damaged text[])
RETURNS TABLE (ids bigint[], user_ids text[], lapsed_ids bigint[])
LANGUAGE plpgsql STABLE SECURITY DEFINER
SET search_path = pg_catalog, pg_temp SET work_mem = '16MB' SET enable_hashagg = off SET jit = off
SET plan_cache_mode = force_custom_plan AS $$
DECLARE
  step_size constant integer := 2000;
BEGIN
  RETURN QUERY
  SELECT array_agg(s.id), array_agg(s.user_id), array_agg(s.mark) FILTER (WHERE s.mark IS NOT NULL)
  FROM (SELECT g.*, row_number() OVER (PARTITION BY g.together ORDER BY g.id) / step_size AS step
        FROM (SELECT p.id, p.user_id, p.mark, purse.prune_group(p.user_id) AS together
              FROM (SELECT e.id, e.user_id, e.asset, CASE WHEN e.lapsed THEN e.id END AS mark
                    FROM purse.prunable(stage, before) e WHERE stage <> 'records'
                    UNION ALL
                    SELECT * FROM purse.prunable_grants(before) WHERE stage = 'records') p
              WHERE cardinality(damaged) = 0 OR ROW(p.user_id, p.asset)::text <> ALL (damaged)) g) s
  GROUP BY s.together, s.step ORDER BY s.together, s.step;
END $$;
COMMENT ON FUNCTION purse.prune_steps IS 'Internal: one stage of purse.prune, cut into steps.';

CREATE OR REPLACE FUNCTION purse.remember_keys(user_ids text[], idem_keys text[]) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  -- Keys are per user where their unique index says so.
  IF EXISTS (SELECT FROM pg_constraint c
             WHERE c.conrelid = 'purse.entry'::regclass AND c.conname = 'entry_key' AND cardinality(c.conkey) > 1) THEN
    INSERT INTO purse.pruned_user_key (hash, user_id)
    SELECT purse.user_key_hash(k.user_id, k.idem_key), k.user_id
    FROM unnest(user_ids, idem_keys) AS k (user_id, idem_key) WHERE k.idem_key IS NOT NULL;
  ELSE
    INSERT INTO purse.pruned_key (hash)
    SELECT purse.key_hash(k.idem_key) FROM unnest(idem_keys) AS k (idem_key) WHERE k.idem_key IS NOT NULL
    ON CONFLICT DO NOTHING;
  END IF;
END $$;
COMMENT ON FUNCTION purse.remember_keys IS 'Internal: keeps these keys from ever being spent again.';

-- The filter on user_id only says which shard is meant, and one server is spared the cost of planning it. In a
-- collation that no index has, it cannot tempt the planner to walk a user's whole history. IS TRUE keeps it from
-- entry_time likewise.
CREATE OR REPLACE FUNCTION purse.prune_entries(before timestamptz, ids bigint[], user_ids text[], lapsed_ids bigint[])
RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  unsharded constant boolean := purse.prune_group(user_ids[1]) = 0;
  locked bigint[];
  gone record;
BEGIN
  SELECT array_agg(l.id) INTO locked
  FROM (SELECT e.id FROM purse.entry e
        WHERE e.id = ANY (ids) AND (unsharded OR e.user_id = ANY (user_ids COLLATE "default"))
          AND (e.created_at < before) IS TRUE
        FOR UPDATE SKIP LOCKED) l;
  IF lapsed_ids IS NOT NULL THEN
    lapsed_ids := ARRAY(SELECT o.id FROM purse.order_state o
                        WHERE o.id = ANY (lapsed_ids) AND o.state = 'paid'
                          AND (unsharded OR o.user_id = ANY (user_ids COLLATE "default")));
    locked := ARRAY(SELECT unnest(locked) EXCEPT SELECT unnest(lapsed_ids));
  END IF;
  IF coalesce(cardinality(locked), 0) = 0 THEN
    RETURN;
  END IF;

  DELETE FROM purse.order_state o WHERE o.id = ANY (locked) AND (unsharded OR o.user_id = ANY (user_ids COLLATE "default"));
  WITH deleted AS (
    DELETE FROM purse.entry e WHERE e.id = ANY (locked) AND (unsharded OR e.user_id = ANY (user_ids COLLATE "default"))
    RETURNING e.id, e.user_id, e.asset, e.idem_key, e.kind, e.version, e.delta, e.balance)
  SELECT array_agg(d.id) AS ids, array_agg(d.user_id) AS user_ids, array_agg(d.asset) AS assets, array_agg(d.idem_key) AS idem_keys,
         array_agg(d.kind) AS kinds, array_agg(d.version) AS versions, array_agg(d.delta) AS deltas,
         array_agg(d.balance) AS balances
  INTO gone FROM deleted d;

  DELETE FROM purse.debt d
  USING unnest(gone.ids, gone.user_ids, gone.assets, gone.kinds, gone.versions) AS g (id, user_id, asset, kind, version)
  WHERE d.user_id = g.user_id AND d.asset = g.asset AND d.owner_id = CASE g.kind WHEN 'revocation' THEN 0 ELSE g.id END
    AND (d.owner = 'order' OR d.owner = 'claw_back' AND d.version = g.version)
    AND (unsharded OR d.user_id = ANY (user_ids COLLATE "default"));
  PERFORM purse.remember_keys(gone.user_ids, gone.idem_keys);
  INSERT INTO purse.pruned_total AS t (user_id, asset, entries, last_version, delta, weight)
  SELECT g.user_id, g.asset, count(*), max(g.version), sum(g.delta), sum(g.balance + g.delta::numeric * g.version)
  FROM unnest(gone.user_ids, gone.assets, gone.kinds, gone.versions, gone.deltas, gone.balances)
       AS g (user_id, asset, kind, version, delta, balance)
  WHERE g.kind IS NOT NULL GROUP BY g.user_id, g.asset
  ON CONFLICT (user_id, asset) DO UPDATE
  SET entries = t.entries + excluded.entries, last_version = greatest(t.last_version, excluded.last_version),
      delta = t.delta + excluded.delta, weight = t.weight + excluded.weight;
END $$;
COMMENT ON FUNCTION purse.prune_entries IS 'Internal: deletes those of these entries that no verb is using.';

-- An allowance's entry is still there, so a revocation may be at its grants, or have clawed one back since it was listed.
-- redate_category names no entry, and locks the grants themselves.
CREATE OR REPLACE FUNCTION purse.prune_grants(ids bigint[], user_ids text[], serials bigint[]) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  locked bigint[];
  gone record;
BEGIN
  SELECT coalesce(array_agg(l.id), '{}') INTO locked
  FROM (SELECT e.id FROM purse.entry e WHERE e.id = ANY (ids) AND e.user_id = ANY (user_ids COLLATE "default")
        FOR UPDATE SKIP LOCKED) l;
  WITH listed AS MATERIALIZED (
    SELECT r.id, r.user_id, r.serial
    FROM purse.credit_record r JOIN unnest(ids, user_ids, serials) AS l (id, user_id, serial) USING (id, user_id, serial)
    WHERE r.user_id = ANY (user_ids COLLATE "default") FOR UPDATE OF r SKIP LOCKED),
  deleted AS (
    DELETE FROM purse.credit_record r USING listed
    WHERE r.user_id = listed.user_id AND r.id = listed.id AND r.serial = listed.serial
      AND r.user_id = ANY (user_ids COLLATE "default")
      AND NOT EXISTS (SELECT FROM purse.entry e
                      WHERE e.id = r.id AND e.user_id = r.user_id AND e.id <> ALL (locked)
                        AND e.user_id = ANY (user_ids COLLATE "default"))
      AND NOT EXISTS (SELECT FROM purse.debt d
                      WHERE d.user_id = r.user_id AND d.asset = r.asset AND d.owner_id = r.id AND d.owner_serial = r.serial
                        AND d.owed > 0 AND d.user_id = ANY (user_ids COLLATE "default"))
    RETURNING r.id, r.user_id, r.asset, r.serial, r.clawed)
  SELECT array_agg(d.id) AS ids, array_agg(d.user_id) AS user_ids, array_agg(d.asset) AS assets, array_agg(d.serial) AS serials
  INTO gone FROM deleted d WHERE d.clawed > 0;

  DELETE FROM purse.debt d USING unnest(gone.ids, gone.user_ids, gone.assets, gone.serials) AS g (id, user_id, asset, serial)
  WHERE d.user_id = g.user_id AND d.asset = g.asset AND d.owner_id = g.id AND d.owner_serial = g.serial
    AND d.user_id = ANY (user_ids COLLATE "default");
END $$;
COMMENT ON FUNCTION purse.prune_grants IS 'Internal: deletes those of these grants that no verb is using, and their claw-backs.';

CREATE OR REPLACE FUNCTION purse.prune_step(stage text, before timestamptz, ids bigint[], user_ids text[], lapsed_ids bigint[])
RETURNS void
LANGUAGE plpgsql SECURITY DEFINER
SET search_path = pg_catalog, pg_temp SET enable_seqscan = off SET jit = off SET plan_cache_mode = force_custom_plan AS $$
DECLARE
  highest bigint[];
BEGIN
  -- This row's lock also makes two prunes take turns.
  UPDATE purse.pruning p SET deleting = true WHERE before <= p.cut RETURNING p.last_ids INTO highest;
  IF NOT FOUND THEN
    RAISE object_not_in_prerequisite_state USING MESSAGE = 'the books were reset while purse.prune was running';
  END IF;
  IF stage = 'records' THEN
    PERFORM purse.prune_grants(ids, user_ids, lapsed_ids);
  ELSE
    PERFORM purse.prune_entries(before, ids, user_ids, lapsed_ids);
  END IF;
  highest := ARRAY(SELECT max(id) FROM unnest(highest || ids) AS id GROUP BY id >> 48);
  UPDATE purse.pruning SET deleting = false, last_ids = highest;
END $$;
COMMENT ON FUNCTION purse.prune_step IS 'Internal: carries out one row of purse.prune_steps.';

-- A procedure that commits can be neither SECURITY DEFINER nor have a search_path of its own. So this one uses no
-- operator and no unqualified name, and leaves all work to functions that can.
CREATE OR REPLACE PROCEDURE purse.prune(before timestamptz)
LANGUAGE plpgsql AS $$
DECLARE
  damaged pg_catalog.text[];
  stage pg_catalog.text;
  step pg_catalog.record;
BEGIN
  PERFORM purse.check_cut(before);
  COMMIT;
  SET TRANSACTION ISOLATION LEVEL READ COMMITTED;
  damaged := purse.begin_prune(before);
  FOREACH stage IN ARRAY '{orders, sequels, credits, remainders, records}'::pg_catalog.text[] LOOP
    COMMIT;
    SET TRANSACTION ISOLATION LEVEL READ COMMITTED;
    FOR step IN SELECT s.ids, s.user_ids, s.lapsed_ids FROM purse.prune_steps(stage, before, damaged) s LOOP
      COMMIT;
      SET TRANSACTION ISOLATION LEVEL READ COMMITTED;
      PERFORM purse.prune_step(stage, before, step.ids, step.user_ids, step.lapsed_ids);
    END LOOP;
  END LOOP;
END $$;
COMMENT ON PROCEDURE purse.prune IS
  'Deletes the entries and declines dated before this time, at least 90 days back, but for those still in use. '
  'It commits as it goes, and can be stopped and run again. CALL it outside a transaction block.';
