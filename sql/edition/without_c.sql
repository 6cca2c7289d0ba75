-- What only the extension has: purse.stats, which needs shared memory, and Citus.

CREATE OR REPLACE FUNCTION purse.require_extension(feature text) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  RAISE object_not_in_prerequisite_state USING
    MESSAGE = format('the SQL edition of pg_purse has no %s', feature), HINT = 'That needs the pg_purse extension.';
END $$;
COMMENT ON FUNCTION purse.require_extension IS 'Internal: raises an error that names what this edition lacks.';

CREATE OR REPLACE FUNCTION purse.local_stats(OUT verb text, OUT status purse.status, OUT calls bigint, OUT replays bigint)
RETURNS SETOF record LANGUAGE sql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
  SELECT (NULL::purse.stats).* FROM purse.require_extension('purse.stats')
$$;
COMMENT ON FUNCTION purse.local_stats IS 'Internal: makes purse.stats raise an error.';

CREATE OR REPLACE FUNCTION purse.local_fast_paths(OUT path text, OUT outcome text, OUT times bigint)
RETURNS SETOF record LANGUAGE sql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
  SELECT (NULL::purse.fast_paths).* FROM purse.require_extension('purse.fast_paths')
$$;
COMMENT ON FUNCTION purse.local_fast_paths IS 'Internal: makes purse.fast_paths raise an error.';

CREATE OR REPLACE FUNCTION purse.distribute() RETURNS void
LANGUAGE sql SECURITY DEFINER SET search_path = pg_catalog, pg_temp RETURN purse.require_extension('sharding');
COMMENT ON FUNCTION purse.distribute IS 'Raises an error, as the SQL edition does not run on Citus.';

CREATE OR REPLACE FUNCTION purse.is_distributed() RETURNS boolean
LANGUAGE sql STABLE RETURN false;
COMMENT ON FUNCTION purse.is_distributed IS 'Internal: false, as the SQL edition does not run on Citus.';

CREATE OR REPLACE FUNCTION purse.grant_shards() RETURNS void
LANGUAGE sql BEGIN ATOMIC END;
COMMENT ON FUNCTION purse.grant_shards IS 'Internal: does nothing, as there are no shards.';
