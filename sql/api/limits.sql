-- Setting and removing limits. The verbs enforce them.

CREATE OR REPLACE FUNCTION purse.checked_window(every interval) RETURNS interval
LANGUAGE plpgsql IMMUTABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  months numeric;
  days numeric;
  minutes numeric;
BEGIN
  IF isfinite(every) THEN
    months := 12 * extract(year FROM every) + extract(month FROM every);
    days := extract(day FROM every);
    minutes := extract(epoch FROM every - date_trunc('day', every)) / 60;
    IF num_nonnulls(nullif(months, 0), nullif(days, 0), nullif(minutes, 0)) = 1 AND extract(second FROM every) = 0
       AND (months BETWEEN 1 AND 1200 OR days BETWEEN 1 AND 36525 OR minutes BETWEEN 1 AND 36525 * 24 * 60) THEN
      RETURN every;
    END IF;
  END IF;
  RAISE invalid_parameter_value USING
    MESSAGE = 'every must be whole minutes, whole days or whole months, only one of these, and at most 100 years';
END $$;
COMMENT ON FUNCTION purse.checked_window IS 'Internal: returns the length of a limit''s window; raises an error for any other interval.';

-- The caller holds the wallet. The cost is that of its entries since the earliest of these limits' windows began.
CREATE OR REPLACE FUNCTION purse.recount_limits(the_user text, the_asset text, names text[]) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp
SET enable_seqscan = off SET enable_sort = off SET enable_nestloop = off SET jit = off AS $$
DECLARE
  who constant text COLLATE "C" := the_user;
  what constant text COLLATE "C" := the_asset;
  -- While it has no statistics, the planner would read all of the wallet's limits for a list of names, but not for a range.
  first_name constant text COLLATE "C" := (SELECT min(n COLLATE "C") FROM unnest(names) n);
  last_name constant text COLLATE "C" := (SELECT max(n COLLATE "C") FROM unnest(names) n);
  since timestamptz;
  older bigint;
  counted record;
BEGIN
  WITH zeroed AS (
    UPDATE purse.spending_limit l SET spent = 0, held = 0
    WHERE l.user_id = who AND l.asset = what AND l.name = ANY (names COLLATE "C") AND l.name BETWEEN first_name AND last_name
    RETURNING l.window_start)
  SELECT min(z.window_start) INTO since FROM zeroed z;
  -- A wallet's entries are dated in the order of their versions. IS TRUE keeps the planner from entry_time.
  SELECT e.version INTO older FROM purse.entry e
  WHERE e.user_id = who AND e.asset = what AND e.version > 0 AND (e.created_at < since) IS TRUE ORDER BY e.version DESC LIMIT 1;

  FOR counted IN
    SELECT u.name, sum(u.paid - u.refunded) AS spent, sum(u.held) AS held,
           array_agg(u.order_id) FILTER (WHERE u.undated) AS undated_ids, array_agg(u.paid_at) FILTER (WHERE u.undated) AS dates
    FROM purse.limit_use u
    WHERE u.user_id = who AND u.asset = what AND u.name = ANY (names COLLATE "C") AND u.name BETWEEN first_name AND last_name
      AND u.version > coalesce(older, 0)
    GROUP BY u.name
  LOOP
    UPDATE purse.spending_limit l SET spent = least(counted.spent, 9223372036854775807), held = counted.held
    WHERE l.user_id = who AND l.asset = what AND l.name = counted.name;
    -- A refund must know that its order was counted, and earlier releases did not date a capture there.
    FOR i IN 1 .. coalesce(cardinality(counted.undated_ids), 0) LOOP
      UPDATE purse.order_state o SET purse_paid_at = counted.dates[i] WHERE o.id = counted.undated_ids[i] AND o.user_id = who;
    END LOOP;
  END LOOP;
END $$;
COMMENT ON FUNCTION purse.recount_limits IS 'Internal: sets these limits'' counters to what the journal and the open holds say.';

-- Without the value, which may be personal and could never be taken out of the log.
CREATE OR REPLACE FUNCTION purse.logged_limit(l purse.spending_limit) RETURNS jsonb
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp SET TimeZone = 'UTC' SET IntervalStyle = postgres AS $$
BEGIN
  RETURN CASE WHEN l.name IS NOT NULL THEN
    jsonb_build_object('name', l.name, 'amount', l.amount, 'every', l.every, 'anchor', l.anchor, 'time_zone', l.time_zone,
                       'tag', nullif(l.tag, '')) END;
END $$;
COMMENT ON FUNCTION purse.logged_limit IS 'Internal: a limit''s terms as purse.admin_log shows them. NULL for no limit.';

-- Both functions update the wallet's row, so that a transaction with an older snapshot gets 40001.
CREATE OR REPLACE FUNCTION purse.set_limit(
  user_id anycompatible, name text, amount bigint, asset text DEFAULT 'points', every interval DEFAULT '1 month',
  anchor timestamptz DEFAULT NULL, time_zone text DEFAULT 'UTC', tag text DEFAULT NULL, value text DEFAULT NULL)
RETURNS SETOF purse.limits
LANGUAGE plpgsql ROWS 1 SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET enable_seqscan = off SET jit = off AS $$
DECLARE
  new purse.spending_limit;
  window_now bigint;
  old purse.spending_limit;
BEGIN
  new.user_id := purse.user_text(user_id);
  new.name := purse.checked_name(name, 'name');
  IF amount IS NULL THEN
    RAISE null_value_not_allowed USING MESSAGE = 'amount must not be NULL';
  ELSIF amount < 0 THEN
    RAISE invalid_parameter_value USING MESSAGE = 'amount must be at least 0';
  END IF;
  new.amount := amount;
  new.asset := purse.checked_name(coalesce(asset, 'points'), 'asset');
  new.every := purse.checked_window(coalesce(every, '1 month'));
  new.time_zone := purse.checked_time_zone(coalesce(time_zone, 'UTC'));
  new.anchor := coalesce(purse.checked_anchor(anchor), timestamp '2001-01-01' AT TIME ZONE new.time_zone);
  new.tag := CASE WHEN num_nonnulls(tag, value) > 0 THEN purse.checked_name(tag, 'tag') ELSE '' END;
  new.value := CASE WHEN tag IS NOT NULL THEN purse.checked_name(value, 'value') ELSE '' END;

  PERFORM FROM @extschema@.lock_wallet(new.user_id, new.asset);
  IF NOT FOUND THEN
    RETURN;
  END IF;
  window_now := purse.period_at(new.anchor, new.every, new.time_zone, purse.now());
  new.window_start := purse.period_start(new.anchor, new.every, new.time_zone, window_now);
  new.window_end := purse.period_start(new.anchor, new.every, new.time_zone, window_now + 1);
  DELETE FROM purse.spending_limit l WHERE l.user_id = new.user_id AND l.asset = new.asset AND l.name = new.name
  RETURNING l.* INTO old;
  INSERT INTO purse.spending_limit (user_id, asset, name, amount, spent, held, window_start, window_end, every, anchor,
                                    time_zone, tag, value)
  VALUES (new.user_id, new.asset, new.name, new.amount, 0, 0, new.window_start, new.window_end, new.every, new.anchor,
          new.time_zone, new.tag, new.value);
  UPDATE purse.wallet w SET purse_limits = coalesce(w.purse_limits, 0) + num_nulls(old.name)
  WHERE w.user_id = new.user_id AND w.asset = new.asset;
  IF (purse.logged_limit(old), old.value) IS DISTINCT FROM (purse.logged_limit(new), new.value) THEN
    PERFORM purse.log_action('set_limit', new.user_id, new.asset, purse.logged_limit(old), purse.logged_limit(new));
  END IF;
  PERFORM purse.recount_limits(new.user_id, new.asset, ARRAY[new.name]);
  RETURN QUERY SELECT * FROM purse.limits l WHERE l.user_id = new.user_id AND l.asset = new.asset AND l.name = new.name;
END $$;
COMMENT ON FUNCTION purse.set_limit IS
  'Limits what a wallet spends in each window of time: all of it, or the calls whose details have this tag and value. '
  'Returns the limit''s row, or no row without a wallet.';

CREATE OR REPLACE FUNCTION purse.remove_limit(user_id anycompatible, name text, asset text DEFAULT 'points') RETURNS boolean
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET enable_seqscan = off SET jit = off AS $$
DECLARE
  the_user constant text COLLATE "C" := purse.user_text(user_id);
  the_name constant text COLLATE "C" := purse.checked_name(name, 'name');
  the_asset constant text COLLATE "C" := purse.checked_name(coalesce(asset, 'points'), 'asset');
  old purse.spending_limit;
BEGIN
  PERFORM FROM @extschema@.lock_wallet(the_user, the_asset);
  DELETE FROM purse.spending_limit l WHERE l.user_id = the_user AND l.asset = the_asset AND l.name = the_name
  RETURNING l.* INTO old;
  IF NOT FOUND THEN
    RETURN false;
  END IF;
  UPDATE purse.wallet w SET purse_limits = nullif(w.purse_limits - 1, 0) WHERE w.user_id = the_user AND w.asset = the_asset;
  PERFORM purse.log_action('remove_limit', the_user, the_asset, purse.logged_limit(old), NULL);
  RETURN true;
END $$;
COMMENT ON FUNCTION purse.remove_limit IS 'Removes a limit, and says whether there was one.';
