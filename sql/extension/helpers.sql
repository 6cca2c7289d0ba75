-- Small functions in C, on which sql/api builds.

CREATE OR REPLACE FUNCTION purse.require_ok(receipt purse.receipt) RETURNS purse.receipt
AS 'MODULE_PATHNAME', 'purse_require_ok' LANGUAGE c;
COMMENT ON FUNCTION purse.require_ok IS 'Returns an ok receipt; raises the status''s SQLSTATE for any other.';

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

CREATE OR REPLACE FUNCTION purse.await_writers() RETURNS void
AS 'MODULE_PATHNAME', 'purse_await_writers' LANGUAGE c;
COMMENT ON FUNCTION purse.await_writers IS
  'Internal: waits for the transactions that have read the list of consumers, without holding up new ones.';

CREATE OR REPLACE FUNCTION purse.is_hot(user_id text, asset text) RETURNS boolean
AS 'MODULE_PATHNAME', 'purse_is_hot' LANGUAGE c STABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION purse.is_hot(text, text) IS 'Internal: the hot column of purse.wallets.';

CREATE OR REPLACE FUNCTION purse.may_be_hot(heat bigint[]) RETURNS boolean
LANGUAGE sql IMMUTABLE PARALLEL SAFE RETURN true;
COMMENT ON FUNCTION purse.may_be_hot IS 'Internal: true, as only the SQL edition can tell from a wallet''s row.';
