-- Points that come from outside the books, and their dates.

CREATE OR REPLACE FUNCTION purse.grant_rule(a purse.account, r purse.entry, starts_at timestamptz, expires_at timestamptz)
RETURNS purse.account LANGUAGE plpgsql AS $$
DECLARE
  terms constant purse.share :=
    (coalesce(r.purse_priority, 50), coalesce(expires_at, 'infinity'), a.last_serial + 1, r.id, r.asked);
  g purse.credit_record := purse.new_grant(a.user_id, a.asset, terms, r.purse_category, greatest(starts_at, a.now));
BEGIN
  IF terms.expires_at <= a.now THEN
    RAISE invalid_parameter_value USING MESSAGE = 'expires_at must be in the future';
  ELSIF terms.expires_at <= starts_at THEN
    RAISE invalid_parameter_value USING MESSAGE = 'starts_at must be finite, and before expires_at';
  END IF;

  a.last_serial := terms.serial;
  IF starts_at > a.now THEN
    g.pending := r.asked;
    a.grants := a.grants || g;
    a.pending := a.pending + r.asked;
    a.next_start := least(a.next_start, starts_at);
    RETURN purse.post(a, r, 'pending', 0);
  END IF;
  a.grants := a.grants || g;
  RETURN purse.post(a, r, 'credit', r.asked, ARRAY[terms]);
END $$;
COMMENT ON FUNCTION purse.grant_rule IS 'Internal: grant_credit, and credit_wallet with a date.';

CREATE OR REPLACE FUNCTION purse.redate_rule(a purse.account, r purse.entry, brought purse.entry, expires_at timestamptz)
RETURNS purse.account LANGUAGE plpgsql AS $$
DECLARE
  grants constant purse.credit_record[] := CASE WHEN r.purse_category IS NULL THEN purse.grants_of_credit(a, brought) ELSE ARRAY(
    SELECT c FROM purse.credit_record c
    WHERE c.user_id = a.user_id AND c.asset = a.asset AND c.category = r.purse_category AND c.expires_at > a.now
    FOR KEY SHARE) END;  -- against a prune
  g purse.credit_record;
  free bigint;
  amount numeric := 0;
  moved purse.share[];
  changed purse.credit_record[];
BEGIN
  r.purse_expires_at := greatest(expires_at, a.now);
  FOREACH g IN ARRAY grants LOOP
    CONTINUE WHEN g.expires_at <= a.now OR (g.starts_at > a.now AND g.starts_at >= r.purse_expires_at);
    free := purse.free_amount(a, g);
    IF free > 0 THEN
      moved := moved || purse.grant_share(g, -free);
      moved := moved || (g.priority, r.purse_expires_at, g.serial, g.id, free)::purse.share;
    END IF;
    g.expires_at := r.purse_expires_at;
    changed := changed || g;
    amount := amount + free + g.pending;
  END LOOP;
  IF NOT purse.fits(amount) THEN
    PERFORM purse.raise_overflow('amount');
  END IF;
  a.moved := a.moved || moved;
  a.grants := a.grants || changed;
  r.receipt_amount := amount;
  RETURN purse.post(a, r, 'redating', 0);
END $$;
COMMENT ON FUNCTION purse.redate_rule IS 'Internal: redate_credit and redate_category.';

CREATE OR REPLACE FUNCTION purse.allowance_rule(a purse.account, r purse.entry, anchor timestamptz, ends_at timestamptz)
RETURNS purse.account LANGUAGE plpgsql AS $$
DECLARE
  al purse.allowance;
  n bigint;
  others bigint;
  grants purse.credit_record[];
BEGIN
  SELECT * INTO al FROM purse.allowance x WHERE (x.user_id, x.asset, x.name) = (a.user_id, a.asset, r.purse_allowance);
  al.anchor := coalesce(anchor, CASE WHEN al.running_until > a.now THEN al.anchor END, a.now);
  SELECT a.user_id, a.asset, r.purse_allowance, r.id, r.asked, r.purse_every, r.purse_time_zone, r.purse_rollover,
         r.purse_category, r.purse_priority, nullif(ends_at, 'infinity')
  INTO al.user_id, al.asset, al.name, al.credit_id, al.amount, al.every, al.time_zone, al.rollover, al.category, al.priority, al.ends_at;

  n := purse.period_at(al.anchor, al.every, al.time_zone, a.now);
  r.receipt_amount := 0;
  IF al.amount > 0 AND n >= 0 AND (a.now >= al.ends_at) IS NOT TRUE THEN
    al := purse.in_period(al, n);
    SELECT greatest(least(al.amount - coalesce(sum(c.amount), 0), purse.room(a.balance, a.pending, a.overdraft)), 0)
    INTO r.receipt_amount FROM purse.credit_record c
    WHERE c.user_id = a.user_id AND c.asset = a.asset AND c.purse_allowance = al.name AND c.starts_at >= al.period_start;
  ELSE
    al := purse.before_period(al, greatest(n + 1, 0));
  END IF;

  SELECT count(x.renews_at), least(min(x.renews_at), al.renews_at) INTO others, a.next_period
  FROM purse.allowance x WHERE x.user_id = a.user_id AND x.asset = a.asset AND x.name <> al.name;
  IF others >= 100 AND al.renews_at IS NOT NULL THEN
    RAISE program_limit_exceeded USING
      MESSAGE = 'a wallet can have at most 100 allowances that have not ended', HINT = 'End one by setting its amount to 0.';
  END IF;
  a.allowances := ARRAY[al];
  IF r.receipt_amount = 0 THEN
    RETURN purse.post(a, r, 'allowance', 0);
  END IF;
  grants := purse.period_grants(al, n, r.receipt_amount, a.now, a.last_serial);
  a.grants := a.grants || grants;
  a.last_serial := a.last_serial + cardinality(grants);
  RETURN purse.post(a, r, 'credit', r.receipt_amount, ARRAY(SELECT purse.grant_share(g, g.amount) FROM unnest(grants) g));
END $$;
COMMENT ON FUNCTION purse.allowance_rule IS 'Internal: set_allowance. It tops up the current period.';
