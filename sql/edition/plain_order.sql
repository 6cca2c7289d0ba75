-- A shortcut for the commonest call: a new order with no ref, at READ COMMITTED, on a wallet that has nothing due, and
-- either enough plain points and no grants, or a first grant that more than covers it. If anything is otherwise it has
-- written nothing, and purse.execute decides.
--
-- It takes well under half of the time, as PL/pgSQL sets each expression up anew in every transaction.
-- tests/editions/plain_order.sh holds it to the rules.

CREATE OR REPLACE FUNCTION purse.try_plain_order(r purse.entry, expected_version bigint) RETURNS purse.receipt
LANGUAGE plpgsql AS $$
DECLARE
  is_spent boolean;
  subscribed boolean;
  in_sandbox boolean;
  has_pruned boolean;
  w purse.wallet;
  awaited purse.awaited;
  a purse.account;
  now timestamptz;
  is_over_limit boolean;
  limits purse.spending_limit[];
  receipt purse.receipt;
BEGIN
  IF r.order_ref IS NOT NULL OR purse.keeps_one_snapshot() THEN
    RETURN NULL;
  ELSIF NOT purse.found_whole() THEN
    RETURN NULL;
  END IF;
  BEGIN
    LOCK purse.consumer IN ROW SHARE MODE NOWAIT;
  EXCEPTION WHEN lock_not_available THEN
    RETURN NULL;
  END;
  -- Asking for tableoid keeps the planner from the indexes of these tiny tables, which cost far more than a scan.
  SELECT EXISTS (SELECT FROM purse.entry e WHERE e.idem_key = r.idem_key),
         EXISTS (SELECT FROM purse.consumer WHERE tableoid > 0), EXISTS (SELECT FROM purse.sandbox WHERE tableoid > 0),
         EXISTS (SELECT FROM purse.pruning WHERE tableoid > 0)
  INTO is_spent, subscribed, in_sandbox, has_pruned;
  IF is_spent OR has_pruned THEN
    receipt := purse.answer_from_key(r);
    IF receipt.status IS NOT NULL THEN
      RETURN receipt;
    END IF;
  END IF;

  SELECT * INTO w FROM purse.wallet x WHERE x.user_id = r.user_id AND x.asset = r.asset
    AND purse.may_skip_queue(purse.queue_of(r.user_id, r.asset)) FOR NO KEY UPDATE SKIP LOCKED;
  IF NOT FOUND THEN
    awaited := purse.await_wallet(r.user_id, r.asset, false, clock_timestamp() + purse.lock_wait());
    IF awaited.retry_after_ms IS NOT NULL THEN
      a.retry_after_ms := awaited.retry_after_ms;
      RETURN coalesce(purse.answer_from_key(r), purse.receipt_of((purse.decline(a, r, 'busy')).entry, false, a.retry_after_ms));
    END IF;
    w := awaited.locked;
  END IF;
  IF in_sandbox THEN
    -- Only here can a key be spent and pruned, 90 days apart, during a wait. The claim would miss it.
    IF (SELECT k.is_spent FROM purse.look_up(r.idem_key) k) THEN
      RETURN NULL;
    END IF;
    now := purse.now();
  ELSE
    now := clock_timestamp();
  END IF;
  IF w.frozen OR w.version <> expected_version
     OR least(w.credit_expires_at, w.purse_next_expiry, w.purse_next_start, w.purse_next_period, w.next_hold_expiry) <= now
     OR (w.expiring = 0 AND r.asked <= w.balance - w.held
         OR r.asked > 0 AND r.asked < w.credit_remaining AND w.balance - w.held >= w.expiring) IS NOT TRUE THEN
    RETURN NULL;
  END IF;
  IF w.purse_limits IS NOT NULL AND r.asked > 0 THEN
    SELECT bool_or(purse.exceeds(l, now, r.asked)), array_agg(purse.counted(l, now, r.asked, 0)) INTO is_over_limit, limits
    FROM purse.limits_of(r.user_id, r.asset, r.details) l;
    IF is_over_limit THEN
      RETURN NULL;
    END IF;
  END IF;

  receipt := ('ok'::purse.status, nextval('purse.entry_id'), r.asked, w.balance - r.asked,
              w.balance - w.held + coalesce(w.purse_overdraft, 0) - r.asked, w.version + 1, false, NULL::integer);
  IF w.expiring > 0 THEN
    r.credit_ids := ARRAY[w.credit_id];
    r.purse_serials := ARRAY[coalesce(w.purse_credit_serial, 0)];
    r.credit_expiries := CASE WHEN w.purse_credit_serial IS NULL THEN ARRAY[w.credit_expires_at] END;
    r.credit_amounts := ARRAY[r.asked];
  END IF;
  INSERT INTO purse.entry (
    id, order_id, created_at, user_id, asset, kind, version, delta, balance, details, verb, idem_key, asked, body_hash,
    status, receipt_amount, receipt_balance, receipt_available, receipt_version, purse_since_0_2,
    credit_ids, purse_serials, credit_expiries, credit_amounts)
  VALUES (
    receipt.id, receipt.id, now, r.user_id, r.asset, 'order', receipt.version, -r.asked, receipt.balance, r.details, r.verb,
    r.idem_key, r.asked, r.body_hash, 'ok', r.asked, receipt.balance, receipt.available, receipt.version, true,
    r.credit_ids, r.purse_serials, r.credit_expiries, r.credit_amounts)
  ON CONFLICT ON CONSTRAINT entry_key DO NOTHING;
  IF NOT FOUND THEN
    RETURN NULL;
  END IF;
  w.last_position := purse.next_position(w.last_position, now);
  IF purse.has_note() THEN
    w.purse_heat := purse.heated(w.user_id, w.asset, w.version, receipt.version, w.purse_heat, now);
  END IF;
  UPDATE purse.wallet x SET
    balance = receipt.balance, version = receipt.version, last_position = w.last_position,
    expiring = greatest(x.expiring - r.asked, 0), credit_remaining = x.credit_remaining - r.asked,
    purse_heat = w.purse_heat
  WHERE x.user_id = r.user_id AND x.asset = r.asset;
  IF NOT FOUND THEN
    RAISE data_corrupted USING MESSAGE = 'a locked wallet was not updated';
  END IF;
  IF limits IS NOT NULL THEN
    PERFORM purse.save_limits(limits);
  END IF;
  IF subscribed THEN
    PERFORM purse.insert_events(purse.account_of(w, now), ARRAY[receipt.id]);
  END IF;
  RETURN receipt;
END $$;
COMMENT ON FUNCTION purse.try_plain_order IS 'Internal: the receipt of an order that needs no more than its wallet''s row and limits, or NULL.';
