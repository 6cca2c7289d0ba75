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

CREATE OR REPLACE FUNCTION purse.order_rule(a purse.account, r purse.entry, kind text, ttl interval DEFAULT NULL)
RETURNS purse.account LANGUAGE plpgsql AS $$
DECLARE
  status constant text := purse.why_not_order(a, r);
  parts purse.portion[];
  o purse.order_state;
BEGIN
  IF status IS NOT NULL THEN
    RETURN purse.decline(a, r, status);
  END IF;

  r.order_id := r.id;
  a.taken_ref := r.order_ref;
  parts := purse.draw(a, r.asked);
  IF kind <> 'hold' THEN
    RETURN purse.post(a, r, kind, -r.asked, parts);
  END IF;
  SELECT r.id, r.asked, 0, a.now + ttl, a.user_id, a.asset, 'held', r.order_ref, l.ids, l.expiries, l.amounts, l.serials, NULL::bigint[]
  INTO o FROM purse.listed(parts) l;
  a.changed_order := o;
  a.held := a.held + o.amount;
  a.next_hold_expiry := least(a.next_hold_expiry, o.expires_at);
  RETURN purse.post(a, r, 'hold', 0, parts);
END $$;
COMMENT ON FUNCTION purse.order_rule IS 'Internal: place_order, hold_order, and the payer''s side of pay_order.';

CREATE OR REPLACE FUNCTION purse.post_refund(a purse.account, r purse.entry, o purse.order_state, kind text, amount bigint)
RETURNS purse.account LANGUAGE plpgsql AS $$
DECLARE
  parts purse.portion[];
BEGIN
  SELECT * INTO parts, a.undone FROM purse.give_back(o, o.amount - o.refunded - amount, o.amount - o.refunded);
  o.refunded := o.refunded + amount;
  a.changed_order := o;
  a.freed_ref := CASE WHEN o.refunded = o.amount THEN o.order_ref END;
  r.receipt_amount := amount;
  RETURN purse.post(a, r, kind, amount, parts);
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
  excess purse.portion[] := purse.draw(a, amount - o.amount);
  plain bigint;
BEGIN
  IF excess IS NULL THEN
    SELECT * INTO a.moved, a.undone FROM purse.give_back(o, amount, o.amount);
  ELSE
    a.moved := purse.signed(excess, -1);
    -- An id of 0 stands for the hold's plain points, which now lie within the row.
    plain := o.amount - (SELECT coalesce(sum(part), 0) FROM unnest(o.credit_amounts) part);
    IF plain > 0 THEN
      excess := (50, 'infinity', 0, 0, plain)::purse.portion || excess;
    END IF;
    SELECT o.credit_ids || l.ids, o.purse_serials || l.serials, o.credit_amounts || l.amounts, o.credit_expiries || l.expiries
    INTO o.credit_ids, o.purse_serials, o.credit_amounts, o.credit_expiries FROM purse.listed(excess) l;
  END IF;
  a.held := a.held - o.amount;
  o.state := 'paid';
  o.amount := amount;
  a.changed_order := o;
  r.receipt_amount := amount;
  RETURN purse.post(a, r, 'capture', -amount, purse.slice(o, 0, amount));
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
    SELECT * INTO o.credit_ids, o.purse_serials, o.credit_amounts, o.credit_expiries FROM purse.listed(NULL);
    a.taken_ref := o.order_ref;
  ELSIF o.state <> 'held' THEN
    RETURN purse.decline(a, r, 'wrong_order_state');
  END IF;
  RETURN purse.post_capture(a, r, o, r.asked);
END $$;
COMMENT ON FUNCTION purse.finish_rule IS 'Internal: finish_order. The work is done, so neither funds nor a freeze can decline it.';

CREATE OR REPLACE FUNCTION purse.release_hold(a purse.account, e purse.entry, o purse.order_state, state text)
RETURNS purse.account LANGUAGE plpgsql AS $$
BEGIN
  SELECT * INTO a.moved, a.undone FROM purse.give_back(o, 0, o.amount);
  a.held := a.held - o.amount;
  o.state := state;
  a.changed_order := o;
  a.freed_ref := o.order_ref;
  e.order_id := o.id;
  RETURN purse.post(a, e, CASE state WHEN 'voided' THEN 'void' ELSE 'hold_expiry' END, 0);
END $$;
COMMENT ON FUNCTION purse.release_hold IS 'Internal: ends a hold with nothing captured, as voided or expired.';

CREATE OR REPLACE FUNCTION purse.void_rule(a purse.account, r purse.entry, o purse.order_state) RETURNS purse.account
LANGUAGE plpgsql AS $$
BEGIN
  IF o.state <> 'held' THEN
    RETURN purse.decline(a, r, 'wrong_order_state');
  END IF;
  r.receipt_amount := o.amount;
  RETURN purse.release_hold(a, r, o, 'voided');
END $$;
COMMENT ON FUNCTION purse.void_rule IS 'Internal: void_order.';
