-- What the clock and purse.prune need once the tables are sharded.

CREATE OR REPLACE FUNCTION purse.use_sharded_pruning() RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET citus.enable_ddl_propagation = off AS $$
BEGIN
  -- Citus locks rows only in a statement on one shard. A step on one shard also commits on it in one piece.
  CREATE OR REPLACE FUNCTION purse.prune_group(user_id text) RETURNS bigint
  LANGUAGE sql STABLE AS $group$ SELECT pg_catalog.get_shard_id_for_distribution_column('purse.wallet', user_id) $group$;

  -- A user's query may take it to the shards, where it reads that node's copy of purse.sandbox.
  ALTER FUNCTION purse.now() SET citus.allow_nested_distributed_execution = on;
END $$;
COMMENT ON FUNCTION purse.use_sharded_pruning IS 'Internal: readies this node''s purse.prune and purse.now for Citus.';
