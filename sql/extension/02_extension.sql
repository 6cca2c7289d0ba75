-- What the catalog says about the extension.

CREATE OR REPLACE FUNCTION purse.own_objects() RETURNS TABLE (kind text, name text, identity text, acl aclitem[])
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
  WITH member AS (
    SELECT d.classid, d.objid FROM pg_depend d JOIN pg_extension x ON x.oid = d.refobjid
    WHERE d.refclassid = 'pg_extension'::regclass AND d.deptype = 'e' AND x.extname = 'pg_purse')
  SELECT 'ROUTINE', p.proname::text, p.oid::regprocedure::text, coalesce(p.proacl, acldefault('f', p.proowner))
  FROM member m JOIN pg_proc p ON m.classid = 'pg_proc'::regclass AND p.oid = m.objid
  UNION ALL
  SELECT CASE c.relkind WHEN 'S' THEN 'SEQUENCE' ELSE 'TABLE' END, c.relname::text, c.oid::regclass::text, c.relacl
  FROM member m JOIN pg_class c ON m.classid = 'pg_class'::regclass AND c.oid = m.objid
  WHERE c.relkind IN ('r', 'v', 'S')
  UNION ALL
  SELECT 'SCHEMA', n.nspname::text, n.oid::regnamespace::text, n.nspacl
  FROM member m JOIN pg_namespace n ON m.classid = 'pg_namespace'::regclass AND n.oid = m.objid
$$;
COMMENT ON FUNCTION purse.own_objects IS 'Internal: the extension''s objects that carry privileges, as GRANT names them.';

CREATE OR REPLACE FUNCTION purse.version() RETURNS text
LANGUAGE sql STABLE PARALLEL SAFE SET search_path = pg_catalog, pg_temp AS $$
  SELECT x.extversion FROM pg_extension x WHERE x.extname = 'pg_purse'
$$;
COMMENT ON FUNCTION purse.version IS 'The version of pg_purse in this database. It changes with ALTER EXTENSION.';

CREATE OR REPLACE FUNCTION purse.own_tables() RETURNS TABLE (id regclass, name text)
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
  SELECT c.oid, o.name FROM purse.own_objects() o
  JOIN pg_class c ON c.oid = CASE o.kind WHEN 'TABLE' THEN o.identity::regclass END
  WHERE c.relkind = 'r'
$$;
COMMENT ON FUNCTION purse.own_tables IS 'Internal: the extension''s tables.';
