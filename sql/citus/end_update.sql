-- The end of an update on a sharded database; update_shards.sql has the beginning.

CREATE OR REPLACE FUNCTION purse.shard_new_objects() RETURNS trigger
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  PERFORM purse.shard_tables();
  PERFORM purse.route_functions();
  PERFORM purse.grant_shards();
  RETURN NULL;
END $$;
COMMENT ON FUNCTION purse.shard_new_objects IS 'Internal: shards and routes what an update has added, as it commits.';

CREATE OR REPLACE FUNCTION purse.end_sharded_update() RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
  -- The script has just put the originals back.
  PERFORM purse.use_sharded_views();
  PERFORM purse.use_cluster_statistics() WHERE pg_catalog.citus_is_coordinator();
  PERFORM purse.use_sharded_functions();
  PERFORM purse.update_shards();

  IF pg_catalog.citus_is_coordinator() AND pg_catalog.to_regclass('pg_temp.purse_update') IS NULL THEN
    -- A table can be sharded only once the workers have it, and they run the script after this node. A deferred
    -- trigger is what runs later than that, yet in the same transaction.
    EXECUTE 'CREATE TEMP TABLE purse_update () ON COMMIT DROP';
    EXECUTE 'ALTER EXTENSION pg_purse DROP TABLE pg_temp.purse_update';
    EXECUTE 'CREATE CONSTRAINT TRIGGER at_commit AFTER INSERT ON pg_temp.purse_update INITIALLY DEFERRED '
            'FOR EACH ROW EXECUTE FUNCTION purse.shard_new_objects()';
    EXECUTE 'ALTER TABLE pg_temp.purse_update ENABLE ALWAYS TRIGGER at_commit';
    EXECUTE pg_catalog.format('INSERT INTO %s DEFAULT VALUES', pg_catalog.to_regclass('pg_temp.purse_update'));
  END IF;
  PERFORM pg_catalog.set_config('citus.enable_ddl_propagation', pg_catalog.current_setting('pg_purse.earlier_propagation'), true);
END $$;
COMMENT ON FUNCTION purse.end_sharded_update IS 'Internal: the last step of an update on each node.';
