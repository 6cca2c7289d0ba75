-- The checks of purse.reconcile on each order, transfer and payment.

CREATE OR REPLACE FUNCTION purse.order_ids(who text, what text) RETURNS bigint[]
LANGUAGE plpgsql STABLE STRICT SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  RETURN ARRAY(SELECT e.order_id FROM purse.entry e
               WHERE (e.user_id, e.asset) = (who, what) AND e.kind IS NOT NULL AND e.order_id IS NOT NULL AND e.counterparty IS NULL)
      || ARRAY(SELECT o.id FROM purse.order_state o WHERE (o.user_id, o.asset) = (who, what) AND o.state = 'held');
END $$;
COMMENT ON FUNCTION purse.order_ids IS 'Internal: the ids of a wallet''s orders, as no index leads from a wallet to all of purse.order_state.';

CREATE OR REPLACE FUNCTION purse.check_orders(who text, what text)
RETURNS TABLE (user_id text, asset text, problem text, expected numeric, actual numeric)
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  orders constant bigint[] := purse.order_ids(who, what);
BEGIN
  -- Only orders that were held or refunded have more than their one entry, and so anything to compare.
  -- A pruned order can leave later entries behind.
  RETURN QUERY
  WITH touched AS NOT MATERIALIZED (
    SELECT coalesce(o.user_id, j.user_id) AS user_id, coalesce(o.asset, j.asset) AS asset,
           coalesce(o.id, j.order_id) AS id,
           coalesce(j.refunds, 0) AS refunds, coalesce(o.refunded, 0) AS refunded,
           coalesce(j.captured, -plain.delta, 0) AS charged,
           CASE WHEN o.state = 'paid' THEN o.amount ELSE 0 END AS paid,
           CASE WHEN j.closings = 0 THEN coalesce(j.set_aside, 0) ELSE 0 END AS still_set_aside,
           CASE WHEN o.state = 'held' THEN o.amount ELSE 0 END AS held,
           j.last_renewal[2] AS renewed_until, extract(epoch FROM o.expires_at) AS held_until,
           j.captured_at, extract(epoch FROM o.purse_paid_at) AS paid_at, j.hold_version, o.purse_version
    FROM (
      SELECT e.user_id, e.asset, e.order_id,
             sum(e.delta) FILTER (WHERE e.kind IN ('refund', 'payment_refund')) AS refunds,
             -sum(e.delta) FILTER (WHERE e.kind = 'capture') AS captured,
             sum(e.asked) FILTER (WHERE e.kind = 'hold') + coalesce(sum(e.purse_growth), 0) AS set_aside,
             max(ARRAY[e.version, extract(epoch FROM e.purse_expires_at)]) FILTER (WHERE e.kind = 'hold_renewal') AS last_renewal,
             extract(epoch FROM max(e.created_at) FILTER (WHERE e.kind = 'capture')) AS captured_at,
             max(e.version) FILTER (WHERE e.kind = 'hold') AS hold_version,
             count(*) FILTER (WHERE e.kind IN ('capture', 'void', 'hold_expiry')) AS closings
      FROM purse.entry e
      WHERE e.kind IN ('refund', 'payment_refund', 'hold', 'hold_renewal', 'capture', 'void', 'hold_expiry')
        AND e.counterparty IS NULL AND (who IS NULL OR (e.user_id, e.asset) = (who, what))
      GROUP BY e.user_id, e.asset, e.order_id) j
    LEFT JOIN purse.entry plain
      ON plain.user_id = j.user_id AND plain.id = j.order_id AND plain.kind IN ('order', 'payment')
         AND (who IS NULL OR (plain.user_id, plain.asset) = (who, what))
    LEFT JOIN purse.pruned_total p ON p.user_id = j.user_id AND p.asset = j.asset
    FULL JOIN (SELECT * FROM purse.order_state o WHERE who IS NULL OR o.user_id = who AND o.id = ANY (orders)) o
      ON o.user_id = j.user_id AND o.asset = j.asset AND o.id = j.order_id
    WHERE p.entries IS NULL OR coalesce(o.id, plain.id, j.set_aside) IS NOT NULL),
  wrong AS MATERIALIZED (
    SELECT * FROM touched t
    WHERE t.refunds <> t.refunded OR t.refunds > t.charged OR t.charged <> t.paid OR t.still_set_aside <> t.held
       OR t.renewed_until <> t.held_until OR t.captured_at <> t.paid_at OR t.hold_version <> t.purse_version)
  SELECT x.user_id, x.asset, format('%s: order %s', c.problem, x.id), c.expected, c.actual
  FROM wrong x CROSS JOIN LATERAL (VALUES
    ('refunded', x.refunds, x.refunded::numeric),
    ('refunds_exceed_order', x.charged, greatest(x.refunds, x.charged)),
    ('paid', x.charged, x.paid),
    ('hold', x.still_set_aside, x.held),
    ('hold_renewal', x.renewed_until, x.held_until),
    ('paid_at', x.captured_at, x.paid_at),
    ('hold_version', x.hold_version, x.purse_version)
  ) AS c (problem, expected, actual)
  WHERE c.expected <> c.actual;
END $$;
COMMENT ON FUNCTION purse.check_orders(text, text) IS 'Internal: each held or refunded order against its entries.';

CREATE OR REPLACE FUNCTION purse.check_payees(who text, what text)
RETURNS TABLE (user_id text, asset text, problem text, expected numeric, actual numeric)
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  orders constant bigint[] := purse.order_ids(who, what);
BEGIN
  RETURN QUERY
  SELECT r.user_id, r.asset, format('returned: order %s', r.order_id), sum(r.refunded), sum(r.recorded)
  FROM (
    SELECT e.user_id, e.asset, e.order_id, part.payee, part.amount AS refunded, 0::bigint AS recorded, false AS kept
    FROM purse.entry e CROSS JOIN unnest(e.purse_payees, e.purse_parts) AS part (payee, amount)
    WHERE e.kind = 'payment_refund' AND (who IS NULL OR (e.user_id, e.asset) = (who, what))
    UNION ALL
    SELECT o.user_id, o.asset, o.id, part.payee, 0, coalesce(part.amount, 0), true
    FROM purse.order_state o JOIN purse.entry e ON e.user_id = o.user_id AND e.id = o.id
    CROSS JOIN unnest(e.purse_payees, o.purse_returned) AS part (payee, amount)
    WHERE e.kind = 'payment' AND (who IS NULL OR (e.user_id, e.asset) = (who, what) AND o.id = ANY (orders))) r
  GROUP BY r.user_id, r.asset, r.order_id, r.payee
  HAVING bool_or(r.kept) AND sum(r.refunded) <> sum(r.recorded);
END $$;
COMMENT ON FUNCTION purse.check_payees(text, text) IS 'Internal: what each payee is recorded to have returned against the payment''s refunds.';

CREATE OR REPLACE FUNCTION purse.check_transfers(who text, what text)
RETURNS TABLE (user_id text, asset text, problem text, expected numeric, actual numeric)
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  -- Before the cut, either side may have been pruned alone.
  RETURN QUERY
  SELECT h.sender, h.asset, format('transfer: entry %s', h.transfer_id), sum(h.sent), sum(h.received)
  FROM (
    SELECT e.asset,
           CASE e.kind WHEN 'transfer_out' THEN e.id ELSE e.source_id END AS transfer_id,
           CASE e.kind WHEN 'transfer_out' THEN e.user_id ELSE e.counterparty END AS sender,
           CASE e.kind WHEN 'transfer_out' THEN e.counterparty ELSE e.user_id END AS recipient,
           CASE e.kind WHEN 'transfer_out' THEN -e.delta::numeric ELSE 0 END AS sent,
           CASE e.kind WHEN 'transfer_out' THEN 0 ELSE e.delta END AS received
    FROM purse.entry e
    WHERE e.kind IN ('transfer_out', 'transfer_in')
      AND (who IS NULL OR e.asset = what AND (e.user_id = who AND e.kind = 'transfer_out' OR e.counterparty = who AND e.kind = 'transfer_in'))
      AND (e.created_at >= (SELECT j.since FROM purse.whole_journal j)
           OR coalesce(e.source_id, e.id) = ANY ((SELECT j.older_ids FROM purse.whole_journal j)::bigint[]))) h
  GROUP BY h.transfer_id, h.sender, h.recipient, h.asset
  HAVING sum(h.sent) <> sum(h.received);
END $$;
COMMENT ON FUNCTION purse.check_transfers(text, text) IS 'Internal: what each transfer took against what it gave.';

CREATE OR REPLACE FUNCTION purse.check_payments(who text, what text)
RETURNS TABLE (user_id text, asset text, problem text, expected numeric, actual numeric)
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  -- The payer's entry has a row for each payee, to be met by that payee's entry, and one for its own delta.
  RETURN QUERY
  SELECT h.payer, h.asset, format('%s: entry %s', h.kind, h.payer_entry), sum(h.expected), sum(h.actual)
  FROM (
    SELECT e.asset, e.kind, coalesce(e.counterparty, e.user_id) AS payer, coalesce(e.source_id, e.id) AS payer_entry,
           side.user_id, side.part * CASE e.kind WHEN 'payment' THEN 1 ELSE -1 END AS expected,
           coalesce(side.delta, 0) AS actual
    FROM purse.entry e
    CROSS JOIN unnest(e.user_id || e.purse_payees,
                      (SELECT coalesce(-sum(n), 0) FROM unnest(e.purse_parts) AS n) || e.purse_parts::numeric[],
                      ARRAY[e.delta]) AS side (user_id, part, delta)
    WHERE e.kind IN ('payment', 'payment_refund')
      AND (who IS NULL OR e.asset = what AND (e.user_id = who AND e.counterparty IS NULL OR e.counterparty = who))
      AND (e.created_at >= (SELECT j.since FROM purse.whole_journal j)
           OR coalesce(e.source_id, e.id) = ANY ((SELECT j.older_ids FROM purse.whole_journal j)::bigint[]))) h
  GROUP BY h.kind, h.payer_entry, h.payer, h.user_id, h.asset
  HAVING sum(h.expected) <> sum(h.actual);
END $$;
COMMENT ON FUNCTION purse.check_payments(text, text) IS 'Internal: the parts of each payment and of each refund of one against what the wallets moved.';
