-- What the roles of purse.grant_access need in addition once the tables are sharded.

-- Citus reads a view's shards as the caller, not as the view's owner. A role that was given one view by hand, and
-- nothing behind it, is not let any further in.
CREATE OR REPLACE FUNCTION purse.grant_shards() RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  needed record;
BEGIN
  FOR needed IN
    WITH RECURSIVE reads (reader, relation) AS (
      SELECT a.grantee, v.oid FROM pg_class v CROSS JOIN aclexplode(v.relacl) a
      WHERE v.relnamespace = 'purse'::regnamespace AND v.relkind = 'v'
        AND a.privilege_type = 'SELECT' AND a.grantee NOT IN (0, v.relowner)
        AND (v.relname = 'consumers' OR has_table_privilege(a.grantee, 'purse.journal', 'SELECT')
             OR has_table_privilege(a.grantee, 'purse.wallet', 'SELECT'))
      UNION
      SELECT r.reader, d.refobjid FROM reads r
      JOIN pg_rewrite w ON w.ev_class = r.relation
      JOIN pg_depend d ON (d.classid, d.objid) = (w.tableoid, w.oid) AND d.refclassid = 'pg_class'::regclass)
    SELECT r.reader::regrole AS reader, string_agg(t.id::text, ', ' ORDER BY t.id) AS tables
    FROM reads r JOIN purse.own_tables() t ON t.id = r.relation AND t.name <> 'lease'
    GROUP BY r.reader
  LOOP
    EXECUTE format('GRANT SELECT ON %s TO %s', needed.tables, needed.reader);
  END LOOP;
END $$;
COMMENT ON FUNCTION purse.grant_shards IS 'Internal: lets the readers of the views read the tables behind them.';

CREATE OR REPLACE FUNCTION purse.accept_grants(callers jsonb) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET citus.enable_ddl_propagation = off AS $$
DECLARE
  caller record;
BEGIN
  -- Citus would not pass on later grants of these. They give access to no data.
  GRANT USAGE ON SCHEMA purse TO PUBLIC;
  GRANT EXECUTE ON FUNCTION purse.body_hash, purse.require_ok TO PUBLIC;
  FOR caller IN
    SELECT c.* FROM jsonb_to_recordset(callers) AS c (routine regprocedure, role name)
    JOIN pg_roles r ON r.rolname = c.role
  LOOP
    EXECUTE format('GRANT EXECUTE ON FUNCTION %s TO %I', caller.routine, caller.role);
  END LOOP;
END $$;
COMMENT ON FUNCTION purse.accept_grants IS 'Internal: a worker''s half of purse.copy_grants.';

CREATE OR REPLACE FUNCTION purse.copy_grants() RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  callers jsonb;
BEGIN
  SELECT coalesce(jsonb_agg(jsonb_build_object('routine', routine::text, 'role', r.rolname)), '[]') INTO callers
  FROM purse.routed_functions() AS routine
  JOIN pg_proc p ON p.oid = routine
  CROSS JOIN aclexplode(p.proacl) a
  JOIN pg_roles r ON r.oid = a.grantee AND r.oid <> p.proowner;
  PERFORM purse.on_workers(format('SELECT purse.accept_grants(%L)', callers));
END $$;
COMMENT ON FUNCTION purse.copy_grants IS 'Internal: lets whoever may call a routed function here call it on the workers.';
