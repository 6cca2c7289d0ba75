-- What purse.prune may delete. Each stage lists what the stages before it have left without a use:
--
--   orders       orders that are not held, owe nothing and were not captured since the cut, and entries that nothing
--                refers to
--   sequels      the renewals, captures, releases and refunds of orders that are gone
--   credits      credits that have no points left, and that no remaining entry, debt or allowance needs. The verbs
--                find a grant by this entry, so it stays while purse.grants may show one
--   remainders   expiries, revocations and outgoing transfers, unless what remains needs them
--   records      the rows of purse.credit_record that nothing names any more
--
-- A debt goes with its order, with its grant's row or, if it is of a plain credit's claw-back, with that entry.
--
-- A stage is one query, and joins on user_id so that it can run shard by shard. What it lists can never be needed
-- again, with one exception: finish_order revives a lapsed hold. So those are marked, for the step to look again.

CREATE OR REPLACE VIEW purse.delivered_entry AS
SELECT e.id, e.user_id, e.asset, e.kind, e.order_id, coalesce(e.purse_credit_id, e.source_id) AS credit_id, e.created_at,
       e.version
FROM purse.entry e
WHERE NOT EXISTS (SELECT FROM purse.event v WHERE v.user_id = e.user_id AND v.entry_id = e.id);

COMMENT ON VIEW purse.delivered_entry IS 'Internal: the entries that no consumer has yet to acknowledge.';

-- A limit is counted again from the journal when it is changed.
CREATE OR REPLACE VIEW purse.counted_since AS
SELECT user_id, asset, min(window_start) AS since FROM purse.spending_limit
WHERE window_end > (SELECT now FROM purse.clock) GROUP BY user_id, asset;
COMMENT ON VIEW purse.counted_since IS 'Internal: from when a wallet''s limits count what it has spent.';

CREATE OR REPLACE VIEW purse.last_period_grant AS
SELECT r.user_id, r.id, r.serial, a.running_until FROM purse.credit_record r
JOIN purse.allowance a ON a.user_id = r.user_id AND a.asset = r.asset AND a.name = r.purse_allowance AND a.period_start <= r.starts_at;
COMMENT ON VIEW purse.last_period_grant IS 'Internal: what each allowance has granted in its last period, on any terms.';

CREATE OR REPLACE FUNCTION purse.prunable(stage text, before timestamptz)
RETURNS TABLE (id bigint, user_id text, asset text, lapsed boolean)
LANGUAGE plpgsql STABLE
SET search_path = pg_catalog, pg_temp SET enable_nestloop = off SET jit = off SET plan_cache_mode = force_custom_plan AS $$
DECLARE
  sequels constant text[] := '{hold_renewal, capture, void, hold_expiry, refund, payment_refund}'::text[];
  credits constant text[] := '{credit, pending, allowance, transfer_in}'::text[];
  remainders constant text[] := '{expiry, revocation, transfer_out}'::text[];
BEGIN
  CASE stage
  WHEN 'orders' THEN
    RETURN QUERY
    SELECT e.id, e.user_id, e.asset, coalesce(o.state = 'expired', false)
    FROM purse.delivered_entry e LEFT JOIN purse.order_state o ON o.user_id = e.user_id AND o.id = e.id
    LEFT JOIN purse.counted_since l ON l.user_id = e.user_id AND l.asset = e.asset AND e.order_id = e.id
    WHERE e.created_at < before AND (e.kind IS NULL OR e.kind <> ALL (sequels || credits || remainders))
      AND (o.state = 'held') IS NOT TRUE AND (coalesce(o.purse_paid_at, e.created_at) >= l.since) IS NOT TRUE
      AND NOT EXISTS (SELECT FROM purse.entry c
                      WHERE c.user_id = e.user_id AND c.order_id = e.id AND c.kind = 'capture' AND c.created_at >= before)
      AND NOT EXISTS (SELECT FROM purse.debt d WHERE d.user_id = e.user_id AND d.owner_id = e.id AND d.owed > 0);

  WHEN 'sequels' THEN
    RETURN QUERY
    SELECT e.id, e.user_id, e.asset, false FROM purse.delivered_entry e
    WHERE e.created_at < before AND e.kind = ANY (sequels)
      AND NOT EXISTS (SELECT FROM purse.entry o WHERE o.user_id = e.user_id AND o.id = e.order_id);

  WHEN 'credits' THEN
    RETURN QUERY
    SELECT e.id, e.user_id, e.asset, false FROM purse.delivered_entry e
    WHERE e.created_at < before AND e.kind = ANY (credits)
      AND NOT EXISTS (
        SELECT FROM (SELECT w.user_id, w.credit_id AS id FROM purse.wallet w WHERE w.credit_id IS NOT NULL
                     UNION ALL
                     SELECT l.user_id, l.id FROM purse.later_credit l
                     UNION ALL
                     SELECT r.user_id, r.id FROM purse.credit_record r WHERE r.pending > 0
                     UNION ALL
                     SELECT a.user_id, a.credit_id FROM purse.allowance a WHERE a.renews_at IS NOT NULL
                     UNION ALL
                     SELECT g.user_id, g.id FROM purse.last_period_grant g WHERE g.running_until > before
                     UNION ALL
                     SELECT d.user_id, unnest(CASE WHEN d.owed > 0 THEN d.credit_ids || d.owner_id
                                                   ELSE array_remove(d.credit_ids, d.owner_id) END)
                     FROM purse.debt d
                     UNION ALL
                     SELECT o.user_id, unnest(o.credit_ids || o.purse_repaid_ids || CASE o.kind WHEN 'expiry' THEN o.source_id END)
                     FROM purse.entry o LEFT JOIN purse.event v ON v.user_id = o.user_id AND v.entry_id = o.id
                     WHERE o.created_at >= before OR v.entry_id IS NOT NULL OR o.kind = ANY (sequels)
                        OR o.kind IN ('order', 'hold', 'payment', 'transfer_out')) used
        WHERE used.user_id = e.user_id AND used.id = e.id);

  WHEN 'remainders' THEN
    -- What has expired of a credit without a record is known from the journal alone.
    RETURN QUERY
    SELECT e.id, e.user_id, e.asset, false FROM purse.delivered_entry e
    WHERE e.created_at < before AND e.kind = 'expiry'
      AND NOT EXISTS (
        SELECT FROM purse.entry c LEFT JOIN purse.credit_record r ON r.user_id = c.user_id AND r.id = c.id
        WHERE c.user_id = e.user_id AND c.id = e.credit_id AND r.id IS NULL);
    -- purse.reconcile expects all revocations of a grant that starts after the cut. A plain credit's claw-back can be
    -- undone by points that come back from an older order, or from an older claw-back of a grant.
    RETURN QUERY
    SELECT e.id, e.user_id, e.asset, false FROM purse.delivered_entry e
    WHERE e.created_at < before AND e.kind = 'revocation'
      AND NOT EXISTS (SELECT FROM purse.credit_record r
                      WHERE r.user_id = e.user_id AND r.id = e.credit_id AND r.starts_at >= before AND r.purse_allowance IS NULL)
      AND NOT EXISTS (
        SELECT FROM purse.debt d
        WHERE d.user_id = e.user_id AND d.asset = e.asset AND d.version = e.version AND d.owed > 0)
      AND NOT EXISTS (
        SELECT FROM purse.debt d
        JOIN (SELECT t.user_id, t.asset, min(t.version) AS version
              FROM (SELECT o.user_id, o.asset, o.version FROM purse.entry o
                    WHERE o.created_at < before AND o.kind IS NOT NULL AND o.order_id = o.id
                    UNION ALL
                    SELECT c.user_id, c.asset, c.version FROM purse.debt c WHERE c.owner = 'claw_back' AND c.owner_id <> 0) t
              GROUP BY t.user_id, t.asset) oldest ON oldest.user_id = d.user_id AND oldest.asset = d.asset
        WHERE d.user_id = e.user_id AND d.asset = e.asset AND d.version = e.version AND d.owner_id = 0
          AND oldest.version < d.version);
    -- purse.redact finds the recipient's copy of the details through the sender's entry.
    RETURN QUERY
    WITH copied AS MATERIALIZED (
      SELECT i.source_id FROM purse.entry i WHERE i.created_at < before AND i.kind = 'transfer_in' AND i.details IS NOT NULL)
    SELECT e.id, e.user_id, e.asset, false FROM purse.delivered_entry e LEFT JOIN copied c ON c.source_id = e.id
    LEFT JOIN purse.counted_since l ON l.user_id = e.user_id AND l.asset = e.asset
    WHERE e.created_at < before AND e.kind = 'transfer_out' AND c.source_id IS NULL AND (e.created_at >= l.since) IS NOT TRUE;
  END CASE;
END $$;
COMMENT ON FUNCTION purse.prunable IS 'Internal: what one stage of purse.prune may delete.';

-- An allowance's entry stays while it renews, so its grants go one by one. Those of its current period stay even once it
-- has ended, as setting it again must grant nothing twice.
CREATE OR REPLACE FUNCTION purse.prunable_grants(before timestamptz)
RETURNS TABLE (id bigint, user_id text, asset text, serial bigint)
LANGUAGE plpgsql STABLE
SET search_path = pg_catalog, pg_temp SET enable_nestloop = off SET jit = off SET plan_cache_mode = force_custom_plan AS $$
BEGIN
  RETURN QUERY
  SELECT r.id, r.user_id, r.asset, r.serial FROM purse.credit_record r
  WHERE (r.purse_allowance IS NULL OR r.starts_at < before)
    AND NOT EXISTS (SELECT FROM purse.entry e WHERE e.user_id = r.user_id AND e.id = r.id AND r.purse_allowance IS NULL)
    AND NOT EXISTS (SELECT FROM purse.last_period_grant g
                    WHERE g.user_id = r.user_id AND g.id = r.id AND g.serial = r.serial AND g.running_until > before)
    AND NOT EXISTS (
      SELECT FROM (SELECT unnest(e.credit_ids) AS id, e.user_id, unnest(e.purse_serials) AS serial FROM purse.entry e
                   WHERE e.credit_ids IS NOT NULL
                   UNION ALL
                   SELECT unnest(e.purse_repaid_ids), e.user_id, unnest(e.purse_repaid_serials) FROM purse.entry e
                   WHERE e.purse_repaid_ids IS NOT NULL
                   UNION ALL
                   SELECT e.source_id, e.user_id, 0::bigint FROM purse.entry e WHERE e.kind = 'expiry'
                   UNION ALL
                   SELECT c.id, c.user_id, c.serial FROM purse.booked_credit c
                   UNION ALL
                   SELECT unnest(d.credit_ids), d.user_id, unnest(d.purse_serials) FROM purse.debt d
                   UNION ALL
                   SELECT d.owner_id, d.user_id, d.owner_serial FROM purse.debt d WHERE d.owed > 0) named
      WHERE named.user_id = r.user_id AND named.id = r.id AND coalesce(named.serial, 0) = r.serial);
END $$;
COMMENT ON FUNCTION purse.prunable_grants IS 'Internal: what the last stage of purse.prune may delete.';
