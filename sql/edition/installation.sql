-- What is installed, and where. The extension reads these facts from pg_extension; here install.in fills them in.

CREATE OR REPLACE FUNCTION purse.version() RETURNS text
LANGUAGE sql STABLE PARALLEL SAFE RETURN '@this_version@';
COMMENT ON FUNCTION purse.version IS 'The version of pg_purse in this database. It changes when a later file is run.';

CREATE OR REPLACE FUNCTION purse.verb_schema() RETURNS regnamespace
LANGUAGE sql STABLE RETURN '@extschema@'::regnamespace;
COMMENT ON FUNCTION purse.verb_schema IS 'Internal: the schema that has the verbs.';

CREATE OR REPLACE FUNCTION purse.owner() RETURNS regrole
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
  SELECT n.nspowner::regrole FROM pg_namespace n WHERE n.nspname = 'purse'
$$;
COMMENT ON FUNCTION purse.owner IS 'Internal: the role that owns pg_purse.';

-- The verbs share their schema, and perhaps their names, with the user's functions. Their schema is found through
-- pg_depend, as purse.verb_schema is gone once that has been dropped.
CREATE OR REPLACE FUNCTION purse.members() RETURNS TABLE (catalog regclass, id oid)
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
  SELECT d.classid::regclass, d.objid FROM pg_depend d
  WHERE d.refclassid = 'pg_namespace'::regclass AND d.refobjid = 'purse'::regnamespace AND d.deptype = 'n'
  UNION
  SELECT 'pg_namespace', 'purse'::regnamespace
  UNION
  SELECT 'pg_proc', p.oid FROM pg_proc p
  WHERE p.proname = ANY (purse.level_names('admin')::name[])
    AND p.pronamespace IN (SELECT d.refobjid FROM pg_depend d WHERE d.refclassid = 'pg_namespace'::regclass
                           AND d.classid = 'pg_proc'::regclass AND d.objid = to_regprocedure('purse.verb_schema()'))
    AND p.proowner = (SELECT o.proowner FROM pg_proc o WHERE o.oid = 'purse.owner()'::regprocedure)
    AND p.prorettype IN ('purse.receipt'::regtype, 'purse.wallets'::regtype)
    AND (p.proargtypes[0] IN ('anycompatible'::regtype, 'anycompatiblearray'::regtype)
         OR NOT p.prosecdef AND p.proname IN ('transfer_funds', 'pay_order', 'refund_payment')  -- api/id_forms.sql
            AND p.proargnames IN (SELECT v.proargnames FROM pg_proc v WHERE v.proname = p.proname AND v.prosecdef))
$$;
COMMENT ON FUNCTION purse.members IS 'Internal: pg_purse''s objects: the schema purse, all that is in it, and the verbs.';

CREATE OR REPLACE FUNCTION purse.definitions_hash() RETURNS bytea
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
  SELECT sha256(convert_to(string_agg(d.definition, '' ORDER BY d.definition COLLATE "C"), 'UTF8')) FROM (
    SELECT pg_get_functiondef(p.oid) FROM purse.members() m JOIN pg_proc p ON m.catalog = p.tableoid AND m.id = p.oid
    WHERE p.prokind <> 'a' AND p.proname <> 'fingerprint'
    UNION ALL
    SELECT concat(c.relname, c.reloptions, pg_get_viewdef(c.oid))
    FROM purse.members() m JOIN pg_class c ON m.catalog = c.tableoid AND m.id = c.oid WHERE c.relkind = 'v') d (definition)
$$;
COMMENT ON FUNCTION purse.definitions_hash IS 'Internal: a hash of pg_purse''s functions and views as they are now.';

-- install.in gives it its value at the end. It is made anew, so that its oid tells an older snapshot of this run.
DROP FUNCTION IF EXISTS purse.fingerprint;
CREATE FUNCTION purse.fingerprint() RETURNS bytea[] LANGUAGE sql RETURN NULL::bytea[];
COMMENT ON FUNCTION purse.fingerprint IS
  'Internal: the hash of the file that last changed anything, and purse.definitions_hash as that run left it.';
