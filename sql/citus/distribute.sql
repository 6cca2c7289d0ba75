-- Sharding by user on Citus. Citus leaves an extension's objects to the extension: a worker gets them as
-- CREATE EXTENSION makes them, without later changes, earlier grants or a range of ids. The steps here make up
-- for that, and each can be repeated. Leases stay on the coordinator, outside Citus.
-- The steps for grants and views are in the two files that follow.

CREATE OR REPLACE FUNCTION purse.is_distributed() RETURNS boolean
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  IF to_regclass('pg_catalog.pg_dist_partition') IS NULL THEN
    RETURN false;
  END IF;
  RETURN EXISTS (SELECT FROM pg_dist_partition WHERE logicalrelid = 'purse.wallet'::regclass);
END $$;
COMMENT ON FUNCTION purse.is_distributed IS 'Internal: whether purse.distribute has sharded this database.';

CREATE OR REPLACE FUNCTION purse.on_workers(command text) RETURNS SETOF text
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  answer record;
BEGIN
  FOR answer IN SELECT * FROM run_command_on_workers(command) LOOP
    IF NOT answer.success THEN
      RAISE EXCEPTION 'worker %:% failed: %', answer.nodename, answer.nodeport, answer.result
        USING ERRCODE = 'object_not_in_prerequisite_state';
    END IF;
    RETURN NEXT answer.result;
  END LOOP;
END $$;
COMMENT ON FUNCTION purse.on_workers IS
  'Internal: runs a command on every worker, where it commits at once, and returns each one''s single value.';

-- Citus has not installed an extension that is older than itself.
CREATE OR REPLACE FUNCTION purse.install_on_workers() RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  steps text;
BEGIN
  SELECT format('BEGIN SET LOCAL citus.enable_ddl_propagation = off; CREATE SCHEMA IF NOT EXISTS %1$s; '
                'CREATE EXTENSION IF NOT EXISTS pg_purse SCHEMA %1$s VERSION %2$L; END',
                extnamespace::regnamespace, extversion)
  INTO steps FROM pg_extension WHERE extname = 'pg_purse';
  PERFORM purse.on_workers(format('DO %L', steps));
END $$;
COMMENT ON FUNCTION purse.install_on_workers IS 'Internal: creates pg_purse on the workers that lack it.';

CREATE OR REPLACE FUNCTION purse.make_keys_per_user() RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET citus.enable_ddl_propagation = off AS $$
BEGIN
  IF EXISTS (SELECT FROM pg_constraint
             WHERE conrelid = 'purse.entry'::regclass AND conname = 'entry_key' AND cardinality(conkey) = 1) THEN
    ALTER TABLE purse.entry DROP CONSTRAINT entry_key, ADD CONSTRAINT entry_key UNIQUE (idem_key, user_id);
  END IF;
END $$;
COMMENT ON FUNCTION purse.make_keys_per_user IS
  'Internal: adds user_id to this node''s unique index on keys, as Citus demands of a sharded table.';

-- Citus never reuses a group's number, so the range belongs to that node and its standbys for good.
CREATE OR REPLACE FUNCTION purse.id_range(group_id integer, OUT first_id bigint, OUT last_id bigint)
LANGUAGE sql IMMUTABLE SET search_path = pg_catalog, pg_temp AS $$
  SELECT (group_id::bigint << 48) + 1, ((group_id + 1)::bigint << 48) - 1
$$;
COMMENT ON FUNCTION purse.id_range IS 'Internal: the ids that a group of Citus nodes gives out.';

-- Restored rows can have ids from any range, and a dump has only the coordinator's sequence. A worker cannot look
-- for itself: until the first purse.distribute commits, it sees none of the rows.
CREATE OR REPLACE FUNCTION purse.last_used_ids(group_ids integer[]) RETURNS bigint[]
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  ids record;
  used bigint[] := '{}'::bigint[];
BEGIN
  FOR ids IN SELECT r.* FROM unnest(group_ids) AS group_id, purse.id_range(group_id) r LOOP
    used := used || (SELECT max(id) FROM purse.entry WHERE id BETWEEN ids.first_id AND ids.last_id)
                 || (SELECT max(id) FROM purse.admin_action WHERE id BETWEEN ids.first_id AND ids.last_id);
  END LOOP;
  RETURN used || (SELECT p.last_ids FROM purse.pruning p);
END $$;
COMMENT ON FUNCTION purse.last_used_ids IS 'Internal: the highest id of an entry, pruned or not, and of a logged action, in each of these groups'' ranges.';

CREATE OR REPLACE FUNCTION purse.take_id_range(used_ids bigint[]) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET citus.enable_ddl_propagation = off AS $$
DECLARE
  first_id bigint;
  last_id bigint;
  last_stored bigint;
  last_given bigint;
BEGIN
  SELECT r.* INTO first_id, last_id FROM pg_dist_local_group g, purse.id_range(g.groupid) r;
  SELECT max(id) INTO last_stored FROM unnest(used_ids) AS id WHERE id BETWEEN first_id AND last_id;
  SELECT last_value INTO last_given FROM purse.entry_id WHERE is_called AND last_value BETWEEN first_id AND last_id;
  -- A sequence that is in its range and ahead of the rows may be in use, and must be left alone.
  IF (SELECT seqmax FROM pg_sequence WHERE seqrelid = 'purse.entry_id'::regclass) <> last_id
     OR last_stored > coalesce(last_given, 0) THEN
    EXECUTE format('ALTER SEQUENCE purse.entry_id MINVALUE %1$s MAXVALUE %2$s START %1$s RESTART %3$s',
                   first_id, last_id, greatest(last_stored + 1, last_given + 1, first_id));
  END IF;
END $$;
COMMENT ON FUNCTION purse.take_id_range IS
  'Internal: confines this node''s purse.entry_id to a range of its own, above those of used_ids that are in it.';

-- purse.wallet comes first: the others are placed beside it, and verbs lock it first.
CREATE OR REPLACE FUNCTION purse.unsharded_tables() RETURNS TABLE (id regclass, by_user boolean)
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  RETURN QUERY
  SELECT t.id, EXISTS (SELECT FROM pg_attribute a WHERE a.attrelid = t.id AND a.attname = 'user_id')
  FROM purse.own_tables() t
  WHERE t.name <> 'lease' AND t.id NOT IN (SELECT p.logicalrelid FROM pg_dist_partition p)
  ORDER BY t.name <> 'wallet', t.id;
END $$;
COMMENT ON FUNCTION purse.unsharded_tables IS
  'Internal: the tables that Citus has yet to take. One with a user_id is sharded by it; any other is copied to every node.';

CREATE OR REPLACE FUNCTION purse.shard_tables() RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET citus.enable_unsafe_triggers = on
SET citus.enable_ddl_propagation = on SET citus.shard_replication_factor = 1 SET client_min_messages = warning AS $$
DECLARE
  names constant text := (SELECT string_agg(t.id::text, ', ') FROM purse.unsharded_tables() t);
  stored record;
BEGIN
  IF names IS NULL THEN
    RETURN;
  END IF;
  -- Citus wants reference tables first, if the transaction is to copy rows in parallel.
  FOR stored IN SELECT * FROM purse.unsharded_tables() WITH ORDINALITY t ORDER BY t.by_user, t.ordinality LOOP
    IF stored.by_user THEN
      PERFORM create_distributed_table(stored.id, 'user_id', colocate_with =>
                                       CASE stored.id WHEN 'purse.wallet'::regclass THEN 'none' ELSE 'purse.wallet' END);
    ELSE
      PERFORM create_reference_table(stored.id);
    END IF;
  END LOOP;

  -- Citus has copied the rows and left them here too, where purse.redact would never reach them.
  SET LOCAL citus.enable_ddl_propagation = off;
  EXECUTE 'TRUNCATE ' || names;
END $$;
COMMENT ON FUNCTION purse.shard_tables IS 'Internal: moves the tables into shards, a user''s rows all on one node.';

-- purse.is_hot is here for its grants: Citus passes on GRANT and REVOKE only for the functions that it knows.
CREATE OR REPLACE FUNCTION purse.routed_functions() RETURNS SETOF regprocedure
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
  SELECT p.oid::regprocedure
  FROM pg_proc p
  JOIN pg_depend d ON d.classid = 'pg_proc'::regclass AND d.objid = p.oid AND d.deptype = 'e'
  JOIN pg_extension e ON e.oid = d.refobjid AND e.extname = 'pg_purse'
  WHERE p.proargnames[1] = 'user_id' AND p.pronargs > 0 AND (p.prosecdef OR p.proname = 'is_hot')
$$;
COMMENT ON FUNCTION purse.routed_functions IS 'Internal: the functions that run on the worker of their user_id.';

-- Citus passes on a GRANT only once it knows the function, so those made earlier are made again.
CREATE OR REPLACE FUNCTION purse.route_functions() RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET citus.enable_ddl_propagation = on AS $$
DECLARE
  routine regprocedure;
  caller regrole;
BEGIN
  FOR routine IN
    SELECT r FROM purse.routed_functions() r
    WHERE NOT EXISTS (SELECT FROM pg_dist_object o WHERE o.classid = 'pg_proc'::regclass AND o.objid = r
                                                     AND o.distribution_argument_index IS NOT NULL)
  LOOP
    PERFORM create_distributed_function(routine, 'user_id', colocate_with => 'purse.wallet');
    FOR caller IN
      SELECT a.grantee FROM pg_proc p, aclexplode(p.proacl) a WHERE p.oid = routine AND a.grantee NOT IN (0, p.proowner)
    LOOP
      EXECUTE format('GRANT EXECUTE ON FUNCTION %s TO %s', routine, caller);
    END LOOP;
  END LOOP;
END $$;
COMMENT ON FUNCTION purse.route_functions IS 'Internal: has Citus send the calls of new functions to their user''s worker.';

CREATE OR REPLACE FUNCTION purse.route_safely(internal) RETURNS internal
AS 'MODULE_PATHNAME', 'purse_route_safely' LANGUAGE c STRICT;
COMMENT ON FUNCTION purse.route_safely IS 'Internal: keeps a call from a worker if it would not mean the same there.';

-- Citus sends a time to a worker as text in the session's DateStyle, where 02/03 can be read as another day.
CREATE OR REPLACE FUNCTION purse.use_sharded_functions() RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET citus.enable_ddl_propagation = off AS $$
DECLARE
  routine regprocedure;
BEGIN
  FOR routine IN
    SELECT p.oid FROM pg_proc p
    JOIN pg_depend d ON d.classid = 'pg_proc'::regclass AND d.objid = p.oid AND d.deptype = 'e'
    JOIN pg_extension e ON e.oid = d.refobjid AND e.extname = 'pg_purse'
    WHERE p.prosecdef
  LOOP
    EXECUTE format('ALTER FUNCTION %s SET DateStyle = ISO', routine);
  END LOOP;
  FOR routine IN SELECT purse.routed_functions() LOOP
    EXECUTE format('ALTER FUNCTION %s SUPPORT purse.route_safely', routine);
  END LOOP;
  PERFORM purse.use_sharded_pruning();
END $$;
COMMENT ON FUNCTION purse.use_sharded_functions IS 'Internal: readies this node''s functions for Citus.';

CREATE OR REPLACE FUNCTION purse.distribute() RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  used_ids bigint[];
BEGIN
  IF NOT EXISTS (SELECT FROM pg_extension WHERE extname = 'citus') THEN
    RAISE EXCEPTION 'purse.distribute() needs the citus extension in this database' USING
      ERRCODE = 'object_not_in_prerequisite_state',
      HINT = 'Run CREATE EXTENSION citus, add workers with citus_add_node, and call it again.';
  END IF;
  IF NOT citus_is_coordinator() OR NOT EXISTS (SELECT FROM pg_dist_node WHERE groupid = 0) THEN
    RAISE EXCEPTION 'purse.distribute() must run on the coordinator' USING
      ERRCODE = 'object_not_in_prerequisite_state',
      HINT = 'If this is the coordinator, give its address to citus_set_coordinator_host first.';
  END IF;

  used_ids := purse.last_used_ids(ARRAY(SELECT DISTINCT groupid FROM pg_dist_node));

  -- First the workers, where nothing is in use yet and nothing has to be undone if a later step fails.
  PERFORM purse.install_on_workers();
  PERFORM purse.on_workers(format('SELECT (purse.make_keys_per_user(), purse.take_id_range(%L), '
                                  'purse.use_sharded_views(), purse.use_sharded_functions())', used_ids));
  IF NOT purse.is_distributed() THEN
    EXECUTE (SELECT 'LOCK ' || string_agg(t.id::text, ', ') FROM purse.unsharded_tables() t);
    PERFORM purse.make_keys_per_user(), purse.take_id_range(used_ids);
    PERFORM purse.shard_tables();
    PERFORM purse.use_sharded_views(), purse.use_cluster_statistics(), purse.use_sharded_functions();
  END IF;
  PERFORM purse.copy_grants();
  PERFORM purse.route_functions();
  PERFORM purse.grant_shards();
END $$;
COMMENT ON FUNCTION purse.distribute IS
  'Shards the tables by user on Citus; keys are then per user. Run it again after adding a worker or restoring rows.';
