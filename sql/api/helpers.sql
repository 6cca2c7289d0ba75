-- Small functions that touch no table.

CREATE OR REPLACE FUNCTION purse.body_hash(body jsonb) RETURNS text
LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE
RETURN pg_catalog.encode(pg_catalog.sha256(pg_catalog.convert_to(body::text, 'UTF8')), 'hex');
COMMENT ON FUNCTION purse.body_hash IS 'The hex SHA-256 of a JSON value. Key order and white space do not count.';

CREATE OR REPLACE FUNCTION purse.checked_anchor(anchor timestamptz) RETURNS timestamptz
LANGUAGE plpgsql IMMUTABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  IF anchor < '0001-01-01 UTC' OR anchor >= '10000-01-01 UTC' THEN
    RAISE invalid_parameter_value USING MESSAGE = 'anchor must be in the years 1 to 9999';
  END IF;
  RETURN anchor;
END $$;
COMMENT ON FUNCTION purse.checked_anchor IS 'Internal: returns the anchor of an allowance or a limit; raises an error for one out of range.';
