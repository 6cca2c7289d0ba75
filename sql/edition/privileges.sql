-- Keeps the SQL edition closed. The extension needs none of this, since a restore runs its script. A dump of the SQL
-- edition makes each function and table anew, with whatever PostgreSQL and ALTER DEFAULT PRIVILEGES give to new ones.

-- purse.grant_access gives a role the schema purse by name, so a grantee without that was not let in on purpose. One
-- that has it may have been given a function or a view by hand, and keeps that. But it keeps no right to write, and
-- nothing from a grant on all the functions of a schema.
CREATE OR REPLACE FUNCTION purse.stray_grants(nobody_is_let_in boolean DEFAULT false)
RETURNS TABLE (grantee text, privilege text, kind text, name text, identity text)
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
  WITH object AS MATERIALIZED (SELECT o.*, o.identity IN (SELECT purse.for_everyone()) AS is_public FROM purse.own_objects() o),
  given AS MATERIALIZED (
    SELECT o.kind, o.name, o.identity, o.is_public, a.grantee, a.privilege_type AS privilege
    FROM object o
    CROSS JOIN LATERAL (SELECT o.acl UNION ALL
                        SELECT c.attacl FROM pg_attribute c
                        WHERE c.attrelid = CASE o.kind WHEN 'TABLE' THEN o.identity::regclass END AND NOT c.attisdropped) list (acl)
    CROSS JOIN aclexplode(list.acl) a
    WHERE a.grantee NOT IN (a.grantor, purse.owner())),
  -- Those that an update has just added are granted to nobody yet.
  verb AS MATERIALIZED (
    SELECT o.identity FROM object o
    JOIN pg_proc p ON p.oid = CASE o.kind WHEN 'ROUTINE' THEN o.identity::regprocedure END
    WHERE p.pronamespace <> 'purse'::regnamespace AND NOT o.is_public
      AND (p.oid = ANY (nullif(current_setting('pg_purse.earlier_objects', true), '')::oid[])) IS NOT FALSE),
  let_in AS MATERIALIZED (
    SELECT g.grantee, bool_or(g.name = 'members') AS has_internals, bool_or(g.name = 'open_wallet') AS is_app,
           bool_or(g.name = 'balance_at') AS is_reader,
           count(DISTINCT v.identity) = (SELECT count(*) FROM verb) AS has_all_verbs
    FROM given g LEFT JOIN verb v USING (identity)
    WHERE g.grantee <> 0 AND NOT nobody_is_let_in
    GROUP BY g.grantee HAVING bool_or(g.kind = 'SCHEMA' AND g.privilege = 'USAGE'))
  SELECT DISTINCT CASE g.grantee WHEN 0 THEN 'PUBLIC' ELSE g.grantee::regrole::text END, g.privilege, g.kind, g.name, g.identity
  FROM given g LEFT JOIN let_in r USING (grantee)
  WHERE CASE
    WHEN g.is_public AND g.privilege <> 'CREATE' THEN nobody_is_let_in AND g.grantee <> 0
    WHEN r.grantee IS NULL THEN true
    WHEN g.kind <> 'ROUTINE' THEN g.privilege NOT IN ('SELECT', 'REFERENCES', 'MAINTAIN')
    WHEN r.has_internals THEN true
    ELSE r.has_all_verbs AND NOT r.is_app AND g.identity IN (TABLE verb)
         AND NOT (r.is_reader AND g.name = ANY (purse.level_names('reader'))) END
$$;
COMMENT ON FUNCTION purse.stray_grants IS 'Internal: the privileges on pg_purse''s objects that nobody should have.';

CREATE OR REPLACE FUNCTION purse.revoke_stray_grants(nobody_is_let_in boolean DEFAULT false) RETURNS SETOF text
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  stray record;
BEGIN
  FOR stray IN SELECT * FROM purse.stray_grants(nobody_is_let_in) LOOP
    EXECUTE format('REVOKE %s ON %s %s FROM %s CASCADE', stray.privilege, stray.kind, stray.identity, stray.grantee);
    RETURN NEXT stray.grantee;
  END LOOP;
END $$;
COMMENT ON FUNCTION purse.revoke_stray_grants IS 'Internal: revokes the rows of purse.stray_grants, and returns their grantees.';

-- A dump holds only definitions, but one of them runs code: to read the default of the view below, the server checks
-- the domain's constraint. That happens when the default is set, and at no other time. pg_dump sets it after every
-- function, table and view, and before the rows, the indexes and the dump's own grants. So a restore starts closed, as
-- an installation does, and calls pay nothing for it.
CREATE OR REPLACE FUNCTION purse.close_restored_objects() RETURNS boolean
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  -- Tables with indexes are an installation that was there already.
  IF NOT EXISTS (SELECT FROM purse.own_tables() t JOIN pg_index i ON i.indrelid = t.id) THEN
    PERFORM purse.revoke_stray_grants(nobody_is_let_in => true);
  END IF;
  RETURN true;
END $$;
COMMENT ON FUNCTION purse.close_restored_objects IS 'Internal: during a restore, takes back what default privileges have given.';

DO $$
BEGIN
  IF pg_catalog.to_regtype('purse.restore_check') IS NULL THEN
    CREATE DOMAIN purse.restore_check AS boolean CHECK (purse.close_restored_objects());
  END IF;
END $$;
COMMENT ON DOMAIN purse.restore_check IS 'Internal: reading a value of it calls purse.close_restored_objects.';

CREATE OR REPLACE VIEW purse.restore_hook AS SELECT NULL::purse.restore_check[] AS checks;
ALTER VIEW purse.restore_hook ALTER checks SET DEFAULT '{true}';
COMMENT ON VIEW purse.restore_hook IS 'Internal: its default has a restore call purse.close_restored_objects.';
