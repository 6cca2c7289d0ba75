-- What all verbs check first, and which rule then decides each. The arguments are as in declines.sql.

CREATE OR REPLACE FUNCTION purse.dispatch(
  accounts purse.account[], r purse.entry, named purse.entry, o purse.order_state,
  starts_at timestamptz, expires_at timestamptz, ttl interval)
RETURNS purse.account[] LANGUAGE plpgsql AS $$
DECLARE
  a constant purse.account := accounts[1];
BEGIN
  r.id := nextval('purse.entry_id');
  CASE r.verb
    WHEN 'place_order', 'bill_usage'        THEN RETURN ARRAY[purse.order_rule(a, r, 'order')];
    WHEN 'hold_order'                       THEN RETURN ARRAY[purse.hold_rule(a, r, ttl)];
    WHEN 'capture_order', 'finish_order'    THEN RETURN ARRAY[purse.capture_rule(a, r, o, coalesce(r.asked, o.amount))];
    WHEN 'credit_wallet'                    THEN RETURN ARRAY[CASE WHEN expires_at < 'infinity' THEN purse.grant_rule(a, r, NULL, expires_at)
                                                                   ELSE purse.post(a, r, 'credit', r.asked) END];
    WHEN 'refund_order'                     THEN RETURN ARRAY[purse.refund_rule(a, r, o, 'refund')];
    WHEN 'void_order'                       THEN RETURN ARRAY[purse.void_rule(a, r, o)];
    WHEN 'renew_hold'                       THEN RETURN ARRAY[purse.renew_rule(a, r, o, named, ttl)];
    WHEN 'grant_credit'                     THEN RETURN ARRAY[purse.grant_rule(a, r, starts_at, expires_at)];
    WHEN 'set_allowance'                    THEN RETURN ARRAY[purse.allowance_rule(a, r, anchor => starts_at, ends_at => expires_at)];
    WHEN 'redate_credit', 'redate_category' THEN RETURN ARRAY[purse.redate_rule(a, r, named, expires_at)];
    WHEN 'revoke_credit'                    THEN RETURN ARRAY[purse.revoke_rule(a, r, named)];
    WHEN 'adjust_wallet'                    THEN RETURN ARRAY[purse.adjust_rule(a, r, named)];
    WHEN 'transfer_funds'                   THEN RETURN purse.transfer_rule(a, r, accounts[2]);
    WHEN 'pay_order'                        THEN RETURN purse.payment_rule(a, r, accounts[2 :]);
    WHEN 'refund_payment'                   THEN RETURN purse.payment_refund_rule(a, r, o, named, accounts[2 :]);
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
  o purse.order_state;
  status text;
BEGIN
  FOREACH other IN ARRAY accounts LOOP
    a.retry_after_ms := coalesce(a.retry_after_ms, other.retry_after_ms);
  END LOOP;
  IF r.order_id = named.id AND a.balance IS NOT NULL THEN
    o := purse.order_of(a, named);
  END IF;
  status := CASE
    WHEN a.retry_after_ms IS NOT NULL THEN 'busy'
    WHEN r.order_id IS NOT NULL AND o.id IS NULL THEN 'unknown_order'
    WHEN r.purse_credit_id IS NOT NULL AND (named.asset = r.asset) IS NOT TRUE THEN 'unknown_credit'
    WHEN a.balance IS NULL THEN 'unknown_wallet'
    WHEN a.found_version <> expected_version THEN 'stale_version'
    ELSE purse.why_not(accounts, r, named, o)
  END;
  IF status IS NOT NULL THEN
    RETURN ARRAY[purse.decline(a, r, status, o.order_ref)];
  END IF;

  FOR i IN 1 .. cardinality(accounts) LOOP
    IF purse.has_anything_due(accounts[i]) THEN
      accounts[i] := purse.book(accounts[i]);
    END IF;
  END LOOP;
  accounts := purse.dispatch(accounts, r, named, o, starts_at, expires_at, ttl);
  FOR i IN 1 .. cardinality(accounts) LOOP
    other := accounts[i];
    IF cardinality(other.grants) > 0 OR cardinality(other.debts) > 0 OR other.allowances IS NOT NULL
       OR other.undrawn > 0 OR r.verb = 'renew_hold' THEN
      accounts[i] := purse.stating_rows(other);
    END IF;
  END LOOP;
  IF a.limit_count IS NOT NULL THEN
    accounts[1].limits := purse.limits_after_entry(
      accounts[1], CASE WHEN o.id IS NULL THEN r.details ELSE named.details END, a.held,
      paid_at => CASE WHEN o.expires_at IS NULL THEN named.created_at ELSE o.purse_paid_at END);
  END IF;
  RETURN accounts;
END $$;
COMMENT ON FUNCTION purse.decide IS 'Internal: decides a request whose key is free. The first account''s entry is the answer.';
