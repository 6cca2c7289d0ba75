-- What all verbs check first, and which rule then decides each.
--
-- `accounts` has the request's own wallet, then its recipient's or payees'. `named` is the entry of its order or credit.

CREATE OR REPLACE FUNCTION purse.order_of(a purse.account, placed purse.entry) RETURNS purse.order_state
LANGUAGE plpgsql STABLE AS $$
DECLARE
  o purse.order_state;
BEGIN
  SELECT * INTO o FROM purse.order_state s WHERE s.id = placed.id;
  IF NOT FOUND THEN
    o := purse.new_order(placed, 'paid');
  ELSIF o.id = ANY (a.lapsed) THEN
    o.state := 'expired';
  END IF;
  IF o.purse_serials IS NULL AND o.credit_ids IS NOT NULL THEN  -- as 0.1.0 wrote it
    o.purse_serials := array_fill(0::bigint, ARRAY[cardinality(o.credit_ids)]);
  END IF;
  RETURN o;
END $$;
COMMENT ON FUNCTION purse.order_of IS 'Internal: the order that an entry placed, as of now.';

CREATE OR REPLACE FUNCTION purse.dispatch(
  accounts purse.account[], r purse.entry, named purse.entry, starts_at timestamptz, expires_at timestamptz, ttl interval)
RETURNS purse.account[] LANGUAGE plpgsql AS $$
DECLARE
  a constant purse.account := accounts[1];
BEGIN
  r.id := nextval('purse.entry_id');
  CASE r.verb
    WHEN 'place_order'    THEN RETURN ARRAY[purse.order_rule(a, r, 'order')];
    WHEN 'hold_order'     THEN RETURN ARRAY[purse.order_rule(a, r, 'hold', ttl)];
    WHEN 'refund_order'   THEN RETURN ARRAY[purse.refund_rule(a, r, purse.order_of(a, named), named)];
    WHEN 'capture_order'  THEN RETURN ARRAY[purse.capture_rule(a, r, purse.order_of(a, named))];
    WHEN 'finish_order'   THEN RETURN ARRAY[purse.finish_rule(a, r, purse.order_of(a, named))];
    WHEN 'void_order'     THEN RETURN ARRAY[purse.void_rule(a, r, purse.order_of(a, named))];
    WHEN 'credit_wallet'  THEN RETURN ARRAY[CASE WHEN expires_at < 'infinity' THEN purse.grant_rule(a, r, NULL, expires_at)
                                                 ELSE purse.post(a, r, 'credit', r.asked) END];
    WHEN 'grant_credit'   THEN RETURN ARRAY[purse.grant_rule(a, r, starts_at, expires_at)];
    WHEN 'revoke_credit'  THEN RETURN ARRAY[purse.revoke_rule(a, r, named)];
    WHEN 'adjust_wallet'  THEN RETURN ARRAY[purse.adjust_rule(a, r)];
    WHEN 'transfer_funds' THEN RETURN purse.transfer_rule(a, r, accounts[2]);
    WHEN 'pay_order'      THEN RETURN purse.payment_rule(a, r, accounts[2:]);
    WHEN 'refund_payment' THEN RETURN purse.payment_refund_rule(a, r, purse.order_of(a, named), named, accounts[2:]);
    ELSE RAISE internal_error USING MESSAGE = 'the verb has no rule';
  END CASE;
END $$;
COMMENT ON FUNCTION purse.dispatch IS 'Internal: runs the request''s rule.';

CREATE OR REPLACE FUNCTION purse.decide(
  accounts purse.account[], r purse.entry, named purse.entry DEFAULT NULL, expected_version bigint DEFAULT NULL,
  starts_at timestamptz DEFAULT NULL, expires_at timestamptz DEFAULT NULL, ttl interval DEFAULT NULL)
RETURNS purse.account[] LANGUAGE plpgsql AS $$
DECLARE
  a purse.account := accounts[1];
  other purse.account;
  anything_due boolean := false;
  status text;
  decided purse.account[];
BEGIN
  FOREACH other IN ARRAY accounts LOOP
    a.retry_after_ms := coalesce(a.retry_after_ms, other.retry_after_ms);
    anything_due := anything_due OR purse.has_anything_due(other);
  END LOOP;
  status := CASE
    WHEN a.retry_after_ms IS NOT NULL THEN 'busy'
    WHEN r.order_id IS NOT NULL AND (named.id IS NULL OR a.balance IS NULL) THEN 'unknown_order'
    WHEN r.purse_credit_id IS NOT NULL
         AND (named.asset = r.asset AND (named.kind <> 'transfer_in' OR r.verb = 'adjust_wallet')) IS NOT TRUE THEN 'unknown_credit'
    WHEN a.balance IS NULL THEN 'unknown_wallet'
    WHEN a.version <> expected_version THEN 'stale_version'
  END;
  IF status IS NOT NULL THEN
    RETURN ARRAY[purse.decline(a, r, status)];
  END IF;

  decided := purse.dispatch(accounts, r, named, starts_at, expires_at, ttl);
  -- The figures were right, so the status stands. Which points move shows only once what is due is booked.
  IF anything_due AND (decided[1]).entry.status = 'ok' THEN
    FOR i IN 1 .. cardinality(accounts) LOOP
      IF purse.has_anything_due(accounts[i]) THEN
        accounts[i] := purse.catch_up(accounts[i]);
      END IF;
    END LOOP;
    decided := purse.dispatch(accounts, r, named, starts_at, expires_at, ttl);
  END IF;
  RETURN decided;
END $$;
COMMENT ON FUNCTION purse.decide IS 'Internal: decides a request whose key is free. The first account''s entry is the answer.';
