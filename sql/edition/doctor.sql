-- The SQL edition's own rows of purse.doctor; sql/api/doctor.sql has the others.

-- A restore creates the functions anew, under the default privileges of its database. purse.grant_access always gives
-- a role the schema purse by name, so a grantee without that was not let in on purpose.
CREATE OR REPLACE FUNCTION purse.check_installation() RETURNS TABLE (severity text, problem text, advice text)
LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
  SELECT 'critical',
         format('role %s has no level, but can call %s',
                CASE a.grantee WHEN 0 THEN 'PUBLIC' ELSE a.grantee::regrole::text END,
                string_agg(DISTINCT o.name, ', ' ORDER BY o.name)),
         CASE a.grantee WHEN 0 THEN 'Move the books to a new installation, which starts closed.'
                        ELSE 'Run purse.revoke_access for it, then purse.grant_access if it needs a level.' END
  FROM purse.own_objects() o
  JOIN pg_proc p ON p.oid = CASE o.kind WHEN 'ROUTINE' THEN o.identity::regprocedure END
  CROSS JOIN aclexplode(o.acl) a
  WHERE p.pronamespace = purse.verb_schema() AND p.prosecdef AND a.grantee NOT IN (
    SELECT s.grantee FROM pg_namespace n CROSS JOIN aclexplode(n.nspacl) s WHERE n.nspname = 'purse' AND s.grantee <> 0)
  GROUP BY a.grantee
$$;
COMMENT ON FUNCTION purse.check_installation IS 'Internal: purse.doctor''s rows on roles that a restore has let in.';
