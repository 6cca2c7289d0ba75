-- What pg_purse consists of. Each edition says which objects are its own, in purse.members.

CREATE OR REPLACE FUNCTION purse.own_objects() RETURNS TABLE (kind text, name text, identity text, acl aclitem[])
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
  WITH member AS MATERIALIZED (SELECT * FROM purse.members())
  SELECT 'ROUTINE', p.proname::text, p.oid::regprocedure::text, coalesce(p.proacl, acldefault('f', p.proowner))
  FROM member m JOIN pg_proc p ON m.catalog = 'pg_proc'::regclass AND p.oid = m.id
  UNION ALL
  SELECT CASE c.relkind WHEN 'S' THEN 'SEQUENCE' ELSE 'TABLE' END, c.relname::text, c.oid::regclass::text, c.relacl
  FROM member m JOIN pg_class c ON m.catalog = 'pg_class'::regclass AND c.oid = m.id
  WHERE c.relkind IN ('r', 'v', 'S')
  UNION ALL
  SELECT 'SCHEMA', n.nspname::text, n.oid::regnamespace::text, n.nspacl
  FROM member m JOIN pg_namespace n ON m.catalog = 'pg_namespace'::regclass AND n.oid = m.id
$$;
COMMENT ON FUNCTION purse.own_objects IS 'Internal: pg_purse''s objects that carry privileges, as GRANT names them.';

CREATE OR REPLACE FUNCTION purse.own_tables() RETURNS TABLE (id regclass, name text)
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
  SELECT c.oid, o.name FROM purse.own_objects() o
  JOIN pg_class c ON c.oid = CASE o.kind WHEN 'TABLE' THEN o.identity::regclass END
  WHERE c.relkind = 'r'
$$;
COMMENT ON FUNCTION purse.own_tables IS 'Internal: pg_purse''s tables.';
