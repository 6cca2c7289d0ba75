-- Small functions that touch no table.

CREATE OR REPLACE FUNCTION purse.body_hash(body jsonb) RETURNS text
LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE
RETURN pg_catalog.encode(pg_catalog.sha256(pg_catalog.convert_to(body::text, 'UTF8')), 'hex');
COMMENT ON FUNCTION purse.body_hash IS 'The hex SHA-256 of a JSON value. Key order and white space do not count.';
