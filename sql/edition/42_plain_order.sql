-- A shortcut for the commonest call: a new order with no ref, on a wallet that has nothing due. It declines the order,
-- or places it if the wallet has either no grants or a first one that more than covers it. If anything is otherwise
-- it has written nothing, and purse.execute decides.

CREATE OR REPLACE FUNCTION purse.try_plain_order(r purse.entry, expected_version bigint) RETURNS purse.receipt
LANGUAGE plpgsql SET enable_seqscan = off SET jit = off SET plan_cache_mode = force_generic_plan AS $$
DECLARE
  is_spent boolean;
  subscribed boolean;
  in_sandbox boolean;
  a purse.account;
  status text;
  receipt purse.receipt;
BEGIN
  IF r.order_ref IS NOT NULL OR NOT purse.found_whole() OR NOT purse.hold_consumers() THEN
    RETURN NULL;
  END IF;
  SELECT k.is_spent, EXISTS (SELECT FROM purse.consumer), EXISTS (SELECT FROM purse.sandbox)
  INTO is_spent, subscribed, in_sandbox FROM purse.look_up(r.idem_key) k;
  IF is_spent THEN
    RETURN purse.answer_from_key(r);
  END IF;
  a := purse.lock_account(r.user_id, r.asset, false);
  IF a.retry_after_ms IS NOT NULL THEN
    RETURN coalesce(purse.answer_from_key(r), purse.receipt_of((purse.decline(a, r, 'busy')).entry, false, a.retry_after_ms));
  END IF;
  IF in_sandbox THEN
    -- Only here can a key be spent and pruned, 90 days apart, during a wait. The claim would miss it.
    IF (SELECT k.is_spent FROM purse.look_up(r.idem_key) k) THEN
      RETURN purse.answer_from_key(r);
    END IF;
    a.now := purse.now();
  ELSE
    a.now := clock_timestamp();
  END IF;
  status := purse.why_not_order(a, r);
  IF purse.has_anything_due(a) OR (a.version = coalesce(expected_version, a.version)) IS NOT TRUE THEN
    RETURN NULL;
  ELSIF status IS NOT NULL THEN
    r := (purse.decline(a, r, status)).entry;
    RETURN CASE WHEN purse.insert_entry(r) THEN purse.receipt_of(r, false) END;
  ELSIF (a.granted = 0 OR (r.asked > 0 AND r.asked < (a.first).amount AND a.balance - a.held >= a.granted)) IS NOT TRUE THEN
    RETURN NULL;
  END IF;

  r.id := nextval('purse.entry_id');
  receipt := ('ok', r.id, r.asked, a.balance - r.asked, purse.available(a) - r.asked, a.version + 1, false, NULL);
  INSERT INTO purse.entry (
    id, order_id, created_at, user_id, asset, kind, version, delta, balance, details, verb, idem_key, asked, body_hash,
    status, receipt_amount, receipt_balance, receipt_available, receipt_version, purse_since_0_2,
    credit_ids, purse_serials, credit_expiries, credit_amounts)
  VALUES (
    r.id, r.id, a.now, r.user_id, r.asset, 'order', receipt.version, -r.asked, receipt.balance, r.details, r.verb, r.idem_key,
    r.asked, r.body_hash, 'ok', r.asked, receipt.balance, receipt.available, receipt.version, true,
    CASE WHEN a.granted > 0 THEN ARRAY[(a.first).id] END, CASE WHEN a.granted > 0 THEN ARRAY[(a.first).serial] END,
    CASE WHEN a.granted > 0 THEN ARRAY[(a.first).expires_at] END, CASE WHEN a.granted > 0 THEN ARRAY[r.asked] END)
  ON CONFLICT ON CONSTRAINT entry_key DO NOTHING;
  IF NOT FOUND THEN
    RETURN NULL;
  END IF;
  a.last_position := purse.next_position(a.last_position, a.now);
  UPDATE purse.wallet w SET
    balance = receipt.balance, version = receipt.version, last_position = a.last_position,
    purse_shortfall = CASE WHEN w.held > receipt.balance THEN w.held - receipt.balance END,
    expiring = greatest(w.expiring - r.asked, 0), credit_remaining = w.credit_remaining - r.asked
  WHERE w.user_id = r.user_id AND w.asset = r.asset;
  IF NOT FOUND THEN
    RAISE data_corrupted USING MESSAGE = 'a locked wallet was not updated';
  END IF;
  IF subscribed THEN
    PERFORM purse.insert_events(a, r.id);
  END IF;
  RETURN receipt;
END $$;
COMMENT ON FUNCTION purse.try_plain_order IS 'Internal: the receipt of an order that needs no more than its wallet''s row, or NULL.';
