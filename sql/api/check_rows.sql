-- The checks of purse.reconcile on what no sum would show: terms, dates, lists and settings.

CREATE OR REPLACE VIEW purse.logged_setting AS
SELECT DISTINCT ON (a.user_id, a.asset, s.key) a.user_id, a.asset, s.key AS name,
       CASE s.key WHEN 'frozen' THEN (s.value = 'true')::integer ELSE s.value::bigint END AS value
FROM purse.admin_action a CROSS JOIN jsonb_each_text(a.after) s
WHERE a.action IN ('freeze_wallet', 'unfreeze_wallet', 'allow_overdraft')
ORDER BY a.user_id, a.asset, s.key, a.created_at DESC, a.id DESC;
COMMENT ON VIEW purse.logged_setting IS 'Internal: what each wallet''s freeze, as 0 or 1, and overdraft were last set to, since 0.3.0.';

CREATE OR REPLACE FUNCTION purse.check_rows(who text, what text)
RETURNS TABLE (user_id text, asset text, problem text, expected numeric, actual numeric)
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  RETURN QUERY
  SELECT m.user_id, m.asset, m.problem, 0::numeric, count(*)::numeric
  FROM (SELECT * FROM purse.misstated_grants(who, what) UNION ALL SELECT * FROM purse.misstated_debts(who, what)
        UNION ALL SELECT * FROM purse.misstated_allowances(who, what) UNION ALL SELECT * FROM purse.misstated_limits(who, what)
        UNION ALL SELECT * FROM purse.misstated_orders(who, what) UNION ALL SELECT * FROM purse.misstated_refs(who, what)) m
  GROUP BY m.user_id, m.asset, m.problem;

  -- Even where the journal no longer states these rows, it says that there are some.
  RETURN QUERY
  SELECT e.user_id, e.asset, format('%s_missing: credit %s', CASE e.kind WHEN 'pending' THEN 'grant' ELSE 'allowance' END, e.id),
         1::numeric, 0::numeric
  FROM purse.entry e
  LEFT JOIN purse.credit_record r ON r.user_id = e.user_id AND r.id = e.id
  LEFT JOIN purse.allowance a ON a.user_id = e.user_id AND a.asset = e.asset AND a.name = e.purse_allowance
  WHERE (e.kind = 'pending' OR e.kind IS NOT NULL AND e.purse_allowance IS NOT NULL)
    AND CASE e.kind WHEN 'pending' THEN r.id IS NULL ELSE a.name IS NULL END AND (who IS NULL OR (e.user_id, e.asset) = (who, what));

  RETURN QUERY
  SELECT s.user_id, s.asset, s.name, s.value::numeric,
         CASE s.name WHEN 'frozen' THEN w.frozen::integer ELSE coalesce(w.purse_overdraft, 0) END::numeric
  FROM purse.logged_setting s LEFT JOIN purse.wallet w ON w.user_id = s.user_id AND w.asset = s.asset
  WHERE s.value <> CASE s.name WHEN 'frozen' THEN coalesce(w.frozen, false)::integer ELSE coalesce(w.purse_overdraft, 0) END
    AND (who IS NULL OR (s.user_id, s.asset) = (who, what));

  RETURN QUERY
  SELECT r.user_id, r.asset, 'last_serial', max(r.serial)::numeric, coalesce(max(w.purse_grants), 0)::numeric
  FROM purse.credit_record r JOIN purse.wallet w ON w.user_id = r.user_id AND w.asset = r.asset
  WHERE r.serial > coalesce(w.purse_grants, 0) AND (who IS NULL OR (w.user_id, w.asset) = (who, what))
  GROUP BY r.user_id, r.asset;

  RETURN QUERY
  SELECT w.user_id, w.asset, 'next_expiry', extract(epoch FROM w.credit_expires_at), extract(epoch FROM w.purse_next_expiry)
  FROM purse.wallet w
  WHERE (w.purse_next_expiry > w.credit_expires_at OR w.credit_expires_at IS NULL AND w.credit_id IS NOT NULL)
    AND (who IS NULL OR (w.user_id, w.asset) = (who, what));

  -- Free points wait in line under a copy of their grant's priority.
  RETURN QUERY
  SELECT r.user_id, r.asset, format('grant_priority: credit %s', r.id), r.priority::numeric, q.priority::numeric
  FROM purse.credit_record r JOIN purse.booked_credit q ON q.user_id = r.user_id AND q.id = r.id AND q.serial = r.serial
  WHERE q.priority <> r.priority AND (who IS NULL OR (q.user_id, q.asset) = (who, what));
END $$;
COMMENT ON FUNCTION purse.check_rows IS 'Internal: each row against what the journal or the log states of it.';
