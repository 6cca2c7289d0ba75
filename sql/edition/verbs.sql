-- The verbs: arguments in, receipts out. They check their arguments in the extension's order, so that the same error
-- comes first. None is STRICT: a NULL must be refused by name or mean the default, never skip the call.

CREATE OR REPLACE FUNCTION @extschema@.place_order(
  user_id anycompatible, amount bigint, idem_key text, body_hash text, asset text DEFAULT 'points',
  details jsonb DEFAULT NULL, order_ref text DEFAULT NULL, expected_version bigint DEFAULT NULL)
RETURNS purse.receipt LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp
SET enable_seqscan = off SET jit = off SET plan_cache_mode = force_generic_plan AS $$
DECLARE
  r purse.entry := purse.new_request('place_order', user_id);
BEGIN
  r.asked := purse.checked_integer(amount, 'amount', 0);
  r.idem_key := purse.checked_name(idem_key, 'idem_key');
  r.body_hash := purse.checked_name(body_hash, 'body_hash');
  r.asset := purse.checked_asset(asset);
  IF num_nonnulls(details, order_ref, expected_version) > 0 THEN  -- most calls are spared setting these up
    r.details := purse.checked_details(details);
    r.order_ref := purse.optional_name(order_ref, 'order_ref');
    expected_version := purse.optional_integer(expected_version, 'expected_version', 0);
  END IF;
  RETURN coalesce(purse.try_plain_order(r, expected_version), purse.execute(r, expected_version));
END $$;

-- A custom plan would hold copies of the arrays.
CREATE OR REPLACE FUNCTION @extschema@.place_orders(
  user_ids anycompatiblearray, amounts bigint[], idem_keys text[], body_hashes text[], assets text[] DEFAULT NULL,
  details jsonb[] DEFAULT NULL, order_refs text[] DEFAULT NULL, all_or_nothing boolean DEFAULT false)
RETURNS SETOF purse.receipt LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp
SET plan_cache_mode = force_generic_plan AS $$
DECLARE
  orders integer;
  member record;
  r purse.entry;
  requests purse.entry[] := '{}'::purse.entry[];
  details_size bigint := 0;
  detail text;
  hint text;
BEGIN
  PERFORM purse.require_writable('place_orders');
  orders := purse.checked_length(user_ids, 'user_ids', 10000, 'Split the orders into batches of 10,000 or fewer.');
  PERFORM purse.require_length(amounts, 'amounts', orders, 'user_ids'),
          purse.require_length(idem_keys, 'idem_keys', orders, 'user_ids'),
          purse.require_length(body_hashes, 'body_hashes', orders, 'user_ids'),
          CASE WHEN assets IS NOT NULL THEN purse.require_length(assets, 'assets', orders, 'user_ids') END,
          CASE WHEN details IS NOT NULL THEN purse.require_length(details, 'details', orders, 'user_ids') END,
          CASE WHEN order_refs IS NOT NULL THEN purse.require_length(order_refs, 'order_refs', orders, 'user_ids') END;
  r.verb := 'place_order';
  BEGIN
    FOR member IN
      SELECT * FROM unnest(user_ids, amounts, idem_keys, body_hashes, assets, order_refs)
        WITH ORDINALITY AS m (user_id, amount, idem_key, body_hash, asset, order_ref, n)
    LOOP
      r.user_id := purse.checked_user(member.user_id, 'user_ids');
      r.asset := purse.checked_asset(member.asset, 'assets');
      r.asked := purse.checked_integer(member.amount, 'amounts', 0);
      r.idem_key := purse.checked_name(member.idem_key, 'idem_keys');
      r.body_hash := purse.checked_name(member.body_hash, 'body_hashes');
      details_size := details_size + coalesce(purse.details_size(details[array_lower(details, 1) + member.n - 1], 'details'), 0);
      EXIT WHEN details_size > 64 * 1024 * 1024;
      r.order_ref := purse.optional_name(member.order_ref, 'order_refs');
      requests[member.n] := r;
    END LOOP;
  EXCEPTION WHEN data_exception THEN
    GET STACKED DIAGNOSTICS detail = PG_EXCEPTION_DETAIL, hint = PG_EXCEPTION_HINT;
    PERFORM purse.raise_again(SQLSTATE, SQLERRM, detail, hint, format('Order %s of the batch', member.n));
  END;
  IF details_size > 64 * 1024 * 1024 THEN
    RAISE string_data_right_truncation USING
      MESSAGE = 'details must be at most 64 MiB together as JSON text', HINT = 'Split the batch.';
  END IF;
  RETURN QUERY SELECT * FROM unnest(purse.execute_batch(requests, details, all_or_nothing));
END $$;

CREATE OR REPLACE FUNCTION @extschema@.bill_usage(
  user_id anycompatible, amount bigint, idem_key text, body_hash text, asset text DEFAULT 'points',
  details jsonb DEFAULT NULL, order_ref text DEFAULT NULL)
RETURNS purse.receipt LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  r purse.entry := purse.new_request('bill_usage', user_id);
BEGIN
  r.asked := purse.checked_integer(amount, 'amount', 0);
  r.idem_key := purse.checked_name(idem_key, 'idem_key');
  r.body_hash := purse.checked_name(body_hash, 'body_hash');
  r.asset := purse.checked_asset(asset);
  r.details := purse.checked_details(details);
  r.order_ref := purse.optional_name(order_ref, 'order_ref');
  RETURN purse.execute(r);
END $$;

CREATE OR REPLACE FUNCTION @extschema@.credit_wallet(
  user_id anycompatible, amount bigint, idem_key text, asset text DEFAULT 'points', details jsonb DEFAULT NULL,
  expires_at timestamptz DEFAULT NULL)
RETURNS purse.receipt LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  r purse.entry := purse.new_request('credit_wallet', user_id);
BEGIN
  r.asked := purse.checked_integer(amount, 'amount', 1);
  r.idem_key := purse.checked_name(idem_key, 'idem_key');
  r.asset := purse.checked_asset(asset);
  r.details := purse.checked_details(details);
  RETURN purse.execute(r, expires_at => expires_at);
END $$;

CREATE OR REPLACE FUNCTION @extschema@.grant_credit(
  user_id anycompatible, amount bigint, idem_key text, asset text DEFAULT 'points', details jsonb DEFAULT NULL,
  category text DEFAULT NULL, priority integer DEFAULT 50, starts_at timestamptz DEFAULT NULL,
  expires_at timestamptz DEFAULT NULL)
RETURNS purse.receipt LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  r purse.entry := purse.new_request('grant_credit', user_id);
BEGIN
  r.asked := purse.checked_integer(amount, 'amount', 1);
  r.idem_key := purse.checked_name(idem_key, 'idem_key');
  r.asset := purse.checked_asset(asset);
  r.details := purse.checked_details(details);
  r.purse_category := purse.optional_name(category, 'category');
  r.purse_priority := purse.checked_priority(priority);
  RETURN purse.execute(r, starts_at => starts_at, expires_at => expires_at);
END $$;

CREATE OR REPLACE FUNCTION @extschema@.set_allowance(
  user_id anycompatible, name text, amount bigint, idem_key text, asset text DEFAULT 'points',
  every interval DEFAULT '1 month', anchor timestamptz DEFAULT NULL, time_zone text DEFAULT 'UTC',
  rollover bigint DEFAULT 0, category text DEFAULT NULL, priority integer DEFAULT 50, ends_at timestamptz DEFAULT NULL,
  details jsonb DEFAULT NULL)
RETURNS purse.receipt LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  r purse.entry := purse.new_request('set_allowance', user_id);
  months constant numeric := 12 * extract(year FROM every) + extract(month FROM every);
  days constant numeric := extract(day FROM every);
BEGIN
  r.purse_allowance := purse.checked_name(name, 'name');
  r.asked := purse.checked_integer(amount, 'amount', 0);
  r.idem_key := purse.checked_name(idem_key, 'idem_key');
  r.asset := purse.checked_asset(asset);
  IF every IS NOT NULL AND ((days = 0 AND months BETWEEN 1 AND 1200 OR months = 0 AND days BETWEEN 1 AND 36525)
                            AND every = date_trunc('day', every)) IS NOT TRUE THEN
    RAISE invalid_parameter_value USING MESSAGE = 'every must be whole days or whole months, not both, and at most 100 years';
  END IF;
  anchor := purse.checked_anchor(anchor);
  r.purse_every := coalesce(every, '1 month');
  r.purse_time_zone := coalesce(purse.optional_name(time_zone, 'time_zone'), 'UTC');
  IF r.purse_time_zone <> 'UTC' THEN
    PERFORM purse.checked_time_zone(time_zone);
  END IF;
  r.purse_rollover := coalesce(purse.optional_integer(rollover, 'rollover', 0), 0);
  r.purse_category := coalesce(purse.optional_name(category, 'category'), name);
  r.purse_priority := purse.checked_priority(priority);
  r.details := purse.checked_details(details);
  RETURN purse.execute(r, starts_at => anchor, expires_at => ends_at);
END $$;

CREATE OR REPLACE FUNCTION @extschema@.redate_credit(
  user_id anycompatible, credit_id bigint, expires_at timestamptz, idem_key text, details jsonb DEFAULT NULL)
RETURNS purse.receipt LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  r purse.entry := purse.new_request('redate_credit', user_id);
BEGIN
  r.purse_credit_id := purse.checked_integer(credit_id, 'credit_id');
  PERFORM purse.require_date(expires_at);
  r.idem_key := purse.checked_name(idem_key, 'idem_key');
  r.details := purse.checked_details(details);
  RETURN purse.execute(r, expires_at => expires_at);
END $$;

CREATE OR REPLACE FUNCTION @extschema@.redate_category(
  user_id anycompatible, category text, expires_at timestamptz, idem_key text, asset text DEFAULT 'points',
  details jsonb DEFAULT NULL)
RETURNS purse.receipt LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  r purse.entry := purse.new_request('redate_category', user_id);
BEGIN
  r.purse_category := purse.checked_name(category, 'category');
  PERFORM purse.require_date(expires_at);
  r.idem_key := purse.checked_name(idem_key, 'idem_key');
  r.asset := purse.checked_asset(asset);
  r.details := purse.checked_details(details);
  RETURN purse.execute(r, expires_at => expires_at);
END $$;

CREATE OR REPLACE FUNCTION @extschema@.revoke_credit(
  user_id anycompatible, credit_id bigint, amount bigint, idem_key text, claw_back boolean DEFAULT false,
  details jsonb DEFAULT NULL)
RETURNS purse.receipt LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  r purse.entry := purse.new_request('revoke_credit', user_id);
BEGIN
  r.purse_credit_id := purse.checked_integer(credit_id, 'credit_id');
  r.asked := purse.checked_integer(amount, 'amount', 1);
  r.idem_key := purse.checked_name(idem_key, 'idem_key');
  r.purse_claw_back := nullif(claw_back, false);
  r.details := purse.checked_details(details);
  RETURN purse.execute(r);
END $$;

CREATE OR REPLACE FUNCTION @extschema@.refund_order(
  user_id anycompatible, order_id bigint, idem_key text, amount bigint DEFAULT 9223372036854770001,
  details jsonb DEFAULT NULL)
RETURNS purse.receipt LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  r purse.entry := purse.new_request('refund_order', user_id);
BEGIN
  r.order_id := purse.checked_integer(order_id, 'order_id');
  r.idem_key := purse.checked_name(idem_key, 'idem_key');
  r.asked := purse.amount_or_all(amount);
  r.details := purse.checked_details(details);
  RETURN purse.execute(r);
END $$;

CREATE OR REPLACE FUNCTION @extschema@.hold_order(
  user_id anycompatible, amount bigint, idem_key text, body_hash text, ttl interval DEFAULT '15 minutes',
  asset text DEFAULT 'points', details jsonb DEFAULT NULL, order_ref text DEFAULT NULL)
RETURNS purse.receipt LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  r purse.entry := purse.new_request('hold_order', user_id);
BEGIN
  r.asked := purse.checked_integer(amount, 'amount', 1);
  r.idem_key := purse.checked_name(idem_key, 'idem_key');
  r.body_hash := purse.checked_name(body_hash, 'body_hash');
  ttl := purse.checked_duration(coalesce(ttl, '15 minutes'), 'ttl', false);
  r.asset := purse.checked_asset(asset);
  r.details := purse.checked_details(details);
  r.order_ref := purse.optional_name(order_ref, 'order_ref');
  RETURN purse.execute(r, ttl => ttl);
END $$;

CREATE OR REPLACE FUNCTION @extschema@.renew_hold(
  user_id anycompatible, order_id bigint, amount bigint, idem_key text, ttl interval DEFAULT '15 minutes',
  details jsonb DEFAULT NULL)
RETURNS purse.receipt LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  r purse.entry := purse.new_request('renew_hold', user_id);
BEGIN
  r.order_id := purse.checked_integer(order_id, 'order_id');
  r.idem_key := purse.checked_name(idem_key, 'idem_key');
  r.asked := purse.checked_integer(amount, 'amount', 1);
  ttl := purse.checked_duration(coalesce(ttl, '15 minutes'), 'ttl', false);
  r.details := purse.checked_details(details);
  RETURN purse.execute(r, ttl => ttl);
END $$;

CREATE OR REPLACE FUNCTION @extschema@.capture_order(
  user_id anycompatible, order_id bigint, idem_key text, amount bigint DEFAULT 9223372036854770001)
RETURNS purse.receipt LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  r purse.entry := purse.new_request('capture_order', user_id);
BEGIN
  r.order_id := purse.checked_integer(order_id, 'order_id');
  r.idem_key := purse.checked_name(idem_key, 'idem_key');
  r.asked := purse.amount_or_all(amount);
  RETURN purse.execute(r);
END $$;

CREATE OR REPLACE FUNCTION @extschema@.finish_order(
  user_id anycompatible, order_id bigint, amount bigint, idem_key text, details jsonb DEFAULT NULL)
RETURNS purse.receipt LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  r purse.entry := purse.new_request('finish_order', user_id);
BEGIN
  r.order_id := purse.checked_integer(order_id, 'order_id');
  r.idem_key := purse.checked_name(idem_key, 'idem_key');
  r.asked := purse.checked_integer(amount, 'amount', 0);
  r.details := purse.checked_details(details);
  RETURN purse.execute(r);
END $$;

CREATE OR REPLACE FUNCTION @extschema@.void_order(user_id anycompatible, order_id bigint, idem_key text)
RETURNS purse.receipt LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  r purse.entry := purse.new_request('void_order', user_id);
BEGIN
  r.order_id := purse.checked_integer(order_id, 'order_id');
  r.idem_key := purse.checked_name(idem_key, 'idem_key');
  RETURN purse.execute(r);
END $$;

CREATE OR REPLACE FUNCTION @extschema@.transfer_funds(
  user_id anycompatible, to_user_id anycompatible, amount bigint, idem_key text, asset text DEFAULT 'points',
  details jsonb DEFAULT NULL)
RETURNS purse.receipt LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  r purse.entry := purse.new_request('transfer_funds', user_id);
BEGIN
  r.counterparty := purse.checked_user(to_user_id, 'to_user_id');
  IF r.counterparty = r.user_id THEN
    RAISE invalid_parameter_value USING MESSAGE = 'to_user_id must differ from user_id';
  END IF;
  r.asked := purse.checked_integer(amount, 'amount', 1);
  r.idem_key := purse.checked_name(idem_key, 'idem_key');
  r.asset := purse.checked_asset(asset);
  r.details := purse.checked_details(details);
  RETURN purse.execute(r);
END $$;

CREATE OR REPLACE FUNCTION @extschema@.pay_order(
  user_id anycompatible, to_user_ids anycompatiblearray, amounts bigint[], idem_key text, body_hash text,
  asset text DEFAULT 'points', details jsonb DEFAULT NULL, order_ref text DEFAULT NULL)
RETURNS purse.receipt LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  r purse.entry := purse.new_request('pay_order', user_id);
BEGIN
  r := purse.with_payees(r, to_user_ids, amounts);
  r.idem_key := purse.checked_name(idem_key, 'idem_key');
  r.body_hash := purse.checked_name(body_hash, 'body_hash');
  r.asset := purse.checked_asset(asset);
  r.details := purse.checked_details(details);
  r.order_ref := purse.optional_name(order_ref, 'order_ref');
  RETURN purse.execute(r);
END $$;

CREATE OR REPLACE FUNCTION @extschema@.refund_payment(
  user_id anycompatible, order_id bigint, to_user_ids anycompatiblearray, amounts bigint[], idem_key text,
  details jsonb DEFAULT NULL)
RETURNS purse.receipt LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  r purse.entry := purse.new_request('refund_payment', user_id);
BEGIN
  r.order_id := purse.checked_integer(order_id, 'order_id');
  r.idem_key := purse.checked_name(idem_key, 'idem_key');
  r := purse.with_payees(r, to_user_ids, amounts);
  r.details := purse.checked_details(details);
  RETURN purse.execute(r);
END $$;

CREATE OR REPLACE FUNCTION purse.adjust_wallet(
  user_id anycompatible, delta bigint, idem_key text, reason text, asset text DEFAULT 'points',
  credit_id bigint DEFAULT NULL)
RETURNS purse.receipt LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  r purse.entry := purse.new_request('adjust_wallet', user_id);
BEGIN
  r.asked := purse.checked_integer(delta, 'delta', -9223372036854775807);
  IF delta = 0 THEN
    RAISE invalid_parameter_value USING MESSAGE = 'delta must not be zero';
  END IF;
  r.idem_key := purse.checked_name(idem_key, 'idem_key');
  IF reason IS NULL OR octet_length(reason) = 0 THEN
    PERFORM purse.checked_name(reason, 'reason');
  END IF;
  r.details := purse.checked_details(jsonb_build_object('reason', reason, 'role', purse.calling_role()), 'reason');
  r.asset := purse.checked_asset(asset);
  r.purse_credit_id := credit_id;
  IF credit_id IS NOT NULL AND delta > 0 THEN
    RAISE invalid_parameter_value USING MESSAGE = 'credit_id needs a negative delta: it names the credit to take from';
  END IF;
  RETURN purse.execute(r);
END $$;
