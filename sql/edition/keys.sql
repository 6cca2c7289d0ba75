-- Spent keys: replays and key_conflict.

-- One snapshot for both tables, as purse.prune moves a key from the first to the second. It returns a table to be inlined.
CREATE OR REPLACE FUNCTION purse.look_up(the_key text) RETURNS TABLE (is_spent boolean)
LANGUAGE sql STABLE BEGIN ATOMIC
  SELECT EXISTS (SELECT FROM purse.entry e WHERE e.idem_key = the_key)
      OR EXISTS (SELECT FROM purse.pruned_key p WHERE p.hash = purse.key_hash(the_key));
END;
COMMENT ON FUNCTION purse.look_up IS 'Internal: whether a key is spent, pruned or not.';

CREATE OR REPLACE FUNCTION purse.answer_again(r purse.entry, spent purse.entry) RETURNS purse.receipt
LANGUAGE plpgsql STABLE AS $$
BEGIN
  IF (r.verb, r.user_id, r.asked, r.body_hash, r.order_ref, r.counterparty, r.purse_category, r.purse_priority,
      r.purse_claw_back, r.purse_payees, r.purse_parts, r.purse_allowance, r.purse_every::text, r.purse_time_zone, r.purse_rollover)
     IS DISTINCT FROM
     (spent.verb, spent.user_id, spent.asked, spent.body_hash, spent.order_ref, spent.counterparty, spent.purse_category,
      spent.purse_priority, spent.purse_claw_back, spent.purse_payees, spent.purse_parts,
      spent.purse_allowance, spent.purse_every::text, spent.purse_time_zone, spent.purse_rollover)  -- as text, 30 days is no month
     -- These two are NULL for a verb that does not take them.
     OR r.asset <> spent.asset
     OR r.order_id <> (CASE spent.status WHEN 'duplicate_order' THEN spent.source_id ELSE spent.order_id END)
     OR (spent.purse_since_0_2 AND r.purse_credit_id IS DISTINCT FROM spent.purse_credit_id) THEN
    RETURN purse.bare_receipt(r, 'key_conflict');
  END IF;
  RETURN purse.receipt_of(spent, true);
END $$;
COMMENT ON FUNCTION purse.answer_again IS 'Internal: the answer to a request whose key this entry has spent.';

CREATE OR REPLACE FUNCTION purse.answer_from_key(r purse.entry) RETURNS purse.receipt
LANGUAGE plpgsql AS $$
DECLARE
  spent purse.entry;
BEGIN
  IF NOT (SELECT k.is_spent FROM purse.look_up(r.idem_key) k) THEN
    RETURN NULL;
  END IF;
  SELECT * INTO spent FROM purse.entry e WHERE e.idem_key = r.idem_key;
  -- A commit can be seen before it is safe, if it was asynchronous or its wait for the standby was cancelled. This lock
  -- goes into the WAL after it, so our own commit waits for both. On an entry that purse.prune can reach, it would
  -- wait for the prune, or raise 40001 after it.
  IF spent.created_at > purse.now() - interval '89 days' THEN
    PERFORM FROM purse.entry e WHERE e.idem_key = r.idem_key FOR KEY SHARE SKIP LOCKED;
  END IF;
  RETURN purse.answer_again(r, spent);
END $$;
COMMENT ON FUNCTION purse.answer_from_key IS 'Internal: the replay or key_conflict that a spent key gives. NULL if the key is free.';
