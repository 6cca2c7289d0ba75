-- Orders and their refs as the journal states them. See stated_rows.sql.

CREATE OR REPLACE FUNCTION purse.returned_by(payees text[], refunds jsonb) RETURNS bigint[]
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  RETURN ARRAY(SELECT (SELECT coalesce(sum((part ->> payee.name)::bigint), 0) FROM jsonb_array_elements(refunds) part)::bigint
               FROM unnest(payees) WITH ORDINALITY AS payee (name, n) ORDER BY payee.n);
END $$;
COMMENT ON FUNCTION purse.returned_by IS 'Internal: each payee''s sum over these refunds, each an object of payees and amounts.';

-- A hold of an earlier release does not say when it lapses, nor does its capture list all that it spent. A prune takes an
-- order's later entries only after its first.
CREATE OR REPLACE FUNCTION purse.misstated_orders(who text, what text)
RETURNS TABLE (user_id text, asset text, problem text, should_be jsonb)
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  orders constant bigint[] := purse.order_ids(who, what);
BEGIN
  RETURN QUERY
  WITH summed AS NOT MATERIALIZED (
    SELECT e.user_id, e.asset, e.order_id AS id,
           CASE WHEN bool_or(e.kind IN ('capture', 'refund', 'payment_refund')) THEN 'paid'
                WHEN bool_or(e.kind = 'void') THEN 'voided' WHEN bool_or(e.kind = 'hold_expiry') THEN 'expired' ELSE 'held' END AS state,
           coalesce(sum(e.delta) FILTER (WHERE e.kind IN ('refund', 'payment_refund')), 0) AS refunded,
           coalesce(sum(e.purse_growth), 0) AS growth,
           (array_agg(e.purse_expires_at ORDER BY e.version DESC) FILTER (WHERE e.purse_expires_at IS NOT NULL))[1] AS expires_at,
           -sum(e.delta) FILTER (WHERE e.kind = 'capture') AS captured, max(e.created_at) FILTER (WHERE e.kind = 'capture') AS paid_at,
           max(e.credit_ids) FILTER (WHERE e.kind = 'capture') AS ids, max(e.purse_serials) FILTER (WHERE e.kind = 'capture') AS serials,
           max(e.credit_amounts) FILTER (WHERE e.kind = 'capture') AS amounts,
           max(e.credit_expiries) FILTER (WHERE e.kind = 'capture') AS expiries,
           jsonb_agg(jsonb_object(e.purse_payees, e.purse_parts::text[])) FILTER (WHERE e.kind = 'payment_refund') AS returns
    FROM purse.entry e
    WHERE e.kind IN ('hold', 'hold_renewal', 'capture', 'void', 'hold_expiry', 'refund', 'payment_refund') AND e.counterparty IS NULL
      AND (who IS NULL OR (e.user_id, e.asset) = (who, what))
    GROUP BY e.user_id, e.asset, e.order_id),
  -- `source` is where the list of what it drew comes from.
  placed AS NOT MATERIALIZED (
    SELECT j.*, e.kind, e.asked, e.version, e.order_ref, e.purse_payees, e.purse_expires_at IS NOT NULL AS is_dated,
           e.credit_ids, e.purse_serials, e.credit_amounts, e.credit_expiries, jsonb_populate_record(NULL::purse.order_state, s.value) AS h,
           CASE WHEN e.kind <> 'hold' THEN 'entry'
                WHEN j.state = 'held' THEN CASE WHEN s.value IS NOT NULL THEN 'row' WHEN e.version > coalesce(p.last_version, 0) THEN 'entry' END
                WHEN e.purse_expires_at IS NOT NULL THEN 'capture' END AS source
    FROM summed j
    JOIN purse.entry e ON e.user_id = j.user_id AND e.id = j.id AND (who IS NULL OR (e.user_id, e.asset) = (who, what))
    LEFT JOIN purse.pruned_total p ON p.user_id = j.user_id AND p.asset = j.asset
    LEFT JOIN purse.last_stated s ON s.user_id = j.user_id AND s.asset = e.asset AND s.key = 'hold ' || j.id::text AND s.key LIKE 'hold %'),
  compared AS NOT MATERIALIZED (
    SELECT j.user_id, j.asset, j.id, j.state,
           o.id IS NOT NULL OR j.source IS NOT NULL AND (j.kind <> 'hold' OR j.expires_at IS NOT NULL) AS is_known,
           coalesce(j.captured, j.asked + j.growth) AS amount, j.refunded, j.order_ref,
           CASE WHEN j.kind = 'hold' THEN coalesce(j.expires_at, o.expires_at) END AS expires_at,
           CASE WHEN j.is_dated OR o.id IS NULL OR o.purse_version IS NOT NULL THEN j.version END AS purse_version,
           CASE WHEN j.is_dated OR o.purse_paid_at IS NOT NULL THEN j.paid_at END AS purse_paid_at,
           CASE WHEN j.source = 'row' THEN (j.h).purse_undrawn WHEN j.source IS NULL AND j.state = 'held' THEN o.purse_undrawn END AS purse_undrawn,
           CASE j.source WHEN 'entry' THEN j.credit_ids WHEN 'row' THEN (j.h).credit_ids WHEN 'capture' THEN j.ids ELSE o.credit_ids END AS credit_ids,
           CASE j.source WHEN 'entry' THEN j.credit_amounts WHEN 'row' THEN (j.h).credit_amounts WHEN 'capture' THEN j.amounts
                         ELSE o.credit_amounts END AS credit_amounts,
           -- Each release has its own way to list a grant of 0.1.0.
           CASE j.source WHEN 'entry' THEN coalesce(j.purse_serials, CASE WHEN j.credit_ids IS NOT NULL AND 0 = ALL (o.purse_serials) THEN o.purse_serials END)
                         WHEN 'row' THEN (j.h).purse_serials WHEN 'capture' THEN j.serials ELSE o.purse_serials END AS purse_serials,
           CASE j.source WHEN 'entry' THEN CASE WHEN j.purse_serials IS NOT NULL AND j.credit_expiries IS NOT NULL AND o.credit_ids = j.credit_ids
                                                THEN o.credit_expiries ELSE j.credit_expiries END
                         WHEN 'row' THEN (j.h).credit_expiries WHEN 'capture' THEN j.expiries ELSE o.credit_expiries END AS credit_expiries,
           purse.returned_by(j.purse_payees, j.returns) AS purse_returned,
           o.asset AS its_asset, o.state AS its_state, o.amount AS its_amount, o.refunded AS its_refunded, o.order_ref AS its_ref,
           o.expires_at AS its_expiry, o.purse_version AS its_version, o.purse_paid_at AS its_paid_at, o.purse_undrawn AS its_undrawn,
           o.credit_ids AS its_ids, o.credit_amounts AS its_amounts, o.purse_serials AS its_serials, o.credit_expiries AS its_expiries,
           o.purse_returned AS its_returned
    FROM placed j
    LEFT JOIN purse.order_state o ON o.user_id = j.user_id AND o.id = j.id AND (who IS NULL OR o.id = ANY (orders)))
  SELECT c.user_id, c.asset, format('order_row: order %s', c.id),
         jsonb_build_object(
           'id', c.id, 'state', c.state, 'amount', c.amount, 'refunded', c.refunded, 'order_ref', c.order_ref, 'expires_at', c.expires_at,
           'purse_version', c.purse_version, 'purse_paid_at', c.purse_paid_at, 'purse_undrawn', c.purse_undrawn,
           'credit_ids', c.credit_ids, 'credit_amounts', c.credit_amounts, 'purse_serials', c.purse_serials,
           'credit_expiries', c.credit_expiries, 'purse_returned', c.purse_returned)
  FROM compared c
  WHERE c.is_known
    AND (c.asset, c.state, c.amount, c.refunded, c.order_ref, c.expires_at, c.purse_version, c.purse_paid_at, c.purse_undrawn,
         c.credit_ids, c.credit_amounts, c.purse_serials, c.credit_expiries, c.purse_returned) IS DISTINCT FROM
        (c.its_asset, c.its_state, c.its_amount, c.its_refunded, c.its_ref, c.its_expiry, c.its_version, c.its_paid_at, c.its_undrawn,
         c.its_ids, c.its_amounts, c.its_serials, c.its_expiries, c.its_returned);

  -- A row that no entry made.
  RETURN QUERY
  SELECT o.user_id, o.asset, format('order_row: order %s', o.id), jsonb_build_object('gone', true, 'id', o.id)
  FROM purse.order_state o
  LEFT JOIN purse.entry e ON e.user_id = o.user_id AND e.order_id = o.id AND e.kind IN ('hold', 'refund', 'payment_refund')
                             AND e.counterparty IS NULL AND (who IS NULL OR e.asset = what)
  WHERE e.id IS NULL AND (who IS NULL OR (o.user_id, o.asset) = (who, what) AND o.id = ANY (orders));
END $$;
COMMENT ON FUNCTION purse.misstated_orders IS 'Internal: the rows of purse.order_state that differ from the journal.';

-- An order has its ref until it is released or wholly refunded, and keeps it when it is pruned. IS TRUE keeps the planner
-- from entry_order_ref, which has every wallet's.
CREATE OR REPLACE FUNCTION purse.misstated_refs(who text, what text)
RETURNS TABLE (user_id text, asset text, problem text, should_be jsonb)
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  orders constant bigint[] := purse.order_ids(who, what);
BEGIN
  RETURN QUERY
  SELECT x.user_id, x.asset, format('order_ref: order %s', coalesce(x.holder, x.stored)),
         jsonb_build_object('order_ref', x.order_ref, 'order_id', x.holder, 'gone', x.holder IS NULL)
  FROM (
    SELECT r.user_id, r.asset, r.order_ref, max(r.holder) AS holder, max(r.stored) AS stored, array_agg(r.placed) AS placed
    FROM (SELECT e.user_id, e.asset, e.order_ref, e.id AS placed, NULL::bigint AS stored,
                 CASE WHEN o.id IS NULL OR o.state IN ('held', 'paid') AND o.refunded < greatest(o.amount, 1) THEN e.id END AS holder
          FROM purse.entry e LEFT JOIN purse.order_state o ON o.user_id = e.user_id AND o.id = e.id AND (who IS NULL OR o.id = ANY (orders))
          WHERE (e.order_ref IS NOT NULL) IS TRUE AND e.kind IS NOT NULL AND (who IS NULL OR (e.user_id, e.asset) = (who, what))
          UNION ALL
          SELECT t.user_id, t.asset, t.order_ref, NULL::bigint, t.order_id, NULL::bigint
          FROM purse.order_ref t WHERE who IS NULL OR (t.user_id, t.asset) = (who, what)) r
    GROUP BY r.user_id, r.asset, r.order_ref HAVING max(r.holder) IS DISTINCT FROM max(r.stored)) x
  LEFT JOIN purse.pruned_total p ON p.user_id = x.user_id AND p.asset = x.asset AND (who IS NULL OR p.user_id = who)
  WHERE x.holder IS NOT NULL OR p.user_id IS NULL OR x.stored = ANY (x.placed);
END $$;
COMMENT ON FUNCTION purse.misstated_refs IS 'Internal: the rows of purse.order_ref that differ from the orders.';
