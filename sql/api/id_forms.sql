-- The forms of transfer_funds, pay_order and refund_payment that read an id by itself.
--
-- PostgreSQL gives all of a call's anycompatible arguments one type, so beside 43 it would read '007' as the number 7. It
-- prefers a form that takes text for an untyped id, so these catch such calls. Each runs with the caller's rights and only
-- calls the verb, whose grant therefore decides. Everyone may call them; see public.sql.
--
-- They pass the ids on as refcursor, a built-in type that holds any text. It has no implicit cast to text, so that call can
-- mean only the verb itself. They have no SET clause, so that they are inlined, and Citus sees the verb and routes it.

DO $forms$
DECLARE
  signature text;
BEGIN
  FOR signature IN
    SELECT format('transfer_funds(user_id %s, to_user_id %s, amount bigint, idem_key text, ', sender, recipient)
    FROM unnest('{text, bigint, uuid}'::text[]) AS sender, unnest('{text, bigint, uuid}'::text[]) AS recipient
    WHERE sender <> recipient OR sender = 'text'
  LOOP
    EXECUTE $$CREATE OR REPLACE FUNCTION @extschema@.$$ || signature || $$asset text DEFAULT 'points', details jsonb DEFAULT NULL)
      RETURNS purse.receipt LANGUAGE sql
      RETURN @extschema@.transfer_funds(user_id::text::refcursor, to_user_id::text::refcursor, amount, idem_key, asset, details)$$;
    EXECUTE $$COMMENT ON FUNCTION @extschema@.$$ || signature || $$asset text, details jsonb) IS
      'transfer_funds for ids of these types.'$$;
  END LOOP;
END $forms$;

-- The verb would see only refcursor, so the type is checked here.
CREATE OR REPLACE FUNCTION purse.payees_as_written(to_user_ids anycompatiblearray) RETURNS refcursor[]
LANGUAGE plpgsql IMMUTABLE STRICT SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  IF pg_typeof(coalesce(to_user_ids[1], NULL)) <> ALL ('{int2, int4, int8, uuid, text, varchar}'::regtype[]) THEN
    RAISE invalid_parameter_value USING
      MESSAGE = 'to_user_ids must be of an integer type, uuid, text or varchar',
      DETAIL = format('Its type is %s.', pg_typeof(to_user_ids[1])), HINT = 'Cast it, in the same way in every call.';
  END IF;
  RETURN to_user_ids::text[]::refcursor[];
END $$;
COMMENT ON FUNCTION purse.payees_as_written IS 'Internal: a payment''s payees, as the forms that take a text payer pass them on.';

CREATE OR REPLACE FUNCTION @extschema@.pay_order(
  user_id text, to_user_ids anycompatiblearray, amounts bigint[], idem_key text, body_hash text,
  asset text DEFAULT 'points', details jsonb DEFAULT NULL, order_ref text DEFAULT NULL)
RETURNS purse.receipt LANGUAGE sql AS $$
  SELECT @extschema@.pay_order(user_id::pg_catalog.refcursor, purse.payees_as_written(to_user_ids), amounts, idem_key, body_hash,
                               asset, details, order_ref)
$$;
COMMENT ON FUNCTION @extschema@.pay_order(text, anycompatiblearray, bigint[], text, text, text, jsonb, text) IS
  'pay_order for a payer whose id is text.';

CREATE OR REPLACE FUNCTION @extschema@.refund_payment(
  user_id text, order_id bigint, to_user_ids anycompatiblearray, amounts bigint[], idem_key text, details jsonb DEFAULT NULL)
RETURNS purse.receipt LANGUAGE sql AS $$
  SELECT @extschema@.refund_payment(user_id::pg_catalog.refcursor, order_id, purse.payees_as_written(to_user_ids), amounts,
                                    idem_key, details)
$$;
COMMENT ON FUNCTION @extschema@.refund_payment(text, bigint, anycompatiblearray, bigint[], text, jsonb) IS
  'refund_payment for a payer whose id is text.';
