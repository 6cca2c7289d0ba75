-- The small functions on which sql/api and the verbs build. The extension has them in C, in extension/api.
-- Those that every order calls have no SET clause, and the checks are inlined, to save time.
-- Their callers have one; see account.sql.

CREATE OR REPLACE FUNCTION purse.refuse_name(value text, argument text) RETURNS text
LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE AS $$
BEGIN
  IF value IS NULL THEN
    RAISE null_value_not_allowed USING MESSAGE = argument || ' must not be null';
  ELSIF octet_length(value) = 0 THEN
    RAISE invalid_parameter_value USING MESSAGE = argument || ' must not be empty';
  END IF;
  RAISE string_data_right_truncation USING MESSAGE = argument || ' must be at most 255 bytes long';
END $$;
COMMENT ON FUNCTION purse.refuse_name IS 'Internal: raises the error of purse.checked_name.';

CREATE OR REPLACE FUNCTION purse.checked_name(value text, argument text) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN CASE WHEN octet_length(value) BETWEEN 1 AND 255 THEN value ELSE purse.refuse_name(value, argument) END;
COMMENT ON FUNCTION purse.checked_name IS
  'Internal: returns a value of 1 to 255 bytes; raises an error that names the argument for any other.';

-- COALESCE with an untyped NULL turns a domain into its base type. The type is checked before the cast, which for any
-- other type could be the caller's code. api/id_forms.sql passes text as refcursor.
CREATE OR REPLACE FUNCTION purse.checked_user(user_id anycompatible, argument text) RETURNS text
LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE AS $$
BEGIN
  IF pg_typeof(coalesce(user_id, NULL)) <> ALL ('{int2, int4, int8, uuid, text, varchar, refcursor}'::regtype[]) THEN
    RAISE invalid_parameter_value USING
      MESSAGE = argument || ' must be of an integer type, uuid, text or varchar',
      DETAIL = format('Its type is %s.', pg_typeof(user_id)), HINT = 'Cast it, in the same way in every call.';
  END IF;
  RETURN purse.checked_name(user_id::text, argument);
END $$;
COMMENT ON FUNCTION purse.checked_user IS
  'Internal: returns a user id as it is stored; raises an error that names the argument for a bad one.';

CREATE OR REPLACE FUNCTION purse.user_text(user_id anycompatible) RETURNS text
LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  RETURN purse.checked_user(user_id, 'user_id');
END $$;
COMMENT ON FUNCTION purse.user_text IS 'Internal: checks a user id as the verbs do, and returns it as it is stored.';

CREATE OR REPLACE FUNCTION purse.checked_duration(value interval, argument text, zero_ok boolean) RETURNS interval
LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  IF value IS NULL THEN
    RAISE null_value_not_allowed USING MESSAGE = argument || ' must not be null';
  ELSIF value < interval '0' OR value > interval '90 days' OR (value = interval '0' AND NOT zero_ok) THEN
    RAISE invalid_parameter_value USING MESSAGE = argument ||
      CASE WHEN zero_ok THEN ' must be from zero to 90 days' ELSE ' must be above zero and at most 90 days' END;
  END IF;
  value := justify_interval(value);
  RETURN value - date_trunc('day', value) + (30 * extract(month FROM value) + extract(day FROM value)) * interval '24 hours';
END $$;
COMMENT ON FUNCTION purse.checked_duration IS
  'Internal: returns a span of up to 90 days in hours, so that it is as long in every time zone; raises an error for any other.';

CREATE OR REPLACE FUNCTION purse.require_writable(caller text) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
  IF current_setting('transaction_read_only')::boolean THEN
    RAISE read_only_sql_transaction USING MESSAGE = format('cannot execute %s() in a read-only transaction', caller);
  END IF;
END $$;
COMMENT ON FUNCTION purse.require_writable IS 'Internal: raises an error in a read-only transaction or on a standby.';

-- Without the library the server takes any text for this setting. lock_timeout has the same unit and range, so it
-- does the parsing; the SET clause puts it back.
CREATE OR REPLACE FUNCTION purse.lock_wait() RETURNS interval
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET lock_timeout = 0 AS $$
DECLARE
  setting constant text := coalesce(nullif(current_setting('purse.lock_wait', true), ''), '3s');
BEGIN
  RETURN extract(epoch FROM set_config('lock_timeout', setting, true)::interval) * interval '1 second';
EXCEPTION WHEN invalid_parameter_value THEN
  RAISE invalid_parameter_value USING
    MESSAGE = format('invalid value for parameter "purse.lock_wait": %s', to_json(setting)),
    HINT = 'Give it a time such as 500ms or 3s.';
END $$;
COMMENT ON FUNCTION purse.lock_wait IS 'Internal: the setting purse.lock_wait.';

CREATE OR REPLACE FUNCTION purse.raise_decline(status purse.status, retry_after_ms integer) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  declined constant text := 'declined: ' || status;
  code text;
  meaning text;
BEGIN
  SELECT d.code, d.meaning INTO STRICT code, meaning FROM (VALUES
    ('insufficient_funds', 'PU001', 'The wallet has less available than the amount.'),
    ('unknown_wallet', 'PU002', 'The user has no wallet for this asset.'),
    ('wallet_frozen', 'PU003', 'The wallet is frozen.'),
    ('duplicate_order', 'PU004', 'The wallet has already paid or held this order_ref.'),
    ('unknown_order', 'PU005', 'The user has no such order.'),
    ('exceeds_order', 'PU006', 'The order has less left than the amount, or nothing.'),
    ('wrong_order_state', 'PU007', 'Only a held order can be captured or voided, and only a paid one refunded.'),
    ('unknown_recipient', 'PU008', 'The recipient has no wallet for this asset.'),
    ('key_conflict', 'PU009', 'The idem_key was spent on another request.'),
    ('stale_version', 'PU010', 'The wallet''s version is not expected_version.'),
    ('busy', 'PU011', 'The wallet is contended.'),
    ('batch_aborted', 'PU012', 'Another order of the all-or-nothing batch failed.'),
    ('unknown_credit', 'PU014', 'The user has no such credit.'),
    ('over_limit', 'PU015', 'The amount would exceed one of the wallet''s limits.')) d (name, code, meaning)
  WHERE d.name = status::text;
  IF retry_after_ms IS NULL THEN
    RAISE USING ERRCODE = code, MESSAGE = declined, DETAIL = meaning;
  END IF;
  RAISE USING ERRCODE = code, MESSAGE = declined, DETAIL = meaning, HINT = format('Retry after %s ms.', retry_after_ms);
END $$;
COMMENT ON FUNCTION purse.raise_decline IS 'Internal: raises the SQLSTATE of a status other than ok.';

-- SECURITY DEFINER only to reach purse.raise_decline.
CREATE OR REPLACE FUNCTION purse.require_ok(receipt purse.receipt) RETURNS purse.receipt
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  IF receipt.status IS NULL THEN
    RAISE null_value_not_allowed USING
      MESSAGE = CASE num_nulls(receipt) WHEN 1 THEN 'receipt' ELSE 'receipt.status' END || ' must not be null';
  ELSIF receipt.status <> 'ok' THEN
    PERFORM purse.raise_decline(receipt.status, receipt.retry_after_ms);
  END IF;
  RETURN receipt;
END $$;
COMMENT ON FUNCTION purse.require_ok IS 'Returns an ok receipt; raises the SQLSTATE of any other.';
