-- The checks of purse.reconcile on each grant and revoked credit.

CREATE OR REPLACE FUNCTION purse.check_grants(who text, what text)
RETURNS TABLE (user_id text, asset text, problem text, expected numeric, actual numeric)
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  -- A grant of version 0.1.0 has the serial 0, and entries that do not name it. One that started before the cut may
  -- have lost entries.
  RETURN QUERY
  WITH summed AS NOT MATERIALIZED (
    SELECT g.user_id, g.asset, g.id, g.serial, sum(g.allocated) AS allocated, sum(g.lost) AS lost, sum(g.kept) AS kept
    FROM (
      SELECT p.user_id, p.asset, p.credit_id AS id, p.serial, p.delta AS allocated,
             CASE p.kind WHEN 'expiry' THEN -p.delta ELSE 0 END AS lost, 0::bigint AS kept
      FROM purse.entry_part p WHERE p.names_grants AND p.serial > 0 AND (who IS NULL OR (p.user_id, p.asset) = (who, what))
      UNION ALL
      SELECT c.user_id, c.asset, c.id, c.serial, 0, 0, c.remaining FROM purse.booked_credit c
      WHERE c.serial > 0 AND (who IS NULL OR (c.user_id, c.asset) = (who, what))
      UNION ALL
      SELECT o.user_id, o.asset, part.id, part.serial, 0, 0, part.amount
      FROM purse.order_state o CROSS JOIN unnest(o.credit_ids, o.purse_serials, o.credit_amounts) AS part (id, serial, amount)
      WHERE o.state = 'held' AND part.serial > 0 AND (who IS NULL OR (o.user_id, o.asset) = (who, what))) g
    GROUP BY g.user_id, g.asset, g.id, g.serial),
  compared AS NOT MATERIALIZED (
    SELECT coalesce(r.user_id, s.user_id) AS user_id, coalesce(r.asset, s.asset) AS asset, coalesce(r.id, s.id) AS id,
           coalesce(s.allocated, 0) AS allocated, coalesce(s.kept, 0) AS kept, coalesce(s.lost, 0) AS lost,
           coalesce(r.expired, 0) AS expired, r.amount, r.pending, r.amount - r.revoked AS unrevoked,
           r.pending > 0 OR s.id IS NULL AS unstarted,
           coalesce(s.kept, 0) + r.pending + r.expired AS accounted,
           r.serial > 0 AND (r.starts_at >= (SELECT j.since FROM purse.whole_journal j)
                             OR r.id = ANY ((SELECT j.older_ids FROM purse.whole_journal j)::bigint[])) AS whole
    FROM (SELECT * FROM purse.credit_record r WHERE (who IS NULL OR (r.user_id, r.asset) = (who, what))) r
    FULL JOIN summed s ON s.user_id = r.user_id AND s.asset = r.asset AND s.id = r.id AND s.serial = r.serial),
  wrong AS MATERIALIZED (
    SELECT * FROM compared c
    WHERE c.amount IS NULL OR c.accounted > c.amount
       OR c.whole AND (c.allocated <> c.kept OR c.lost <> c.expired OR c.unstarted AND c.pending <> c.unrevoked))
  SELECT x.user_id, x.asset, format('%s: credit %s', c.problem, x.id), c.expected, c.actual
  FROM wrong x CROSS JOIN LATERAL (VALUES
    ('grant_missing', 1, 0, x.amount IS NULL),
    ('grant_exceeded', x.amount::numeric, x.accounted, x.accounted > x.amount),
    ('grant', x.allocated, x.kept, x.whole AND x.allocated <> x.kept),
    ('unstarted', x.unrevoked, x.pending, x.whole AND x.unstarted AND x.pending <> x.unrevoked),
    ('expired', x.lost, x.expired, x.whole AND x.lost <> x.expired)
  ) AS c (problem, expected, actual, found)
  WHERE c.found;

  -- Free points wait in line under a copy of their grant's date.
  RETURN QUERY
  SELECT r.user_id, r.asset, format('grant_date: credit %s', r.id), extract(epoch FROM r.expires_at), extract(epoch FROM c.expires_at)
  FROM purse.credit_record r JOIN purse.booked_credit c ON c.user_id = r.user_id AND c.id = r.id AND c.serial = r.serial
  WHERE c.expires_at <> r.expires_at AND (who IS NULL OR (c.user_id, c.asset) = (who, what));
END $$;
COMMENT ON FUNCTION purse.check_grants(text, text) IS 'Internal: what each grant has free, held and expired against its allocations.';

CREATE OR REPLACE FUNCTION purse.check_revocations(who text, what text)
RETURNS TABLE (user_id text, asset text, problem text, expected numeric, actual numeric)
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  -- Several grants can share an id. A prune takes an allowance's old grants while its id lives on, so those add up only
  -- if the allowance itself was set after the cut.
  RETURN QUERY
  WITH compared AS NOT MATERIALIZED (
    SELECT coalesce(r.user_id, j.user_id) AS user_id, coalesce(r.asset, j.asset) AS asset, coalesce(r.id, j.id) AS id,
           coalesce(j.taken, 0) AS taken, coalesce(r.revoked, 0) AS revoked,
           coalesce(j.set_at, r.starts_at, '-infinity') >= (SELECT k.since FROM purse.whole_journal k)
             OR coalesce(r.id, j.id) = ANY ((SELECT k.older_ids FROM purse.whole_journal k)::bigint[]) AS whole
    FROM (
      SELECT g.user_id, g.asset, g.id, sum(g.revoked) AS revoked, min(g.starts_at) FILTER (WHERE g.purse_allowance IS NULL) AS starts_at
      FROM purse.credit_record g WHERE (who IS NULL OR (g.user_id, g.asset) = (who, what)) GROUP BY g.user_id, g.asset, g.id) r
    FULL JOIN (
      SELECT e.user_id, e.asset, coalesce(e.purse_credit_id, e.source_id, e.id) AS id,
             sum(coalesce(e.purse_revoked, e.receipt_amount)) FILTER (WHERE e.purse_allowance IS NULL) AS taken,
             max(e.created_at) FILTER (WHERE e.purse_allowance IS NOT NULL) AS set_at
      FROM purse.entry e
      WHERE (e.kind = 'revocation' OR e.purse_revoked > 0 OR e.purse_allowance IS NOT NULL)
        AND (who IS NULL OR (e.user_id, e.asset) = (who, what))
      GROUP BY 1, 2, 3
    ) j ON j.user_id = r.user_id AND j.asset = r.asset AND j.id = r.id)
  SELECT c.user_id, c.asset, format('revoked: credit %s', c.id), c.taken, c.revoked
  FROM compared c WHERE c.whole AND c.taken <> c.revoked;

  RETURN QUERY
  WITH wrong AS MATERIALIZED (
    SELECT r.user_id, r.asset, r.id, r.amount, r.revoked, r.clawed, r.purse_waiting AS waiting,
           coalesce(r.purse_waiting_version, 0) AS waiting_version, w.version
    FROM purse.credit_record r JOIN purse.wallet w ON w.user_id = r.user_id AND w.asset = r.asset
                                                  AND (who IS NULL OR (w.user_id, w.asset) = (who, what))
    WHERE r.revoked > r.amount OR r.clawed > r.revoked OR r.purse_waiting NOT BETWEEN 1 AND r.amount
       OR r.purse_waiting > 0 AND coalesce(r.purse_waiting_version, 0) NOT BETWEEN 1 AND w.version)
  SELECT x.user_id, x.asset, format('%s: credit %s', c.problem, x.id), c.expected::numeric, c.actual::numeric
  FROM wrong x CROSS JOIN LATERAL (VALUES
    ('revocations_exceed_credit', x.amount, x.revoked, x.revoked > x.amount),
    ('clawed', x.revoked, x.clawed, x.clawed > x.revoked),
    ('waiting', x.amount, x.waiting, x.waiting NOT BETWEEN 1 AND x.amount),
    ('waiting_version', x.version, x.waiting_version, x.waiting > 0 AND x.waiting_version NOT BETWEEN 1 AND x.version)
  ) AS c (problem, expected, actual, found)
  WHERE c.found;
END $$;
COMMENT ON FUNCTION purse.check_revocations(text, text) IS 'Internal: what each credit has had revoked against its entries.';
