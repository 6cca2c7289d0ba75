-- Orders, bills and refunds.
--
-- A rule runs once nothing declines its request and all that is due is booked. It writes nothing: what it decides is
-- in the account that it returns.

CREATE OR REPLACE FUNCTION purse.new_order(placed purse.entry, state text, amount bigint) RETURNS purse.order_state
LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
  o purse.order_state;
BEGIN
  o.id := placed.id;
  o.user_id := placed.user_id;
  o.asset := placed.asset;
  o.order_ref := placed.order_ref;
  o.state := state;
  o.amount := amount;
  o.refunded := 0;
  RETURN o;
END $$;
COMMENT ON FUNCTION purse.new_order IS 'Internal: an order that lists no share yet.';

CREATE OR REPLACE FUNCTION purse.order_rule(a purse.account, r purse.entry, kind text) RETURNS purse.account
LANGUAGE plpgsql AS $$
BEGIN
  r.order_id := r.id;
  a.taken_ref := r.order_ref;
  RETURN purse.post(a, r, kind, -r.asked, purse.draw(a, r.asked));
END $$;
COMMENT ON FUNCTION purse.order_rule IS 'Internal: place_order, bill_usage, and the payer''s side of pay_order.';

-- An order's debt is the back of its row, and so is undone first.
CREATE OR REPLACE FUNCTION purse.refund_rule(a purse.account, r purse.entry, o purse.order_state, kind text)
RETURNS purse.account LANGUAGE plpgsql AS $$
DECLARE
  amount constant bigint := coalesce(r.asked, o.amount - o.refunded);
  rest bigint := amount;
  halves purse.owing[];
  returned purse.share[];
BEGIN
  IF a.debt IS NOT NULL THEN
    SELECT purse.undo(purse.owing_of(d), amount) INTO halves FROM purse.debt d
    WHERE d.user_id = a.user_id AND d.asset = a.asset AND d.owner_id = o.id AND d.owner = 'order';
    IF FOUND THEN
      a.debts := a.debts || halves[1];
      a.debt := a.debt - (halves[2]).owed;
      returned := (halves[2]).cover;
      rest := amount - (halves[2]).owed - purse.total(returned)::bigint;
    END IF;
  END IF;
  o.refunded := o.refunded + amount;
  a.orders := a.orders || o;
  a.freed_ref := CASE WHEN o.refunded = o.amount THEN o.order_ref END;
  r.receipt_amount := amount;
  returned := returned || purse.slice(purse.row_of(o), o.amount - o.refunded, o.amount - o.refunded + rest);
  RETURN purse.post(a, r, kind, amount, returned => returned, age => o.purse_version);
END $$;
COMMENT ON FUNCTION purse.refund_rule IS 'Internal: refund_order, and the payer''s side of refund_payment.';
