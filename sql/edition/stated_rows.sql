-- Writes purse.entry.purse_rows, as extension/storage/stated_rows.cpp does. sql/api/stated_rows.sql describes it.

CREATE OR REPLACE FUNCTION purse.stating_rows(a purse.account) RETURNS purse.account
LANGUAGE plpgsql STABLE AS $$
DECLARE
  last constant integer := coalesce(cardinality(a.entries), 0);
  e purse.entry := CASE WHEN last > 0 THEN a.entries[last] ELSE a.entry END;
BEGIN
  -- Of two forms of one row, the later counts here too.
  SELECT jsonb_strip_nulls(jsonb_object_agg(r.key, r.value - 'n' ORDER BY r.value -> 'n')) INTO e.purse_rows
  FROM (
    SELECT format('grant %s %s', g.id, g.serial), to_jsonb(g)
    FROM (SELECT id, serial, amount, priority, category, starts_at, expires_at, by_transfer, purse_allowance, pending, revoked, clawed,
                 expired, purse_waiting, purse_waiting_version, ordinality AS n
          FROM unnest(a.grants) WITH ORDINALITY) g
    UNION ALL
    SELECT format('debt %s %s', d.version, d.owner_serial), to_jsonb(d)
    FROM (SELECT x.version, x.owner_id, x.owner_serial, x.owner, x.owed, l.credit_ids, l.purse_serials, l.credit_amounts, l.credit_expiries
          FROM purse.latest(a.debts) x CROSS JOIN purse.with_shares(NULL, x.cover) l) d
    UNION ALL
    SELECT 'allowance ' || al.name, to_jsonb(al)
    FROM (SELECT name, credit_id, amount, rollover, category, priority, anchor, time_zone, ends_at, period, renews_at, period_start,
                 running_until, format('P%sM%sD', 12 * extract(year FROM every) + extract(month FROM every), extract(day FROM every)) AS every
          FROM unnest(a.allowances)) al
    UNION ALL
    SELECT format('hold %s', o.id), to_jsonb(o)
    FROM (SELECT id, state, amount, refunded, expires_at, purse_version, purse_undrawn, credit_ids, purse_serials, credit_amounts,
                 credit_expiries, ordinality AS n
          FROM unnest(a.orders) WITH ORDINALITY
          WHERE state = 'held' AND (purse_undrawn > 0 OR (a.entry).kind = 'hold_renewal')) o
  ) r (key, value);
  IF last > 0 THEN
    a.entries[last] := e;
  ELSIF e.kind IS NOT NULL THEN
    a.entry := e;
  END IF;
  RETURN a;
END $$;
COMMENT ON FUNCTION purse.stating_rows IS 'Internal: has the account''s last entry state the rows that are to be saved with it.';
