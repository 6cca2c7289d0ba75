-- The extension's own rows of purse.doctor; sql/api/doctor.sql has the others.

CREATE OR REPLACE FUNCTION purse.slow_path() RETURNS text
AS 'MODULE_PATHNAME', 'purse_slow_path' LANGUAGE c;
COMMENT ON FUNCTION purse.slow_path IS 'Internal: why the verbs reach the tables through SQL; NULL if they do not.';

CREATE OR REPLACE FUNCTION purse.check_installation() RETURNS TABLE (severity text, problem text, advice text)
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  RETURN QUERY
  SELECT 'warning', format('an update is not applied: this database has pg_purse %s, and the server has %s',
                           x.installed_version, x.default_version),
         'Run ALTER EXTENSION pg_purse UPDATE.'
  FROM pg_available_extensions x WHERE x.name = 'pg_purse' AND x.installed_version <> x.default_version;

  BEGIN
    PERFORM FROM purse.local_stats();
  EXCEPTION WHEN object_not_in_prerequisite_state THEN
    RETURN QUERY SELECT 'warning', 'pg_purse is not preloaded, so there are no statistics',
                        'Add pg_purse to shared_preload_libraries, and restart.';
  END;

  BEGIN
    -- Shards are always reached through SQL.
    RETURN QUERY
    SELECT 'warning', 'the verbs take the slow storage path, through SQL: ' || reason,
           'Undo that change to the tables, unless it is worth the speed.'
    FROM purse.slow_path() reason WHERE reason IS NOT NULL AND NOT purse.is_distributed();
  EXCEPTION WHEN object_not_in_prerequisite_state THEN
    RETURN QUERY SELECT 'critical', 'the verbs refuse to run: ' || SQLERRM, 'Put it back as a new installation has it.';
  END;

  RETURN QUERY
  SELECT CASE WHEN part LIKE 'column %' THEN 'warning' ELSE 'notice' END, 'a dump would lose the added ' || part,
         CASE WHEN part LIKE 'column %' THEN 'In a restore, add it again before the rows go in, or they all fail to load.'
              ELSE 'Keep the statement that made it, and run it again after a restore.' END
  FROM (SELECT purse.table_parts() EXCEPT SELECT unnest(purse.shipped_parts())) added (part);
END $$;
COMMENT ON FUNCTION purse.check_installation IS 'Internal: purse.doctor''s rows on the server, the storage path and dumps.';
