-- How a pruned key is remembered.

-- The hashes are stored for good, so these two can never change. Neither has a SET clause, so that both are inlined.
CREATE OR REPLACE FUNCTION purse.key_hash(idem_key text) RETURNS uuid
LANGUAGE sql STABLE PARALLEL SAFE
RETURN pg_catalog.encode(pg_catalog.substr(pg_catalog.sha256(pg_catalog.convert_to(
  idem_key, CASE pg_catalog.getdatabaseencoding() WHEN 'SQL_ASCII' THEN 'SQL_ASCII' ELSE 'UTF8' END)), 1, 16), 'hex')::uuid;
COMMENT ON FUNCTION purse.key_hash(text) IS 'Internal: the first 128 bits of the SHA-256 of a key, in UTF-8.';

CREATE OR REPLACE FUNCTION purse.user_key_hash(user_id text, idem_key text) RETURNS uuid
LANGUAGE sql STABLE PARALLEL SAFE
RETURN purse.key_hash(purse.key_hash(user_id)::text || idem_key);
COMMENT ON FUNCTION purse.user_key_hash IS 'Internal: purse.key_hash for a key that only this user has spent.';
