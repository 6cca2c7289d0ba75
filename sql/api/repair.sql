-- purse.repair_wallet. It works in layers, each from the journal and the layers before it: the rows that stated_rows.sql
-- and stated_orders.sql list, the free points of grants, the wallet's row, and its limits. What the journal does
-- not say, it leaves as it is. Then it reconciles the wallet, and undoes everything if any problem is left.

-- A row with "gone" needs only its key. Columns that a DBA has added keep their values.
CREATE OR REPLACE FUNCTION purse.put_rows(who text, what text, relation regclass, key text[], data text[], wanted jsonb[])
RETURNS void LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  one jsonb;
BEGIN
  FOR one IN
    SELECT r || jsonb_build_object('user_id', who, 'asset', what) FROM unnest(wanted) r ORDER BY r @> '{"gone": true}' DESC
  LOOP
    IF one @> '{"gone": true}' THEN
      EXECUTE format('DELETE FROM %s WHERE %s', relation,
                     (SELECT string_agg(format('%I = %L', name, one ->> name), ' AND ') FROM unnest(key) AS name));
    ELSE
      EXECUTE format('INSERT INTO %1$s (%2$s) SELECT %2$s FROM jsonb_populate_record(NULL::%1$s, %3$L) ON CONFLICT (%4$s) DO UPDATE SET %5$s',
                     relation, array_to_string(key || data, ', '), one, array_to_string(key, ', '),
                     (SELECT string_agg(format('%1$I = excluded.%1$I', name), ', ') FROM unnest(data) AS name));
    END IF;
  END LOOP;
END $$;
COMMENT ON FUNCTION purse.put_rows IS 'Internal: writes or deletes these rows of one wallet, given as JSON.';

CREATE OR REPLACE FUNCTION purse.put_wallet(who text, what text, columns jsonb) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  EXECUTE format('UPDATE purse.wallet SET %s WHERE user_id = %L AND asset = %L',
                 (SELECT string_agg(format('%I = %L', c.key, c.value), ', ') FROM jsonb_each_text(columns) c), who, what);
END $$;
COMMENT ON FUNCTION purse.put_wallet IS 'Internal: sets these columns of a wallet''s row.';

CREATE OR REPLACE FUNCTION purse.repair_rows(who text, what text) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  shares constant text[] := '{credit_ids, purse_serials, credit_amounts, credit_expiries}'::text[];
BEGIN
  PERFORM purse.put_rows(who, what, 'purse.credit_record', '{user_id, id, serial}',
    '{asset, amount, priority, category, starts_at, expires_at, by_transfer, purse_allowance, pending, revoked, clawed, expired,
      purse_waiting, purse_waiting_version}', ARRAY(SELECT m.should_be FROM purse.misstated_grants(who, what) m));
  PERFORM purse.put_rows(who, what, 'purse.debt', '{user_id, asset, owner_id, owner_serial, version}',
    '{owner, owed}' || shares, ARRAY(SELECT m.should_be FROM purse.misstated_debts(who, what) m));
  PERFORM purse.put_rows(who, what, 'purse.allowance', '{user_id, asset, name}',
    '{credit_id, amount, rollover, priority, category, every, anchor, time_zone, ends_at, period, renews_at, period_start, running_until}',
    ARRAY(SELECT m.should_be FROM purse.misstated_allowances(who, what) m));
  PERFORM purse.put_rows(who, what, 'purse.order_state', '{id, user_id}',
    '{asset, state, amount, refunded, order_ref, expires_at, purse_version, purse_paid_at, purse_undrawn, purse_returned}' || shares,
    ARRAY(SELECT m.should_be FROM purse.misstated_orders(who, what) m));
  PERFORM purse.put_rows(who, what, 'purse.order_ref', '{user_id, asset, order_ref}', '{order_id}',
    ARRAY(SELECT m.should_be FROM purse.misstated_refs(who, what) m));
END $$;
COMMENT ON FUNCTION purse.repair_rows IS 'Internal: sets a wallet''s grants, debts, allowances and orders to what the journal states.';

-- Grants that 0.2.0 made are not stated, but the checks add up what has been revoked and has expired of each credit.
CREATE OR REPLACE FUNCTION purse.repair_totals(who text, what text) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  wrong record;
BEGIN
  FOR wrong IN
    SELECT split_part(c.problem, ':', 1) AS total, split_part(c.problem, ' ', 3)::bigint AS id, c.expected
    FROM (SELECT * FROM purse.check_grants(who, what) UNION ALL SELECT * FROM purse.check_revocations(who, what)) c
    WHERE c.problem ~ '^(expired|revoked):'
  LOOP
    CONTINUE WHEN (SELECT count(*) FROM purse.credit_record r WHERE r.user_id = who AND r.id = wrong.id) <> 1;
    EXECUTE format('UPDATE purse.credit_record SET %I = %s WHERE user_id = %L AND id = %s', wrong.total, wrong.expected, who, wrong.id);
  END LOOP;
END $$;
COMMENT ON FUNCTION purse.repair_totals IS 'Internal: sets what is revoked and expired of a credit that has just one grant.';

CREATE OR REPLACE FUNCTION purse.repair_limits(who text, what text) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  moment constant timestamptz := purse.now();
  wanted jsonb[];
  names text[];
BEGIN
  SELECT array_agg(m.should_be || jsonb_build_object(
           'spent', 0, 'held', 0, 'window_start', purse.period_start(l.anchor, l.every, l.time_zone, n),
           'window_end', purse.period_start(l.anchor, l.every, l.time_zone, n + 1)))
  INTO wanted
  FROM purse.misstated_limits(who, what) m CROSS JOIN jsonb_populate_record(NULL::purse.spending_limit, m.should_be) l
  CROSS JOIN purse.period_at(l.anchor, l.every, l.time_zone, moment) AS n
  WHERE m.should_be -> 'value' IS DISTINCT FROM 'null';
  PERFORM purse.put_rows(who, what, 'purse.spending_limit', '{user_id, asset, name}',
                         '{amount, every, anchor, time_zone, tag, value, spent, held, window_start, window_end}', wanted);
  SELECT array_agg(l.name) INTO names FROM purse.spending_limit l WHERE (l.user_id, l.asset) = (who, what);
  PERFORM purse.recount_limits(who, what, names) WHERE names IS NOT NULL;
  PERFORM purse.put_wallet(who, what, jsonb_build_object('purse_limits', cardinality(names)));
END $$;
COMMENT ON FUNCTION purse.repair_limits IS 'Internal: sets a wallet''s limits to what the log says, and counts each again.';

-- 0.1.0's entries do not name the grants that they brought, and a grant that started before the cut may have lost entries.
CREATE OR REPLACE FUNCTION purse.knows_free_points(who text, what text, since timestamptz) RETURNS boolean
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  has_doubt boolean;
  transfers bigint[];
BEGIN
  SELECT bool_or(e.created_at < since OR e.idem_key IS NOT NULL AND e.purse_since_0_2 IS NULL OR 0 = ANY (e.purse_serials)),
         array_agg(e.source_id) FILTER (WHERE e.kind = 'transfer_in' AND e.credit_ids IS NULL)
  INTO has_doubt, transfers
  FROM purse.entry e WHERE (e.user_id, e.asset) = (who, what) AND e.kind IN ('credit', 'pending', 'allowance', 'transfer_in');
  IF has_doubt THEN
    RETURN false;
  ELSIF transfers IS NULL THEN
    RETURN true;
  END IF;
  RETURN (SELECT count(*) FROM purse.entry e WHERE e.id = ANY (transfers) AND e.purse_since_0_2) = cardinality(transfers);
END $$;
COMMENT ON FUNCTION purse.knows_free_points IS 'Internal: whether the journal says what is free of every grant of a wallet.';

-- What is free of a grant is what its entries have moved, less what is on hold. Of a grant whose row is not stated, the
-- copy of its terms in the queue is as good a witness as the row, so that stays.
CREATE OR REPLACE FUNCTION purse.repair_free_points(who text, what text, since timestamptz) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  is_known constant boolean := purse.knows_free_points(who, what, since);
  queue jsonb[];
  first jsonb;
  total numeric;
  next_expiry timestamptz;
BEGIN
  WITH summed AS MATERIALIZED (
    SELECT g.id, g.serial, sum(g.amount) AS remaining
    FROM (SELECT p.credit_id AS id, p.serial, p.delta AS amount FROM purse.entry_part p
          WHERE (p.user_id, p.asset) = (who, what) AND p.names_grants AND p.serial > 0
          UNION ALL
          SELECT part.id, part.serial, -part.amount
          FROM purse.order_state o CROSS JOIN unnest(o.credit_ids, o.purse_serials, o.credit_amounts) AS part (id, serial, amount)
          WHERE (o.user_id, o.asset) = (who, what) AND o.state = 'held') g
    GROUP BY g.id, g.serial),
  whole AS MATERIALIZED (
    SELECT r.id, r.serial, r.priority, r.expires_at, coalesce(m.remaining, 0) AS remaining, s.key IS NOT NULL AS is_stated
    FROM purse.credit_record r LEFT JOIN summed m ON m.id = r.id AND m.serial = r.serial
    LEFT JOIN purse.last_stated s ON (s.user_id, s.asset) = (who, what) AND s.key = format('grant %s %s', r.id, r.serial)
    WHERE (r.user_id, r.asset) = (who, what) AND r.serial > 0 AND r.starts_at >= since),
  merged AS (
    SELECT DISTINCT coalesce(g.id, q.id) AS id, coalesce(g.serial, q.serial) AS purse_serial, coalesce(g.remaining, q.remaining) AS remaining,
           CASE WHEN g.is_stated OR q.id IS NULL THEN g.priority ELSE q.priority END AS purse_priority,
           CASE WHEN g.is_stated OR q.id IS NULL THEN g.expires_at ELSE q.expires_at END AS expires_at
    FROM whole g FULL JOIN (SELECT * FROM purse.booked_credit q WHERE (q.user_id, q.asset) = (who, what)) q
      ON q.id = g.id AND q.serial = g.serial
    WHERE g.id IS NOT NULL OR NOT is_known)
  SELECT array_agg(jsonb_build_object('id', m.id, 'purse_serial', m.purse_serial, 'purse_priority', m.purse_priority,
                                      'expires_at', m.expires_at, 'remaining', m.remaining)
                   ORDER BY m.purse_priority, m.expires_at, m.purse_serial, m.id), coalesce(sum(m.remaining), 0), min(m.expires_at)
  INTO queue, total, next_expiry FROM merged m WHERE m.remaining > 0 AND m.id IS NOT NULL;

  DELETE FROM purse.later_credit l WHERE (l.user_id, l.asset) = (who, what);
  PERFORM purse.put_rows(who, what, 'purse.later_credit', '{user_id, asset, expires_at, id, purse_serial}', '{purse_priority, remaining}',
                         queue[2 :]);
  first := queue[1];
  -- Without the journal's word, the wallet's total is all that could show that a grant's points are lost.
  PERFORM purse.put_wallet(who, what, jsonb_build_object(
    'credit_id', first -> 'id', 'credit_remaining', first -> 'remaining', 'credit_expires_at', first -> 'expires_at',
    'purse_credit_priority', nullif(first -> 'purse_priority', '50'), 'purse_credit_serial', nullif(first -> 'purse_serial', '0'),
    'purse_next_expiry', nullif(next_expiry, (first ->> 'expires_at')::timestamptz))
    || CASE WHEN is_known THEN jsonb_build_object('expiring', total) ELSE '{}' END);
END $$;
COMMENT ON FUNCTION purse.repair_free_points IS 'Internal: sets the queue of a wallet''s free grants to what the journal adds up to.';

-- Where a date comes from a row that the journal does not state, the wallet's copy is as good a witness, so that stays.
CREATE OR REPLACE FUNCTION purse.repair_summary(who text, what text) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  w record;
  pruned record;
  journal record;
  holds record;
  grants record;
  debts record;
  stated text[];
  next_period timestamptz;
BEGIN
  SELECT x.frozen, x.purse_overdraft, x.next_hold_expiry, x.purse_next_start, x.purse_grants, x.purse_debt INTO w
  FROM purse.wallet x WHERE (x.user_id, x.asset) = (who, what);
  SELECT p.delta, p.last_version INTO pruned FROM purse.pruned_total p WHERE (p.user_id, p.asset) = (who, what);
  stated := ARRAY(SELECT s.key FROM purse.last_stated s WHERE (s.user_id, s.asset) = (who, what));
  SELECT coalesce(sum(e.delta), 0) + coalesce(pruned.delta, 0) AS balance, greatest(max(e.version), pruned.last_version, 0) AS version,
         array_agg(e.id) FILTER (WHERE e.kind = 'hold' AND e.purse_expires_at IS NULL) AS undated
  INTO journal FROM purse.entry e WHERE (e.user_id, e.asset) = (who, what) AND e.kind IS NOT NULL;
  SELECT coalesce(sum(o.amount), 0) AS held, sum(o.purse_undrawn) AS undrawn, min(o.expires_at) AS next,
         bool_or(o.id = ANY (journal.undated)) AS has_doubt
  INTO holds FROM purse.order_state o WHERE (o.user_id, o.asset) = (who, what) AND o.state = 'held';
  SELECT nullif(sum(r.pending), 0) AS pending, min(r.starts_at) FILTER (WHERE r.pending > 0) AS next, max(r.serial) AS serial,
         bool_or(r.pending > 0 AND format('grant %s %s', r.id, r.serial) <> ALL (stated)) AS has_doubt
  INTO grants FROM purse.credit_record r WHERE (r.user_id, r.asset) = (who, what);
  SELECT sum(d.owed) AS owed, max(d.version) FILTER (WHERE d.owner = 'claw_back' AND d.owner_id = 0) AS last_claw_back
  INTO debts FROM purse.debt d WHERE (d.user_id, d.asset) = (who, what);
  SELECT min(a.renews_at) INTO next_period FROM purse.allowance a WHERE (a.user_id, a.asset) = (who, what);

  PERFORM purse.put_wallet(who, what, jsonb_build_object(
    'balance', journal.balance, 'version', journal.version, 'held', holds.held, 'purse_undrawn', holds.undrawn,
    'purse_shortfall', nullif(greatest(holds.held - journal.balance, 0), 0),
    'next_hold_expiry', coalesce(CASE WHEN holds.has_doubt THEN w.next_hold_expiry END, holds.next),
    'purse_pending', grants.pending, 'purse_next_start', coalesce(CASE WHEN grants.has_doubt THEN w.purse_next_start END, grants.next),
    'purse_grants', nullif(greatest(grants.serial, w.purse_grants), 0), 'purse_last_claw_back', debts.last_claw_back,
    'purse_debt', coalesce(debts.owed, CASE WHEN EXISTS (SELECT FROM unnest(stated) AS key WHERE key LIKE 'debt %')
                                              OR pruned.last_version > 0 AND w.purse_debt IS NOT NULL THEN 0 END),
    'purse_next_period', next_period));
  FOR w IN SELECT s.name, s.value FROM purse.logged_setting s WHERE (s.user_id, s.asset) = (who, what) LOOP
    PERFORM purse.put_wallet(who, what, CASE w.name WHEN 'frozen' THEN jsonb_build_object('frozen', w.value)
                                                    ELSE jsonb_build_object('purse_overdraft', nullif(w.value, 0)) END);
  END LOOP;
END $$;
COMMENT ON FUNCTION purse.repair_summary IS 'Internal: sets a wallet''s row to the sum of its entries and of its other rows.';

CREATE OR REPLACE FUNCTION purse.refuse_repair(why text, problems purse.problem[], hint text) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  RAISE object_not_in_prerequisite_state USING
    MESSAGE = 'the wallet cannot be repaired: ' || why, HINT = hint,
    DETAIL = (SELECT string_agg(format('%s (expected %s, actual %s)', p.problem, p.expected, coalesce(p.actual::text, 'NULL')), E'\n')
              FROM unnest(problems[: 20]) p);
END $$;
COMMENT ON FUNCTION purse.refuse_repair IS 'Internal: raises the error of purse.repair_wallet, with the first of these problems.';

CREATE OR REPLACE FUNCTION purse.repair_wallet(user_id anycompatible, reason text, asset text DEFAULT 'points')
RETURNS SETOF purse.problem
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp
SET enable_seqscan = off SET enable_nestloop = off SET enable_mergejoin = off SET jit = off SET plan_cache_mode = force_custom_plan AS $$
DECLARE
  who constant text := purse.user_text(user_id);
  what constant text := purse.checked_name(coalesce(asset, 'points'), 'asset');
  from_backup constant text := 'Copy the rows that are named from a backup, and repair the wallet again.';
  since timestamptz;
  had_row boolean;
  problems purse.problem[];
  remaining purse.problem[];
BEGIN
  IF reason IS NULL THEN
    RAISE null_value_not_allowed USING MESSAGE = 'reason must not be NULL';
  ELSIF reason = '' THEN
    RAISE invalid_parameter_value USING MESSAGE = 'reason must not be empty';
  END IF;
  PERFORM purse.use_one_connection();
  -- The first lock keeps a prune's steps away. lock_wallet would work out what is due, which damage can make impossible.
  SELECT p.cut INTO since FROM purse.pruning p FOR SHARE;
  PERFORM 1 FROM purse.wallet w WHERE w.user_id = who AND w.asset = what FOR NO KEY UPDATE;
  had_row := FOUND;
  problems := ARRAY(SELECT p::purse.problem FROM purse.check_books(who, what) p);
  IF cardinality(problems) = 0 THEN
    RETURN;
  END IF;

  remaining := ARRAY(SELECT p FROM unnest(problems) p
                     WHERE p.problem ~ '^(version_gap|running_balance|unknown_kind|transfer:|payment:|payment_refund:)'
                        OR p.problem = 'version' AND p.actual > p.expected);
  IF cardinality(remaining) > 0 THEN
    PERFORM purse.refuse_repair('entries are missing, or do not add up', remaining,
                                'Copy the entries from a backup into purse.entry, and repair the wallet again.');
  END IF;
  IF NOT EXISTS (SELECT 1 FROM purse.pruned_total t WHERE t.user_id = who AND t.asset = what) THEN
    since := '-infinity';
  END IF;
  IF NOT had_row THEN
    IF NOT purse.knows_free_points(who, what, since) THEN
      PERFORM purse.refuse_repair('its row is gone, and old or pruned entries do not say which of its points expire', problems, from_backup);
    END IF;
    -- A call that has opened it meanwhile keeps it locked until it ends.
    INSERT INTO purse.wallet AS w (user_id, asset) VALUES (who, what) ON CONFLICT ON CONSTRAINT wallet_pkey DO UPDATE SET held = w.held;
  END IF;

  PERFORM purse.repair_rows(who, what);
  PERFORM purse.repair_totals(who, what);
  PERFORM purse.repair_free_points(who, what, since);
  PERFORM purse.repair_summary(who, what);
  PERFORM purse.repair_limits(who, what);

  remaining := ARRAY(SELECT p::purse.problem FROM purse.check_books(who, what) p);
  IF EXISTS (SELECT FROM unnest(remaining) p WHERE p.problem LIKE 'limit_row:%') THEN
    PERFORM purse.refuse_repair('the log does not keep a limit''s value', remaining, 'Call purse.set_limit, and repair the wallet again.');
  ELSIF cardinality(remaining) > 0 THEN
    PERFORM purse.refuse_repair('its entries do not say enough, as some are pruned or of an earlier release', remaining, from_backup);
  END IF;
  PERFORM purse.log_action('repair_wallet', who, what, (SELECT jsonb_agg(to_jsonb(p) - '{user_id, asset}'::text[]) FROM unnest(problems) p),
                           '[]', reason);
  RETURN QUERY SELECT * FROM unnest(problems);
END $$;
COMMENT ON FUNCTION purse.repair_wallet IS
  'Sets whatever is derived from a wallet''s journal to what the journal says, and returns the rows of purse.reconcile that '
  'this cleared. If it cannot clear them all, it raises 55000 and changes nothing.';
