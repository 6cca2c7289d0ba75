-- Points that move between users. These rules return the caller's account first, then the others that they changed.

CREATE OR REPLACE FUNCTION purse.counterpart(theirs purse.entry) RETURNS purse.entry
LANGUAGE plpgsql AS $$
DECLARE
  e purse.entry;
BEGIN
  e.id := nextval('purse.entry_id');
  e.order_id := theirs.order_id;
  e.source_id := theirs.id;
  e.counterparty := theirs.user_id;
  RETURN e;
END $$;
COMMENT ON FUNCTION purse.counterpart IS 'Internal: begins the other half of an entry, in another user''s wallet.';

CREATE OR REPLACE FUNCTION purse.transfer_rule(a purse.account, r purse.entry, recipient purse.account)
RETURNS purse.account[] LANGUAGE plpgsql AS $$
DECLARE
  status constant text := CASE WHEN recipient.balance IS NULL THEN 'unknown_recipient' ELSE purse.why_not_order(a, r) END;
  sent purse.share[];
  received purse.share[];
  e purse.entry;
BEGIN
  IF status IS NOT NULL THEN
    RETURN ARRAY[purse.decline(a, r, status)];
  END IF;

  sent := purse.draw(a, r.asked);
  e := purse.counterpart(r);
  e.details := r.details;
  IF sent IS NOT NULL THEN
    -- One grant for each set of terms among the points that were sent.
    SELECT array_agg(g.terms ORDER BY g.terms),
           array_agg(purse.new_grant(recipient, g.terms, g.category, a.now, 0, true)), recipient.last_serial + count(*)
    INTO received, recipient.grants, recipient.last_serial
    FROM (SELECT (p.priority, p.expires_at, recipient.last_serial + row_number() OVER (ORDER BY min(p.ordinality)), e.id,
                  sum(p.amount))::purse.share AS terms, c.category
          FROM unnest(sent) WITH ORDINALITY p
          LEFT JOIN LATERAL (SELECT c.category FROM purse.credit_record c
                             WHERE (c.user_id, c.id, c.serial) = (a.user_id, p.id, p.serial) LIMIT 1) c ON true
          GROUP BY p.priority, p.expires_at, c.category) g;
  END IF;
  RETURN ARRAY[purse.post(a, r, 'transfer_out', -r.asked, sent), purse.post(recipient, e, 'transfer_in', r.asked, received)];
END $$;
COMMENT ON FUNCTION purse.transfer_rule IS 'Internal: transfer_funds.';

CREATE OR REPLACE FUNCTION purse.payment_rule(a purse.account, r purse.entry, payees purse.account[])
RETURNS purse.account[] LANGUAGE plpgsql AS $$
BEGIN
  IF EXISTS (SELECT FROM unnest(payees) p WHERE p.balance IS NULL) THEN
    RETURN ARRAY[purse.decline(a, r, 'unknown_recipient')];
  END IF;
  a := purse.order_rule(a, r, 'payment');
  IF (a.entry).status <> 'ok' THEN
    RETURN ARRAY[a];
  END IF;

  FOR i IN 1 .. cardinality(payees) LOOP
    payees[i] := purse.post(payees[i], purse.counterpart(a.entry), 'payment', r.purse_parts[i]);
  END LOOP;
  RETURN a || payees;
END $$;
COMMENT ON FUNCTION purse.payment_rule IS 'Internal: pay_order.';

CREATE OR REPLACE FUNCTION purse.payment_refund_rule(
  a purse.account, r purse.entry, o purse.order_state, placed purse.entry, payees purse.account[])
RETURNS purse.account[] LANGUAGE plpgsql AS $$
DECLARE
  returned bigint[] := coalesce(o.purse_returned, array_fill(0::bigint, ARRAY[coalesce(cardinality(placed.purse_payees), 0)]));
  place integer;
  status text;
BEGIN
  SELECT CASE
    WHEN placed.purse_payees IS NULL THEN 'wrong_order_state'
    WHEN o.refunded = o.amount OR bool_or(paid IS NULL OR r.purse_parts[i] > placed.purse_parts[paid] - returned[paid])
      THEN 'exceeds_order'
    WHEN bool_or((payees[i]).balance IS NULL) THEN 'unknown_recipient'  -- a damaged book
    WHEN bool_or(NOT purse.can_pay(payees[i], r.purse_parts[i])) THEN 'insufficient_funds'
  END INTO status FROM generate_subscripts(payees, 1) i, array_position(placed.purse_payees, r.purse_payees[i]) paid;
  IF status IS NOT NULL THEN
    RETURN ARRAY[purse.decline(a, r, status)];
  END IF;

  FOR i IN 1 .. cardinality(payees) LOOP
    place := array_position(placed.purse_payees, r.purse_payees[i]);
    returned[place] := returned[place] + r.purse_parts[i];
    payees[i] := purse.post(payees[i], purse.counterpart(r), 'payment_refund', -r.purse_parts[i],
                            purse.draw_plain_first(payees[i], r.purse_parts[i]));
  END LOOP;
  o.purse_returned := returned;
  RETURN purse.post_refund(a, r, o, 'payment_refund', r.asked) || payees;
END $$;
COMMENT ON FUNCTION purse.payment_refund_rule IS 'Internal: refund_payment.';
