-- Points that come from outside the books, and taking them back.

CREATE OR REPLACE FUNCTION purse.grant_rule(a purse.account, r purse.entry, starts_at timestamptz, expires_at timestamptz)
RETURNS purse.account LANGUAGE plpgsql AS $$
DECLARE
  terms constant purse.share :=
    (coalesce(r.purse_priority, 50), coalesce(expires_at, 'infinity'), a.last_serial + 1, r.id, r.asked);
BEGIN
  IF terms.expires_at <= a.now THEN
    RAISE invalid_parameter_value USING MESSAGE = 'expires_at must be in the future';
  ELSIF terms.expires_at <= starts_at THEN
    RAISE invalid_parameter_value USING MESSAGE = 'starts_at must be finite, and before expires_at';
  END IF;

  a.last_serial := terms.serial;
  IF starts_at > a.now THEN
    a.grants := ARRAY[purse.new_grant(a, terms, r.purse_category, starts_at, r.asked, false)];
    a.pending := a.pending + r.asked;
    a.next_start := least(a.next_start, starts_at);
    RETURN purse.post(a, r, 'pending', 0);
  END IF;
  a.grants := ARRAY[purse.new_grant(a, terms, r.purse_category, a.now, 0, false)];
  RETURN purse.post(a, r, 'credit', r.asked, ARRAY[terms]);
END $$;
COMMENT ON FUNCTION purse.grant_rule IS 'Internal: grant_credit, and credit_wallet with a date.';

CREATE OR REPLACE FUNCTION purse.grant_of_credit(a purse.account, brought purse.entry) RETURNS purse.credit_record
LANGUAGE plpgsql AS $$
DECLARE
  credit purse.credit_record;
BEGIN
  SELECT * INTO credit FROM purse.credit_record c WHERE c.user_id = a.user_id AND c.id = brought.id;
  IF NOT FOUND THEN
    credit := purse.new_grant(a, (50, NULL, 0, brought.id, brought.delta), NULL, brought.created_at, 0, false);
    IF brought.purse_since_0_2 IS NULL THEN
      SELECT * INTO credit.expires_at, credit.expired FROM purse.trace_credit(a.user_id, a.asset, brought.id, brought.version);
    END IF;
  END IF;
  RETURN credit;
END $$;
COMMENT ON FUNCTION purse.grant_of_credit IS 'Internal: a credit''s row of purse.credit_record, worked out from the journal if it has none.';

CREATE OR REPLACE FUNCTION purse.revoke_rule(a purse.account, r purse.entry, brought purse.entry) RETURNS purse.account
LANGUAGE plpgsql AS $$
DECLARE
  credit purse.credit_record := purse.grant_of_credit(a, brought);
  is_grant constant boolean := credit.expires_at IS NOT NULL;
  wanted constant bigint := least(r.asked, greatest(credit.amount - credit.expired - credit.revoked, 0));
  pending constant bigint := least(wanted, credit.pending);
  free purse.share;
  clawed bigint;
BEGIN
  IF is_grant THEN
    free := (purse.free_of_credit(a, credit.id, credit.expires_at, credit.expires_at))[1];
    free.amount := least(coalesce(free.amount, 0), wanted - pending);
  ELSE
    free.amount := least(greatest(purse.free_plain_points(a), 0), wanted);
  END IF;
  clawed := CASE WHEN r.purse_claw_back THEN wanted - pending - free.amount ELSE 0 END;

  r.receipt_amount := pending + free.amount + clawed;
  credit.pending := credit.pending - pending;
  credit.revoked := credit.revoked + r.receipt_amount;
  credit.clawed := credit.clawed + CASE WHEN is_grant THEN clawed ELSE 0 END;
  a.grants := ARRAY[credit];
  a.pending := a.pending - pending;
  RETURN purse.post(a, r, 'revocation', -(free.amount + clawed), CASE WHEN is_grant AND free.amount > 0 THEN ARRAY[free] END);
END $$;
COMMENT ON FUNCTION purse.revoke_rule IS 'Internal: revoke_credit.';

CREATE OR REPLACE FUNCTION purse.adjust_rule(a purse.account, r purse.entry) RETURNS purse.account
LANGUAGE plpgsql AS $$
BEGIN
  IF NOT purse.can_pay(a, -r.asked) THEN
    RETURN purse.decline(a, r, 'insufficient_funds');
  END IF;
  RETURN purse.post(a, r, 'adjustment', r.asked, purse.draw_plain_first(a, -r.asked, r.purse_credit_id));
END $$;
COMMENT ON FUNCTION purse.adjust_rule IS 'Internal: purse.adjust_wallet.';
