-- Orders and holds, and how they end.
--
-- A rule's wallet, and any order or credit that it names, exist. It makes its checks in the order that the contract
-- gives, and writes nothing: what it decides is in the account that it returns.

CREATE OR REPLACE FUNCTION purse.why_not_order(a purse.account, r purse.entry) RETURNS text
LANGUAGE sql STABLE RETURN CASE
  WHEN purse.order_with(a, r.order_ref) IS NOT NULL THEN 'duplicate_order'
  WHEN a.frozen THEN 'wallet_frozen'
  WHEN NOT purse.can_pay(a, r.asked) THEN 'insufficient_funds'
END;
COMMENT ON FUNCTION purse.why_not_order IS 'Internal: the status that declines an order, hold or payment, or NULL.';

CREATE OR REPLACE FUNCTION purse.new_order(placed purse.entry, state text) RETURNS purse.order_state
LANGUAGE sql IMMUTABLE RETURN ROW(
  placed.id, placed.asked, 0, NULL, placed.user_id, placed.asset, state, placed.order_ref,
  placed.credit_ids, placed.credit_expiries, placed.credit_amounts, placed.purse_serials, NULL)::purse.order_state;
COMMENT ON FUNCTION purse.new_order IS 'Internal: an order as its entry placed it.';

CREATE OR REPLACE FUNCTION purse.order_rule(a purse.account, r purse.entry, kind text, ttl interval DEFAULT NULL)
RETURNS purse.account LANGUAGE plpgsql AS $$
DECLARE
  status constant text := purse.why_not_order(a, r);
  shares purse.share[];
  o purse.order_state;
BEGIN
  IF status IS NOT NULL THEN
    RETURN purse.decline(a, r, status);
  END IF;

  r.order_id := r.id;
  a.taken_ref := r.order_ref;
  shares := purse.draw(a, r.asked);
  IF kind <> 'hold' THEN
    RETURN purse.post(a, r, kind, -r.asked, shares);
  END IF;
  o := purse.with_row(purse.new_order(r, 'held'), shares);
  o.expires_at := a.now + ttl;
  a.changed_order := o;
  a.held := a.held + o.amount;
  a.next_hold_expiry := least(a.next_hold_expiry, o.expires_at);
  RETURN purse.post(a, r, 'hold', 0, shares);
END $$;
COMMENT ON FUNCTION purse.order_rule IS 'Internal: place_order, hold_order, and the payer''s side of pay_order.';

CREATE OR REPLACE FUNCTION purse.post_refund(a purse.account, r purse.entry, o purse.order_state, kind text, amount bigint)
RETURNS purse.account LANGUAGE plpgsql AS $$
BEGIN
  o.refunded := o.refunded + amount;
  a.changed_order := o;
  a.freed_ref := CASE WHEN o.refunded = o.amount THEN o.order_ref END;
  r.receipt_amount := amount;
  RETURN purse.post(a, r, kind, amount, returned => purse.slice(o, o.amount - o.refunded, o.amount - o.refunded + amount));
END $$;
COMMENT ON FUNCTION purse.post_refund IS 'Internal: returns part of a paid order to its payer.';

CREATE OR REPLACE FUNCTION purse.refund_rule(a purse.account, r purse.entry, o purse.order_state, placed purse.entry)
RETURNS purse.account LANGUAGE plpgsql AS $$
DECLARE
  amount constant bigint := coalesce(r.asked, o.amount - o.refunded);
BEGIN
  RETURN CASE
    WHEN o.state <> 'paid' OR placed.purse_payees IS NOT NULL THEN purse.decline(a, r, 'wrong_order_state')
    WHEN o.refunded = o.amount OR amount > o.amount - o.refunded THEN purse.decline(a, r, 'exceeds_order')
    ELSE purse.post_refund(a, r, o, 'refund', amount)
  END;
END $$;
COMMENT ON FUNCTION purse.refund_rule IS 'Internal: refund_order.';

CREATE OR REPLACE FUNCTION purse.post_capture(a purse.account, r purse.entry, o purse.order_state, amount bigint)
RETURNS purse.account LANGUAGE plpgsql AS $$
DECLARE
  excess constant purse.share[] := purse.draw(a, amount - o.amount);
  returned constant purse.share[] := purse.slice(o, amount, o.amount);
  plain bigint;
BEGIN
  IF excess IS NOT NULL THEN
    a.moved := purse.negated(excess);
    -- An id of 0 stands for the hold's plain points, which now lie within the row.
    plain := o.amount - (SELECT coalesce(sum(part), 0) FROM unnest(o.credit_amounts) part);
    o := purse.with_row(o, purse.slice(o, 0, o.amount) || CASE WHEN plain > 0 THEN ARRAY[(50, 'infinity', 0, 0, plain)::purse.share] END || excess);
  END IF;
  a.held := a.held - o.amount;
  o.state := 'paid';
  o.amount := amount;
  a.changed_order := o;
  r.receipt_amount := amount;
  RETURN purse.post(a, r, 'capture', -amount, purse.slice(o, 0, amount), returned);
END $$;
COMMENT ON FUNCTION purse.post_capture IS 'Internal: ends a hold at an amount. The rest is released, or the excess drawn.';

CREATE OR REPLACE FUNCTION purse.capture_rule(a purse.account, r purse.entry, o purse.order_state) RETURNS purse.account
LANGUAGE plpgsql AS $$
BEGIN
  RETURN CASE
    WHEN o.state <> 'held' THEN purse.decline(a, r, 'wrong_order_state')
    WHEN a.frozen THEN purse.decline(a, r, 'wallet_frozen')
    WHEN r.asked > o.amount THEN purse.decline(a, r, 'exceeds_order')
    ELSE purse.post_capture(a, r, o, coalesce(r.asked, o.amount))
  END;
END $$;
COMMENT ON FUNCTION purse.capture_rule IS 'Internal: capture_order.';

CREATE OR REPLACE FUNCTION purse.finish_rule(a purse.account, r purse.entry, o purse.order_state) RETURNS purse.account
LANGUAGE plpgsql AS $$
BEGIN
  IF o.state = 'expired' THEN
    IF purse.order_with(a, o.order_ref) IS NOT NULL THEN
      RETURN purse.decline(a, r, 'duplicate_order', o.order_ref);
    END IF;
    -- It holds nothing any more, so all is excess.
    o.amount := 0;
    o := purse.with_row(o, NULL);
    a.taken_ref := o.order_ref;
  ELSIF o.state <> 'held' THEN
    RETURN purse.decline(a, r, 'wrong_order_state');
  END IF;
  RETURN purse.post_capture(a, r, o, r.asked);
END $$;
COMMENT ON FUNCTION purse.finish_rule IS 'Internal: finish_order. The work is done, so neither funds nor a freeze can decline it.';

CREATE OR REPLACE FUNCTION purse.void_rule(a purse.account, r purse.entry, o purse.order_state) RETURNS purse.account
LANGUAGE plpgsql AS $$
BEGIN
  IF o.state <> 'held' THEN
    RETURN purse.decline(a, r, 'wrong_order_state');
  END IF;
  r.receipt_amount := o.amount;
  a.held := a.held - o.amount;
  o.state := 'voided';
  a.changed_order := o;
  a.freed_ref := o.order_ref;
  RETURN purse.post(a, r, 'void', 0, returned => purse.slice(o, 0, o.amount));
END $$;
COMMENT ON FUNCTION purse.void_rule IS 'Internal: void_order.';
