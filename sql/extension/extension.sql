-- What the catalog says about the extension.

CREATE OR REPLACE FUNCTION purse.members() RETURNS TABLE (catalog regclass, id oid)
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
  SELECT d.classid::regclass, d.objid FROM pg_depend d JOIN pg_extension x ON x.oid = d.refobjid
  WHERE d.refclassid = 'pg_extension'::regclass AND d.deptype = 'e' AND x.extname = 'pg_purse'
$$;
COMMENT ON FUNCTION purse.members IS 'Internal: the extension''s objects.';

CREATE OR REPLACE FUNCTION purse.owner() RETURNS regrole
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
  SELECT x.extowner::regrole FROM pg_extension x WHERE x.extname = 'pg_purse'
$$;
COMMENT ON FUNCTION purse.owner IS 'Internal: the role that owns pg_purse.';

CREATE OR REPLACE FUNCTION purse.verb_schema() RETURNS regnamespace
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
  SELECT x.extnamespace::regnamespace FROM pg_extension x WHERE x.extname = 'pg_purse'
$$;
COMMENT ON FUNCTION purse.verb_schema IS 'Internal: the schema that has the verbs.';

CREATE OR REPLACE FUNCTION purse.version() RETURNS text
LANGUAGE sql STABLE PARALLEL SAFE SET search_path = pg_catalog, pg_temp AS $$
  SELECT x.extversion FROM pg_extension x WHERE x.extname = 'pg_purse'
$$;
COMMENT ON FUNCTION purse.version IS 'The version of pg_purse in this database. It changes with ALTER EXTENSION.';
