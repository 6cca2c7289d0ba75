-- What purse.prune may delete. Each stage lists what the stages before it have left without a use:
--
--   orders       orders that are not held and were not captured since the cut, and entries that nothing refers to
--   sequels      the captures, releases and refunds of orders that are gone
--   credits      credits that have no points left, and that no remaining order drew on
--   remainders   expiries, revocations and outgoing transfers, unless what remains needs them
--   records      the rows of purse.credit_record that no entry names any more
--
-- A stage is one query, and joins on user_id so that it can run shard by shard. What it lists can never be needed
-- again, with one exception: finish_order revives a lapsed hold. So those are marked, for the step to look again.

CREATE OR REPLACE VIEW purse.delivered_entry AS
SELECT e.id, e.user_id, e.asset, e.kind, e.order_id, coalesce(e.purse_credit_id, e.source_id) AS credit_id, e.created_at
FROM purse.entry e
WHERE NOT EXISTS (SELECT FROM purse.event v WHERE v.user_id = e.user_id AND v.entry_id = e.id);

COMMENT ON VIEW purse.delivered_entry IS 'Internal: the entries that no consumer has yet to acknowledge.';

CREATE OR REPLACE FUNCTION purse.prunable(stage text, before timestamptz)
RETURNS TABLE (id bigint, user_id text, asset text, lapsed boolean)
LANGUAGE plpgsql STABLE
SET search_path = pg_catalog, pg_temp SET enable_nestloop = off SET jit = off SET plan_cache_mode = force_custom_plan AS $$
DECLARE
  sequels constant text[] := '{capture, void, hold_expiry, refund, payment_refund}'::text[];
  credits constant text[] := '{credit, pending, transfer_in}'::text[];
  remainders constant text[] := '{expiry, revocation, transfer_out}'::text[];
BEGIN
  CASE stage
  WHEN 'orders' THEN
    RETURN QUERY
    SELECT e.id, e.user_id, e.asset, coalesce(o.state = 'expired', false)
    FROM purse.delivered_entry e LEFT JOIN purse.order_state o ON o.user_id = e.user_id AND o.id = e.id
    WHERE e.created_at < before AND (e.kind IS NULL OR e.kind <> ALL (sequels || credits || remainders))
      AND (o.state = 'held') IS NOT TRUE
      AND NOT EXISTS (SELECT FROM purse.entry c
                      WHERE c.user_id = e.user_id AND c.order_id = e.id AND c.kind = 'capture' AND c.created_at >= before);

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
                     SELECT o.user_id, unnest(o.credit_ids) FROM purse.entry o
                     WHERE o.kind IN ('order', 'hold', 'capture', 'payment')) used
        WHERE used.user_id = e.user_id AND used.id = e.id);

  WHEN 'remainders' THEN
    -- What has expired of a credit without a record is known from the journal alone.
    RETURN QUERY
    SELECT e.id, e.user_id, e.asset, false FROM purse.delivered_entry e
    WHERE e.created_at < before AND e.kind = 'expiry'
      AND NOT EXISTS (
        SELECT FROM purse.entry c LEFT JOIN purse.credit_record r ON r.user_id = c.user_id AND r.id = c.id
        WHERE c.user_id = e.user_id AND c.id = e.credit_id AND r.id IS NULL);
    -- purse.reconcile expects all revocations of a grant that starts after the cut.
    RETURN QUERY
    SELECT e.id, e.user_id, e.asset, false FROM purse.delivered_entry e
    WHERE e.created_at < before AND e.kind = 'revocation'
      AND NOT EXISTS (SELECT FROM purse.credit_record r
                      WHERE r.user_id = e.user_id AND r.id = e.credit_id AND r.starts_at >= before);
    -- purse.redact finds the recipient's copy of the details through the sender's entry.
    RETURN QUERY
    WITH copied AS MATERIALIZED (
      SELECT i.source_id FROM purse.entry i WHERE i.created_at < before AND i.kind = 'transfer_in' AND i.details IS NOT NULL)
    SELECT e.id, e.user_id, e.asset, false FROM purse.delivered_entry e LEFT JOIN copied c ON c.source_id = e.id
    WHERE e.created_at < before AND e.kind = 'transfer_out' AND c.source_id IS NULL;

  WHEN 'records' THEN
    RETURN QUERY
    SELECT r.id, r.user_id, r.asset, false FROM purse.credit_record r
    WHERE NOT EXISTS (SELECT FROM purse.entry e WHERE e.user_id = r.user_id AND e.id = r.id)
      AND NOT EXISTS (
        SELECT FROM (SELECT e.user_id, unnest(e.credit_ids || e.purse_repaid_ids || e.source_id) AS id FROM purse.entry e
                     WHERE e.credit_ids IS NOT NULL OR e.purse_repaid_ids IS NOT NULL OR e.kind = 'expiry') named
        WHERE named.user_id = r.user_id AND named.id = r.id);
  END CASE;
END $$;
COMMENT ON FUNCTION purse.prunable IS 'Internal: what one stage of purse.prune may delete.';
