-- Leases: named locks that outlive a transaction, with a time limit and a fencing token.
-- The functions are in extension/leases/leases.cpp.

CREATE OR REPLACE FUNCTION purse.acquire_lease(
  names text[], wait interval DEFAULT '3 seconds', ttl interval DEFAULT '5 seconds')
RETURNS bigint
LANGUAGE c SECURITY DEFINER SET search_path = pg_catalog, pg_temp
AS 'MODULE_PATHNAME', 'purse_acquire_lease';
COMMENT ON FUNCTION purse.acquire_lease(text[], interval, interval) IS
  'Takes all the names (at most 64) for ttl, or none. Returns a token, or NULL once wait has passed. Call it outside a transaction block.';

CREATE OR REPLACE FUNCTION purse.renew_lease(token bigint, ttl interval)
RETURNS boolean
LANGUAGE c SECURITY DEFINER SET search_path = pg_catalog, pg_temp
AS 'MODULE_PATHNAME', 'purse_renew_lease';
COMMENT ON FUNCTION purse.renew_lease(bigint, interval) IS
  'Makes the lease last for ttl from now. False once it has expired or been released.';

CREATE OR REPLACE FUNCTION purse.release_lease(token bigint)
RETURNS boolean
LANGUAGE c SECURITY DEFINER SET search_path = pg_catalog, pg_temp
AS 'MODULE_PATHNAME', 'purse_release_lease';
COMMENT ON FUNCTION purse.release_lease(bigint) IS
  'Gives the lease up and wakes the next waiter. False if the token no longer held it.';

CREATE OR REPLACE FUNCTION purse.pin_lease(token bigint)
RETURNS void
LANGUAGE c SECURITY DEFINER SET search_path = pg_catalog, pg_temp
AS 'MODULE_PATHNAME', 'purse_pin_lease';
COMMENT ON FUNCTION purse.pin_lease(bigint) IS
  'Raises PU013 unless the lease is held. Then no one else gets its names until this transaction ends.';

CREATE OR REPLACE FUNCTION purse.forget_lease(token bigint)
RETURNS void
LANGUAGE c SECURITY DEFINER SET search_path = pg_catalog, pg_temp
AS 'MODULE_PATHNAME', 'purse_forget_lease';
COMMENT ON FUNCTION purse.forget_lease(bigint) IS
  'Internal: deletes the rows of a lease if it has expired and nobody is working on it.';
