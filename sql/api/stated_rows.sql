-- The rows beside a wallet as its journal states them. Each function here lists those that are stored otherwise, with
-- what they should be. purse.reconcile reports them, and purse.repair_wallet writes them. No rule is applied: facts are
-- only looked up and added.
--
-- An entry's own columns say what it did to an order and to the free points of grants. For everything else, the last
-- entry that a call makes in a wallet has purse_rows: the rows that the call changed, as it left them, by these keys.
--
--   grant ID SERIAL        except that a later expiry may add to `expired` without stating the row again
--   debt VERSION SERIAL    one that is gone owes 0 and lists nothing
--   allowance NAME
--   hold ID                only an open one that is renewed, or rests on the overdraft
--
-- Entries of 0.1.0 and 0.2.0 state no rows. What the journal does not state is taken to be as it is stored.
--
-- `g` is a stated row with its types. It is made in a select list, as Citus takes no STABLE function in FROM.

-- A row may have been stated again by any later entry that is pruned.
CREATE OR REPLACE VIEW purse.last_stated AS
SELECT DISTINCT ON (e.user_id, e.asset, r.key) e.user_id, e.asset, r.key, r.value, e.version
FROM purse.entry e LEFT JOIN purse.pruned_total p ON p.user_id = e.user_id AND p.asset = e.asset
CROSS JOIN jsonb_each(e.purse_rows) r
WHERE e.purse_rows IS NOT NULL AND e.version > coalesce(p.last_version, 0)
ORDER BY e.user_id, e.asset, r.key, e.version DESC;
COMMENT ON VIEW purse.last_stated IS 'Internal: the last form of each row that the journal is sure of.';

-- A prune deletes a grant once its entry is gone, or if it is an allowance's and started before the cut.
CREATE OR REPLACE FUNCTION purse.misstated_grants(who text, what text)
RETURNS TABLE (user_id text, asset text, problem text, should_be jsonb)
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  RETURN QUERY
  SELECT s.user_id, s.asset, format('grant_row: credit %s', (g).id), s.value || jsonb_build_object('expired', (g).expired + s.lost)
  FROM (
    SELECT l.user_id, l.asset, l.value, jsonb_populate_record(NULL::purse.credit_record, l.value) AS g, coalesce(-sum(x.delta), 0) AS lost
    FROM purse.last_stated l
    LEFT JOIN purse.entry x
      ON x.user_id = l.user_id AND x.asset = l.asset AND x.kind = 'expiry' AND x.version > l.version
         AND format('grant %s %s', x.credit_ids[1], x.purse_serials[1]) = l.key AND (who IS NULL OR (x.user_id, x.asset) = (who, what))
    WHERE l.key LIKE 'grant %' AND (who IS NULL OR (l.user_id, l.asset) = (who, what))
    GROUP BY l.user_id, l.asset, l.value) s
  LEFT JOIN purse.credit_record r
    ON r.user_id = s.user_id AND r.id = (s.value -> 'id')::bigint AND r.serial = (s.value -> 'serial')::bigint
       AND (who IS NULL OR r.user_id = who)
  LEFT JOIN purse.entry e
    ON e.user_id = s.user_id AND e.id = (s.value -> 'id')::bigint AND (who IS NULL OR (e.user_id, e.asset) = (who, what))
  WHERE (r.asset, r.amount, r.priority, r.category, r.starts_at, r.expires_at, r.by_transfer, r.purse_allowance, r.pending,
         r.revoked, r.clawed, r.expired, r.purse_waiting, r.purse_waiting_version) IS DISTINCT FROM
        (s.asset, (g).amount, (g).priority, (g).category, (g).starts_at, (g).expires_at, (g).by_transfer, (g).purse_allowance, (g).pending,
         (g).revoked, (g).clawed, (g).expired + s.lost, (g).purse_waiting, (g).purse_waiting_version)
    AND (r.id IS NOT NULL OR CASE WHEN (g).purse_allowance IS NULL THEN e.id IS NOT NULL
                                  ELSE (g).starts_at >= (SELECT j.since FROM purse.whole_journal j) END);

  -- A row that no entry made.
  RETURN QUERY
  SELECT r.user_id, r.asset, format('grant_row: credit %s', r.id), jsonb_build_object('gone', true, 'id', r.id, 'serial', r.serial)
  FROM purse.credit_record r
  LEFT JOIN purse.pruned_total p ON p.user_id = r.user_id AND p.asset = r.asset
  LEFT JOIN purse.entry e ON e.user_id = r.user_id AND e.asset = r.asset AND e.id = r.id AND e.kind IN ('credit', 'pending', 'allowance', 'transfer_in')
  LEFT JOIN purse.last_stated s ON s.user_id = r.user_id AND s.asset = r.asset AND s.key = format('grant %s %s', r.id, r.serial)
  WHERE p.user_id IS NULL AND s.key IS NULL AND (e.id IS NULL OR e.purse_rows IS NOT NULL)
    AND (who IS NULL OR (r.user_id, r.asset) = (who, what));
END $$;
COMMENT ON FUNCTION purse.misstated_grants IS 'Internal: the rows of purse.credit_record that differ from the journal.';

-- A prune deletes a covered debt along with its owner.
CREATE OR REPLACE FUNCTION purse.misstated_debts(who text, what text)
RETURNS TABLE (user_id text, asset text, problem text, should_be jsonb)
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  RETURN QUERY
  SELECT s.user_id, s.asset, format('debt_row: version %s', (g).version),
         s.value || jsonb_build_object('gone', (g).owed = 0 AND (g).credit_ids IS NULL)
  FROM (SELECT l.*, jsonb_populate_record(NULL::purse.debt, l.value) AS g, (l.value -> 'version')::bigint AS made,
               (l.value -> 'owner_id')::bigint AS owner_id, (l.value -> 'owner_serial')::bigint AS owner_serial
        FROM purse.last_stated l WHERE l.key LIKE 'debt %' AND (who IS NULL OR (l.user_id, l.asset) = (who, what))) s
  LEFT JOIN purse.debt d
    ON d.user_id = s.user_id AND d.asset = s.asset AND d.version = s.made AND d.owner_id = s.owner_id AND d.owner_serial = s.owner_serial
  LEFT JOIN purse.pruned_total p ON p.user_id = s.user_id AND p.asset = s.asset
  LEFT JOIN purse.entry e ON e.user_id = s.user_id AND e.asset = s.asset AND e.id = s.owner_id AND e.order_id = e.id
  LEFT JOIN purse.credit_record r ON r.user_id = s.user_id AND r.asset = s.asset AND r.id = s.owner_id AND r.serial = s.owner_serial
  WHERE CASE WHEN d.owner IS NOT NULL
             THEN (d.owner, d.owed, d.credit_ids, d.purse_serials, d.credit_amounts, d.credit_expiries) IS DISTINCT FROM
                  ((g).owner, (g).owed, (g).credit_ids, (g).purse_serials, (g).credit_amounts, (g).credit_expiries)
             ELSE (g).owed > 0 OR (g).credit_ids IS NOT NULL
                  AND (p.user_id IS NULL OR coalesce(e.id, r.id) IS NOT NULL OR s.owner_id = 0 AND s.made > p.last_version) END;

  -- A row that no entry made.
  RETURN QUERY
  SELECT d.user_id, d.asset, format('debt_row: version %s', d.version),
         jsonb_build_object('gone', true, 'version', d.version, 'owner_id', d.owner_id, 'owner_serial', d.owner_serial)
  FROM purse.debt d
  LEFT JOIN purse.pruned_total p ON p.user_id = d.user_id AND p.asset = d.asset
  LEFT JOIN purse.last_stated s ON s.user_id = d.user_id AND s.asset = d.asset AND s.key = format('debt %s %s', d.version, d.owner_serial)
  WHERE d.version > coalesce(p.last_version, -1) AND (s.value -> 'owner_id')::bigint IS DISTINCT FROM d.owner_id
    AND (who IS NULL OR (d.user_id, d.asset) = (who, what));
END $$;
COMMENT ON FUNCTION purse.misstated_debts IS 'Internal: the rows of purse.debt that differ from the journal.';

-- In a wallet that is full, a period can pass without an entry.
CREATE OR REPLACE FUNCTION purse.misstated_allowances(who text, what text)
RETURNS TABLE (user_id text, asset text, problem text, should_be jsonb)
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  RETURN QUERY
  SELECT s.user_id, s.asset, format('allowance_row: credit %s', (g).credit_id), s.value
  FROM (SELECT l.*, jsonb_populate_record(NULL::purse.allowance, l.value) AS g FROM purse.last_stated l) s
  LEFT JOIN purse.allowance a
    ON a.user_id = s.user_id AND a.asset = s.asset AND a.name = s.value ->> 'name' AND (who IS NULL OR a.user_id = who)
  WHERE s.key LIKE 'allowance %' AND (who IS NULL OR (s.user_id, s.asset) = (who, what))
    AND ((a.credit_id, a.amount, a.rollover, a.priority, a.category, a.every::text, a.anchor, a.time_zone, a.ends_at) IS DISTINCT FROM
         ((g).credit_id, (g).amount, (g).rollover, (g).priority, (g).category, (g).every::text, (g).anchor, (g).time_zone, (g).ends_at)
         OR (a.period, a.renews_at, a.period_start, a.running_until) IS DISTINCT FROM
            ((g).period, (g).renews_at, (g).period_start, (g).running_until)
            AND (a.period > (g).period AND a.period_start >= (g).renews_at) IS NOT TRUE);

  RETURN QUERY
  SELECT a.user_id, a.asset, format('allowance_row: credit %s', a.credit_id), jsonb_build_object('gone', true, 'name', a.name)
  FROM purse.allowance a
  LEFT JOIN purse.pruned_total p ON p.user_id = a.user_id AND p.asset = a.asset
  LEFT JOIN purse.entry e ON e.user_id = a.user_id AND e.asset = a.asset AND e.purse_allowance = a.name AND e.kind IS NOT NULL
  WHERE p.user_id IS NULL AND e.id IS NULL AND (who IS NULL OR (a.user_id, a.asset) = (who, what));
END $$;
COMMENT ON FUNCTION purse.misstated_allowances IS 'Internal: the rows of purse.allowance that differ from the journal.';

-- Half a day's grace, as a zone's rules can change within a window.
CREATE OR REPLACE FUNCTION purse.is_window(anchor timestamptz, every interval, zone text, since timestamptz, until timestamptz)
RETURNS boolean LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  grace constant interval := CASE WHEN date_trunc('day', every) > '0' THEN interval '12 hours' ELSE '0' END;
  n bigint;
BEGIN
  IF NOT (isfinite(since) AND isfinite(until)) THEN
    RETURN false;
  END IF;
  n := purse.period_at(anchor, every, zone, since + grace);
  RETURN purse.period_start(anchor, every, zone, n) - since BETWEEN -grace AND grace
     AND purse.period_start(anchor, every, zone, n + 1) - until BETWEEN -grace AND grace;
END $$;
COMMENT ON FUNCTION purse.is_window IS 'Internal: whether a limit with these terms has a window between those times.';

-- The log has a limit's terms but for its value.
CREATE OR REPLACE FUNCTION purse.misstated_limits(who text, what text)
RETURNS TABLE (user_id text, asset text, problem text, should_be jsonb)
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  RETURN QUERY
  SELECT x.user_id, x.asset, format('limit_row: limit %s', to_json(x.name)),
         CASE WHEN x.terms IS NULL THEN jsonb_build_object('gone', true, 'name', x.name)
              ELSE x.terms || jsonb_build_object('tag', coalesce((g).tag, ''), 'value', CASE WHEN (g).tag IS NULL THEN '' ELSE nullif(x.value, '') END)
         END
  FROM (
    SELECT coalesce(s.user_id, l.user_id) AS user_id, coalesce(s.asset, l.asset) AS asset, coalesce(s.name, l.name) AS name, s.terms,
           jsonb_populate_record(NULL::purse.spending_limit, s.terms) AS g,
           l.amount, l.every, l.anchor, l.time_zone, l.tag, l.value, l.window_start, l.window_end
    FROM (SELECT DISTINCT ON (a.user_id, a.asset, coalesce(a.after, a.before) ->> 'name')
                 a.user_id, a.asset, coalesce(a.after, a.before) ->> 'name' AS name, a.after AS terms
          FROM purse.admin_action a
          WHERE a.action IN ('set_limit', 'remove_limit') AND (who IS NULL OR (a.user_id, a.asset) = (who, what))
          ORDER BY a.user_id, a.asset, coalesce(a.after, a.before) ->> 'name', a.created_at DESC, a.id DESC) s
    FULL JOIN (SELECT * FROM purse.spending_limit l WHERE who IS NULL OR (l.user_id, l.asset) = (who, what)) l
      ON l.user_id = s.user_id AND l.asset = s.asset AND l.name = s.name) x
  WHERE CASE
    WHEN (x.amount, x.every::text, x.anchor, x.time_zone, nullif(x.tag, ''), nullif(x.value, '') IS NULL) IS DISTINCT FROM
         ((g).amount, (g).every::text, (g).anchor, (g).time_zone, (g).tag, (g).tag IS NULL) THEN true
    WHEN x.terms IS NULL THEN false
    ELSE NOT purse.is_window(x.anchor, x.every, x.time_zone, x.window_start, x.window_end) END;
END $$;
COMMENT ON FUNCTION purse.misstated_limits IS 'Internal: the rows of purse.spending_limit that differ from purse.admin_log.';
