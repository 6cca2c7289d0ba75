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
  sent constant purse.share[] := purse.draw(a, r.asked);
  received purse.share[];
  grants purse.credit_record[];
  g purse.credit_record;
  e purse.entry := purse.counterpart(r);
BEGIN
  e.details := r.details;
  IF sent IS NOT NULL THEN
    -- One grant for each set of terms among the points that were sent.
    SELECT array_agg(t.terms ORDER BY t.terms),
           array_agg(purse.new_grant(recipient.user_id, a.asset, t.terms, t.category, a.now)), recipient.last_serial + count(*)
    INTO received, grants, recipient.last_serial
    FROM (SELECT (p.priority, p.expires_at, recipient.last_serial + row_number() OVER (ORDER BY min(p.ordinality)), e.id,
                  sum(p.amount))::purse.share AS terms, c.category
          FROM unnest(sent) WITH ORDINALITY p
          LEFT JOIN LATERAL (SELECT c.category FROM purse.credit_record c
                             WHERE (c.user_id, c.id, c.serial) = (a.user_id, p.id, p.serial) LIMIT 1) c ON true
          GROUP BY p.priority, p.expires_at, c.category) t;
    FOR i IN 1 .. cardinality(grants) LOOP
      g := grants[i];
      g.by_transfer := true;
      grants[i] := g;
    END LOOP;
    recipient.grants := recipient.grants || grants;
  END IF;
  RETURN ARRAY[purse.post(a, r, 'transfer_out', -r.asked, sent), purse.post(recipient, e, 'transfer_in', r.asked, received)];
END $$;
COMMENT ON FUNCTION purse.transfer_rule IS 'Internal: transfer_funds.';

CREATE OR REPLACE FUNCTION purse.payment_rule(a purse.account, r purse.entry, payees purse.account[])
RETURNS purse.account[] LANGUAGE plpgsql AS $$
BEGIN
  a := purse.order_rule(a, r, 'payment');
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
BEGIN
  FOR i IN 1 .. cardinality(payees) LOOP
    place := array_position(placed.purse_payees, r.purse_payees[i]);
    returned[place] := returned[place] + r.purse_parts[i];
    payees[i] := purse.post(payees[i], purse.counterpart(r), 'payment_refund', -r.purse_parts[i],
                            purse.draw(payees[i], greatest(r.purse_parts[i] - purse.free_plain_points(payees[i]), 0)::bigint));
  END LOOP;
  o.purse_returned := returned;
  RETURN purse.refund_rule(a, r, o, 'payment_refund') || payees;
END $$;
COMMENT ON FUNCTION purse.payment_refund_rule IS 'Internal: refund_payment. A payee returns plain points first.';
