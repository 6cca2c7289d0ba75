-- What the roles of purse.grant_access need in addition once the tables are sharded.

-- Citus reads a view's shards as the caller, not as the view's owner.
CREATE OR REPLACE FUNCTION purse.grant_shards() RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  needed record;
BEGIN
  FOR needed IN
    SELECT behind.tables, a.grantee::regrole AS reader
    FROM (VALUES ('purse.journal'::regclass, 'purse.wallet, purse.entry, purse.order_state, purse.later_credit'),
                 ('purse.consumers', 'purse.consumer, purse.event')) AS behind (view, tables)
    JOIN pg_class c ON c.oid = behind.view
    CROSS JOIN aclexplode(c.relacl) a
    WHERE a.privilege_type = 'SELECT' AND a.grantee NOT IN (0, c.relowner)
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
