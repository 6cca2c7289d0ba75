-- The checks on arguments that helpers.sql lacks, as in extension/api. Each error names its argument.

CREATE OR REPLACE FUNCTION purse.refuse_integer(value bigint, argument text, lowest bigint) RETURNS bigint
LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
  IF value IS NULL THEN
    RAISE null_value_not_allowed USING MESSAGE = argument || ' must not be null';
  ELSIF value < 0 AND argument IN ('amount', 'amounts') THEN
    RAISE invalid_parameter_value USING MESSAGE = format('%s must be at least %s', argument, lowest),
      HINT = 'To undo an order use refund_order; to correct a balance, purse.adjust_wallet.';
  END IF;
  RAISE invalid_parameter_value USING MESSAGE = format('%s must be at least %s', argument, lowest);
END $$;
COMMENT ON FUNCTION purse.refuse_integer IS 'Internal: raises the error of purse.checked_integer.';

CREATE OR REPLACE FUNCTION purse.checked_integer(value bigint, argument text, lowest bigint DEFAULT NULL) RETURNS bigint
LANGUAGE sql IMMUTABLE
RETURN CASE WHEN value >= coalesce(lowest, value) THEN value ELSE purse.refuse_integer(value, argument, lowest) END;
COMMENT ON FUNCTION purse.checked_integer IS 'Internal: returns a number that is neither NULL nor too low.';

CREATE OR REPLACE FUNCTION purse.optional_integer(value bigint, argument text, lowest bigint) RETURNS bigint
LANGUAGE sql IMMUTABLE RETURN CASE WHEN value IS NOT NULL THEN purse.checked_integer(value, argument, lowest) END;
COMMENT ON FUNCTION purse.optional_integer IS 'Internal: purse.checked_integer, but NULL passes.';

-- extension/api/arguments.h says why the default of such an amount is this number.
CREATE OR REPLACE FUNCTION purse.amount_or_all(amount bigint) RETURNS bigint
LANGUAGE sql IMMUTABLE RETURN nullif(purse.checked_integer(amount, 'amount', 1), 9223372036854770001);
COMMENT ON FUNCTION purse.amount_or_all IS 'Internal: the amount of a refund or capture; NULL if the call left it out.';

CREATE OR REPLACE FUNCTION purse.checked_priority(priority integer) RETURNS integer
LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
  IF priority NOT BETWEEN 0 AND 100 THEN
    RAISE invalid_parameter_value USING MESSAGE = 'priority must be from 0 to 100';
  END IF;
  RETURN coalesce(priority, 50);
END $$;
COMMENT ON FUNCTION purse.checked_priority IS 'Internal: returns a priority, or the default for NULL.';

CREATE OR REPLACE FUNCTION purse.require_date(expires_at timestamptz) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
  IF expires_at IS NULL THEN
    RAISE null_value_not_allowed USING MESSAGE = 'expires_at must not be null';
  END IF;
END $$;
COMMENT ON FUNCTION purse.require_date IS 'Internal: refuses a redating without a date.';

CREATE OR REPLACE FUNCTION purse.optional_name(value text, argument text) RETURNS text
LANGUAGE sql IMMUTABLE RETURN CASE WHEN value IS NOT NULL THEN purse.checked_name(value, argument) END;
COMMENT ON FUNCTION purse.optional_name IS 'Internal: purse.checked_name, but NULL passes.';

CREATE OR REPLACE FUNCTION purse.checked_asset(value text, argument text DEFAULT 'asset') RETURNS text
LANGUAGE sql IMMUTABLE RETURN coalesce(purse.optional_name(value, argument), 'points');
COMMENT ON FUNCTION purse.checked_asset IS 'Internal: returns an asset, or the default for NULL.';

CREATE OR REPLACE FUNCTION purse.details_size(value jsonb, argument text) RETURNS integer
LANGUAGE plpgsql IMMUTABLE STRICT AS $$
DECLARE
  largest constant integer := 64 * 1024;
  stored constant integer := pg_column_size(value #> '{}');  -- without compression
  too_large boolean := stored > 8 * largest;
  size integer;
BEGIN
  -- A few stored bytes, such as 1e100000, can print as very many digits.
  IF stored > 256 AND NOT too_large THEN
    too_large := EXISTS (
      SELECT FROM (SELECT sum(length(number::text)) OVER (ROWS UNBOUNDED PRECEDING) AS digits
                   FROM jsonb_path_query(value, ('strict $.** ' || chr(63) || ' (@.type() == "number")')::jsonpath) number) so_far
      WHERE digits > largest);
  END IF;
  size := CASE WHEN NOT too_large THEN octet_length(value::text) END;
  IF too_large OR size > largest THEN
    RAISE string_data_right_truncation USING MESSAGE = argument || ' must be at most 64 KiB as JSON text';
  END IF;
  RETURN size;
END $$;
COMMENT ON FUNCTION purse.details_size IS 'Internal: the bytes of details as text; raises an error above 64 KiB.';

CREATE OR REPLACE FUNCTION purse.checked_details(value jsonb, argument text DEFAULT 'details') RETURNS jsonb
LANGUAGE sql IMMUTABLE RETURN CASE WHEN purse.details_size(value, argument) > 0 THEN value END;
COMMENT ON FUNCTION purse.checked_details IS 'Internal: returns details of up to 64 KiB.';

CREATE OR REPLACE FUNCTION purse.checked_length(list anyarray, argument text, longest integer, advice text) RETURNS integer
LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
  IF list IS NULL THEN
    RAISE null_value_not_allowed USING MESSAGE = argument || ' must not be null';
  ELSIF array_ndims(list) > 1 THEN
    RAISE invalid_parameter_value USING MESSAGE = argument || ' must have one dimension';
  ELSIF cardinality(list) > longest THEN
    RAISE invalid_parameter_value USING HINT = advice,
      MESSAGE = format('%s must have at most %s elements: it has %s', argument, longest, cardinality(list));
  END IF;
  RETURN cardinality(list);
END $$;
COMMENT ON FUNCTION purse.checked_length IS 'Internal: returns the length of a list that is not too long.';

CREATE OR REPLACE FUNCTION purse.require_length(list anyarray, argument text, wanted integer, first_argument text)
RETURNS void LANGUAGE plpgsql AS $$
BEGIN
  IF purse.checked_length(list, argument, NULL, NULL) <> wanted THEN
    RAISE invalid_parameter_value USING MESSAGE = format(
      '%s must have the same length as %s: it has %s elements, not %s', argument, first_argument, cardinality(list), wanted);
  END IF;
END $$;
COMMENT ON FUNCTION purse.require_length IS 'Internal: raises an error unless a list is as long as the first.';

CREATE OR REPLACE FUNCTION purse.raise_again(code text, message text, detail text, hint text, culprit text) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
  detail := coalesce(nullif(detail, ''), culprit || ' is at fault.');
  IF hint = '' THEN
    RAISE USING ERRCODE = code, MESSAGE = message, DETAIL = detail;
  END IF;
  RAISE USING ERRCODE = code, MESSAGE = message, DETAIL = detail, HINT = hint;
END $$;
COMMENT ON FUNCTION purse.raise_again IS 'Internal: raises an error that was caught, and says which member of a list caused it.';

CREATE OR REPLACE FUNCTION purse.raise_overflow(argument text) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
  RAISE numeric_value_out_of_range USING MESSAGE = argument || ' would overflow the balance',
    DETAIL = 'A wallet''s balance, pending points and overdraft are at most 9223372036854775807 together, and so is its debt.';
END $$;
COMMENT ON FUNCTION purse.raise_overflow IS 'Internal: refuses an amount that does not fit.';

CREATE OR REPLACE FUNCTION purse.fits(total numeric) RETURNS boolean
LANGUAGE sql IMMUTABLE RETURN abs(total) <= 9223372036854775807;
COMMENT ON FUNCTION purse.fits IS 'Internal: whether a number and its negative are both a bigint.';

CREATE OR REPLACE FUNCTION purse.with_payees(r purse.entry, to_user_ids anyarray, amounts bigint[]) RETURNS purse.entry
LANGUAGE plpgsql AS $$
DECLARE
  payees constant integer := purse.checked_length(to_user_ids, 'to_user_ids', 100, 'Split the payment.');
  payee record;
  total numeric := 0;
  detail text;
  hint text;
BEGIN
  PERFORM purse.require_length(amounts, 'amounts', payees, 'to_user_ids');
  IF payees = 0 THEN
    RAISE invalid_parameter_value USING MESSAGE = 'to_user_ids must not be empty';
  END IF;
  FOR payee IN SELECT * FROM unnest(to_user_ids, amounts) WITH ORDINALITY AS p (user_id, amount, n) LOOP
    BEGIN
      r.purse_payees := r.purse_payees || purse.checked_user(payee.user_id, 'to_user_ids');
      r.purse_parts := r.purse_parts || purse.checked_integer(payee.amount, 'amounts', 0);
    EXCEPTION WHEN data_exception THEN
      GET STACKED DIAGNOSTICS detail = PG_EXCEPTION_DETAIL, hint = PG_EXCEPTION_HINT;
      PERFORM purse.raise_again(SQLSTATE, SQLERRM, detail, hint, format('Payee %s of the payment', payee.n));
    END;
    total := total + payee.amount;
    IF r.purse_payees[payee.n] = r.user_id THEN
      RAISE invalid_parameter_value USING MESSAGE = 'to_user_ids must differ from user_id';
    ELSIF array_position(r.purse_payees, r.purse_payees[payee.n]) < payee.n THEN
      RAISE invalid_parameter_value USING MESSAGE = 'to_user_ids must differ from each other';
    ELSIF NOT purse.fits(total) THEN
      PERFORM purse.raise_overflow('amounts');
    END IF;
  END LOOP;
  r.asked := total;
  RETURN r;
END $$;
COMMENT ON FUNCTION purse.with_payees IS 'Internal: adds the payees of a payment or its refund to a request.';

CREATE OR REPLACE FUNCTION purse.new_request(verb text, user_id anycompatible) RETURNS purse.entry
LANGUAGE plpgsql AS $$
DECLARE
  r purse.entry;
BEGIN
  IF current_setting('transaction_read_only') = 'on' THEN  -- a PERFORM costs several times this test
    PERFORM purse.require_writable(verb);
  END IF;
  r.verb := verb;
  r.user_id := purse.checked_user(user_id, 'user_id');
  RETURN r;
END $$;
COMMENT ON FUNCTION purse.new_request IS 'Internal: how every verb begins.';
