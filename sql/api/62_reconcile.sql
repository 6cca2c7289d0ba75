-- purse.reconcile and its checks. They are STABLE, so all read the caller's one snapshot, in which every call has
-- either happened or not. They compare what is booked with what is booked, so the clock plays no part.
--
-- Three passes over purse.entry do the work, and none sorts it. Each check first picks out the rows that are wrong,
-- joining on user_id so that this can run shard by shard, and only then spells out what is wrong with them.

CREATE OR REPLACE FUNCTION purse.check_journal()
RETURNS TABLE (user_id text, asset text, problem text, expected numeric, actual numeric)
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  -- If each entry's balance is the sum of the deltas so far, then of n entries the one with version v has its delta
  -- in n + 1 - v balances. That checks the running balances without putting the entries in order.
  RETURN QUERY
  WITH wrong AS MATERIALIZED (
    SELECT coalesce(w.user_id, j.user_id) AS user_id, coalesce(w.asset, j.asset) AS asset, w.balance, w.version,
           coalesce(j.total, 0) AS total, coalesce(j.entries, 0) AS entries, j.last_version, j.drift
    FROM purse.wallet w
    FULL JOIN (
      SELECT e.user_id, e.asset, sum(e.delta) AS total, count(*) AS entries, max(e.version) AS last_version,
             sum(e.balance) - (count(*) + 1) * sum(e.delta) + sum(e.delta::numeric * e.version) AS drift
      FROM purse.entry e WHERE e.kind IS NOT NULL GROUP BY e.user_id, e.asset
    ) j ON j.user_id = w.user_id AND j.asset = w.asset
    WHERE w.balance IS DISTINCT FROM coalesce(j.total, 0) OR w.version <> coalesce(j.entries, 0)
       OR j.last_version <> j.entries OR j.drift <> 0)
  SELECT x.user_id, x.asset, c.problem, c.expected, c.actual
  FROM wrong x CROSS JOIN LATERAL (VALUES
    ('balance', x.total, x.balance::numeric),
    ('version', coalesce(x.last_version, 0), x.version),
    ('version_gap', coalesce(x.last_version, 0), x.entries),
    ('running_balance', 0, CASE WHEN x.last_version = x.entries THEN x.drift ELSE 0 END)
  ) AS c (problem, expected, actual)
  WHERE c.expected IS DISTINCT FROM c.actual;
END $$;
COMMENT ON FUNCTION purse.check_journal IS 'Internal: each wallet''s balance and version against its entries.';

CREATE OR REPLACE FUNCTION purse.check_holds()
RETURNS TABLE (user_id text, asset text, problem text, expected numeric, actual numeric)
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  RETURN QUERY
  WITH wrong AS MATERIALIZED (
    SELECT coalesce(w.user_id, h.user_id) AS user_id, coalesce(w.asset, h.asset) AS asset, w.held,
           coalesce(h.total, 0) AS total, h.first_expiry, w.next_hold_expiry
    FROM purse.wallet w
    FULL JOIN (
      SELECT o.user_id, o.asset, sum(o.amount) AS total, min(o.expires_at) AS first_expiry
      FROM purse.order_state o WHERE o.state = 'held' GROUP BY o.user_id, o.asset
    ) h ON h.user_id = w.user_id AND h.asset = w.asset
    WHERE w.held IS DISTINCT FROM coalesce(h.total, 0) OR h.first_expiry < coalesce(w.next_hold_expiry, 'infinity'))
  SELECT x.user_id, x.asset, 'held', x.total, x.held::numeric FROM wrong x WHERE x.held IS DISTINCT FROM x.total
  UNION ALL
  SELECT x.user_id, x.asset, 'next_hold_expiry', extract(epoch FROM x.first_expiry),
         extract(epoch FROM x.next_hold_expiry)
  FROM wrong x WHERE x.first_expiry < coalesce(x.next_hold_expiry, 'infinity');
END $$;
COMMENT ON FUNCTION purse.check_holds IS 'Internal: what each wallet has on hold against its open holds.';

CREATE OR REPLACE FUNCTION purse.check_credits()
RETURNS TABLE (user_id text, asset text, problem text, expected numeric, actual numeric)
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  RETURN QUERY
  WITH wallet AS NOT MATERIALIZED (
    SELECT coalesce(w.user_id, c.user_id) AS user_id, coalesce(w.asset, c.asset) AS asset, w.expiring,
           w.balance - w.held AS available, coalesce(w.credit_remaining, 0) + coalesce(c.total, 0) AS total
    FROM purse.wallet w
    FULL JOIN (
      SELECT l.user_id, l.asset, sum(l.remaining) AS total FROM purse.later_credit l GROUP BY l.user_id, l.asset
    ) c ON c.user_id = w.user_id AND c.asset = w.asset),
  wrong AS MATERIALIZED (
    SELECT * FROM wallet x WHERE x.expiring IS DISTINCT FROM x.total OR x.total > x.available)
  SELECT x.user_id, x.asset, 'expiring', x.total, x.expiring::numeric
  FROM wrong x WHERE x.expiring IS DISTINCT FROM x.total
  UNION ALL
  SELECT x.user_id, x.asset, 'credits_exceed_balance', x.available, x.total FROM wrong x WHERE x.total > x.available;
END $$;
COMMENT ON FUNCTION purse.check_credits IS 'Internal: each wallet''s expiring credits against its balance.';

CREATE OR REPLACE FUNCTION purse.check_orders()
RETURNS TABLE (user_id text, asset text, problem text, expected numeric, actual numeric)
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  -- Only orders that were held or refunded have more than their one entry, and so anything to compare.
  RETURN QUERY
  WITH touched AS NOT MATERIALIZED (
    SELECT coalesce(o.user_id, j.user_id) AS user_id, coalesce(o.asset, j.asset) AS asset,
           coalesce(o.id, j.order_id) AS id,
           coalesce(j.refunds, 0) AS refunds, coalesce(o.refunded, 0) AS refunded,
           coalesce(j.captured, -plain.delta, 0) AS charged,
           CASE WHEN o.state = 'paid' THEN o.amount ELSE 0 END AS paid,
           CASE WHEN j.closings = 0 THEN coalesce(j.set_aside, 0) ELSE 0 END AS still_set_aside,
           CASE WHEN o.state = 'held' THEN o.amount ELSE 0 END AS held
    FROM (
      SELECT e.user_id, e.asset, e.order_id,
             sum(e.delta) FILTER (WHERE e.kind = 'refund') AS refunds,
             -sum(e.delta) FILTER (WHERE e.kind = 'capture') AS captured,
             sum(e.asked) FILTER (WHERE e.kind = 'hold') AS set_aside,
             count(*) FILTER (WHERE e.kind IN ('capture', 'void', 'hold_expiry')) AS closings
      FROM purse.entry e WHERE e.kind IN ('refund', 'hold', 'capture', 'void', 'hold_expiry')
      GROUP BY e.user_id, e.asset, e.order_id) j
    LEFT JOIN purse.entry plain ON plain.user_id = j.user_id AND plain.id = j.order_id AND plain.kind = 'order'
    FULL JOIN purse.order_state o ON o.user_id = j.user_id AND o.asset = j.asset AND o.id = j.order_id),
  wrong AS MATERIALIZED (
    SELECT * FROM touched t
    WHERE t.refunds <> t.refunded OR t.refunds > t.charged OR t.charged <> t.paid OR t.still_set_aside <> t.held)
  SELECT x.user_id, x.asset, format('%s: order %s', c.problem, x.id), c.expected, c.actual
  FROM wrong x CROSS JOIN LATERAL (VALUES
    ('refunded', x.refunds, x.refunded::numeric),
    ('refunds_exceed_order', x.charged, greatest(x.refunds, x.charged)),
    ('paid', x.charged, x.paid),
    ('hold', x.still_set_aside, x.held)
  ) AS c (problem, expected, actual)
  WHERE c.expected <> c.actual;
END $$;
COMMENT ON FUNCTION purse.check_orders IS 'Internal: each held or refunded order against its entries.';

CREATE OR REPLACE FUNCTION purse.check_transfers()
RETURNS TABLE (user_id text, asset text, problem text, expected numeric, actual numeric)
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  RETURN QUERY
  SELECT h.sender, h.asset, format('transfer: entry %s', h.transfer_id), sum(h.sent), sum(h.received)
  FROM (
    SELECT e.asset,
           CASE e.kind WHEN 'transfer_out' THEN e.id ELSE e.source_id END AS transfer_id,
           CASE e.kind WHEN 'transfer_out' THEN e.user_id ELSE e.counterparty END AS sender,
           CASE e.kind WHEN 'transfer_out' THEN e.counterparty ELSE e.user_id END AS recipient,
           CASE e.kind WHEN 'transfer_out' THEN -e.delta::numeric ELSE 0 END AS sent,
           CASE e.kind WHEN 'transfer_out' THEN 0 ELSE e.delta END AS received
    FROM purse.entry e WHERE e.kind IN ('transfer_out', 'transfer_in')) h
  GROUP BY h.transfer_id, h.sender, h.recipient, h.asset
  HAVING sum(h.sent) <> sum(h.received);
END $$;
COMMENT ON FUNCTION purse.check_transfers IS 'Internal: what each transfer took against what it gave.';

CREATE OR REPLACE FUNCTION purse.reconcile()
RETURNS TABLE (user_id text, asset text, problem text, expected numeric, actual numeric)
LANGUAGE plpgsql STABLE SECURITY DEFINER
SET search_path = pg_catalog, pg_temp SET work_mem = '64MB' SET jit = off AS $$
DECLARE
  suspects text[];
BEGIN
  RETURN QUERY SELECT * FROM purse.check_journal();
  RETURN QUERY SELECT * FROM purse.check_holds();
  RETURN QUERY SELECT * FROM purse.check_credits();
  RETURN QUERY SELECT * FROM purse.check_orders();

  -- Shards have no snapshot in common, so there a transfer can be caught between its two commits. Report only
  -- those that are still lopsided at a second look.
  suspects := ARRAY(SELECT t.problem FROM purse.check_transfers() t);
  IF cardinality(suspects) > 0 THEN
    PERFORM pg_sleep(0.25);
    RETURN QUERY SELECT * FROM purse.check_transfers() t WHERE t.problem IN (SELECT unnest(suspects));
  END IF;
END $$;
COMMENT ON FUNCTION purse.reconcile IS
  'One row per broken invariant; none if the books are sound. It reads every entry and blocks no verb.';
