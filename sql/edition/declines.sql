-- Why a request is declined, in the order that the contract gives. These see wallets as of now, though what is due may
-- not be booked.
--
-- `accounts` has the request's own wallet, then its recipient's or payees'. `named` is the entry of its order or credit.

CREATE OR REPLACE FUNCTION purse.why_not_spend(a purse.account, details jsonb, amount bigint) RETURNS text
LANGUAGE sql STABLE RETURN CASE
  WHEN a.frozen THEN 'wallet_frozen'
  WHEN a.limit_count IS NOT NULL AND purse.is_over_limit(a, details, amount) THEN 'over_limit'
  WHEN NOT purse.can_pay(a, amount) THEN 'insufficient_funds'
END;
COMMENT ON FUNCTION purse.why_not_spend IS 'Internal: the status that declines spending or holding so much more, or NULL.';

CREATE OR REPLACE FUNCTION purse.why_not_refund_payment(r purse.entry, o purse.order_state, placed purse.entry, payees purse.account[])
RETURNS text LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
  RETURN (SELECT CASE
    WHEN placed.purse_payees IS NULL THEN 'wrong_order_state'
    WHEN o.refunded = o.amount OR bool_or(paid IS NULL OR r.purse_parts[i] > placed.purse_parts[paid] - coalesce(o.purse_returned[paid], 0))
      THEN 'exceeds_order'
    WHEN bool_or((payees[i]).balance IS NULL) THEN 'unknown_recipient'  -- a damaged book
    WHEN bool_or(NOT purse.can_pay(payees[i], r.purse_parts[i])) THEN 'insufficient_funds'
  END FROM generate_subscripts(payees, 1) i, array_position(placed.purse_payees, r.purse_payees[i]) paid);
END $$;
COMMENT ON FUNCTION purse.why_not_refund_payment IS 'Internal: the status that declines refund_payment, or NULL.';

-- Work that is done is billed whatever the funds, limits or a freeze: so bill_usage and finish_order.
CREATE OR REPLACE FUNCTION purse.why_not(accounts purse.account[], r purse.entry, named purse.entry, o purse.order_state)
RETURNS text LANGUAGE plpgsql AS $$
DECLARE
  a constant purse.account := accounts[1];
  g purse.credit_record;
BEGIN
  IF r.verb IN ('transfer_funds', 'pay_order') THEN
    IF EXISTS (SELECT FROM unnest(accounts) other WHERE other.balance IS NULL) THEN
      RETURN 'unknown_recipient';
    END IF;
  END IF;
  CASE r.verb
    WHEN 'place_order', 'hold_order', 'pay_order', 'transfer_funds' THEN RETURN CASE
      WHEN purse.order_with(a, r.order_ref) IS NOT NULL THEN 'duplicate_order'
      ELSE purse.why_not_spend(a, r.details, r.asked) END;
    WHEN 'bill_usage' THEN RETURN CASE
      WHEN purse.order_with(a, r.order_ref) IS NOT NULL THEN 'duplicate_order' END;
    WHEN 'capture_order' THEN RETURN CASE
      WHEN o.state <> 'held' THEN 'wrong_order_state'
      WHEN a.frozen THEN 'wallet_frozen'
      WHEN r.asked > o.amount THEN 'exceeds_order' END;
    WHEN 'finish_order' THEN RETURN CASE
      WHEN o.state NOT IN ('held', 'expired') THEN 'wrong_order_state'
      WHEN o.state = 'expired' AND purse.order_with(a, o.order_ref) IS NOT NULL THEN 'duplicate_order' END;
    WHEN 'renew_hold' THEN RETURN CASE
      WHEN o.state <> 'held' THEN 'wrong_order_state'
      ELSE purse.why_not_spend(a, named.details, r.asked - o.amount) END;
    WHEN 'void_order' THEN RETURN CASE
      WHEN o.state <> 'held' THEN 'wrong_order_state' END;
    WHEN 'refund_order' THEN RETURN CASE
      WHEN o.state <> 'paid' OR named.purse_payees IS NOT NULL THEN 'wrong_order_state'
      WHEN o.refunded = o.amount OR r.asked > o.amount - o.refunded THEN 'exceeds_order' END;
    WHEN 'refund_payment' THEN RETURN purse.why_not_refund_payment(r, o, named, accounts[2 :]);
    WHEN 'adjust_wallet' THEN RETURN CASE
      WHEN NOT purse.can_pay(a, -r.asked) THEN 'insufficient_funds' END;
    WHEN 'revoke_credit', 'redate_credit' THEN
      -- An allowance's first period may be among what is not booked.
      g := (purse.grants_of_credit(a, named) || ARRAY(SELECT x FROM unnest(a.grants) x WHERE x.id = named.id))[1];
      RETURN CASE WHEN g.id IS NULL OR (g.expires_at IS NULL AND r.verb = 'redate_credit') THEN 'unknown_credit' END;
    ELSE RETURN NULL;
  END CASE;
END $$;
COMMENT ON FUNCTION purse.why_not IS 'Internal: the status with which a verb declines, or NULL. Its wallet, and what it names, exist.';
