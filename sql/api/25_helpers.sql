-- Small functions that touch no table.

CREATE OR REPLACE FUNCTION purse.require_ok(receipt purse.receipt) RETURNS purse.receipt
AS 'MODULE_PATHNAME', 'purse_require_ok' LANGUAGE c;
COMMENT ON FUNCTION purse.require_ok IS 'Returns an ok receipt; raises PU001 to PU012 for any other.';

CREATE OR REPLACE FUNCTION purse.body_hash(body jsonb) RETURNS text
LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE
RETURN pg_catalog.encode(pg_catalog.sha256(pg_catalog.convert_to(body::text, 'UTF8')), 'hex');
COMMENT ON FUNCTION purse.body_hash IS 'The hex SHA-256 of a JSON value. Key order and white space do not count.';

CREATE OR REPLACE FUNCTION purse.user_text(user_id anycompatible) RETURNS text
AS 'MODULE_PATHNAME', 'purse_user_text' LANGUAGE c IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION purse.user_text IS 'Internal: checks a user id as the verbs do, and returns it as it is stored.';

CREATE OR REPLACE FUNCTION purse.checked_name(value text, argument text) RETURNS text
AS 'MODULE_PATHNAME', 'purse_checked_name' LANGUAGE c IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION purse.checked_name IS
  'Internal: returns a value of 1 to 255 bytes; raises an error that names the argument for any other.';

CREATE OR REPLACE FUNCTION purse.await_durable(writers xid[]) RETURNS void
AS 'MODULE_PATHNAME', 'purse_await_durable' LANGUAGE c;
COMMENT ON FUNCTION purse.await_durable IS
  'Internal: waits until these transactions'' commits are on disk and on the synchronous standby.';
