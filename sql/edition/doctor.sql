-- The SQL edition's own rows of purse.doctor; sql/api/doctor.sql has the others.

CREATE OR REPLACE FUNCTION purse.check_installation() RETURNS TABLE (severity text, problem text, advice text)
LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
  SELECT CASE s.privilege WHEN 'EXECUTE' THEN 'critical' ELSE 'warning' END,
         format('role %s has no level for it, but can %s %s', s.grantee,
                CASE s.privilege WHEN 'EXECUTE' THEN 'call' ELSE 'read' END, string_agg(DISTINCT s.name, ', ' ORDER BY s.name)),
         'Run pg_purse.sql again, which revokes that, and then purse.grant_access if the role needs a level.'
  FROM purse.stray_grants() s WHERE s.privilege IN ('EXECUTE', 'SELECT')
  GROUP BY s.grantee, s.privilege
$$;
COMMENT ON FUNCTION purse.check_installation IS 'Internal: purse.doctor''s rows on roles that can call or read more than they should.';
