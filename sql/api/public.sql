-- Closes each new object to all but its owner, whatever ALTER DEFAULT PRIVILEGES gave it, and opens the schema and a
-- few functions to everyone. This file comes last, so that it sees every object.

CREATE OR REPLACE FUNCTION purse.for_everyone() RETURNS SETOF text
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  -- The books' views call functions with the rights of whoever reads them, through a view of the user's too.
  for_everyone constant text[] := '{
    purse, version, now, is_hot, may_be_hot, advance, period_start, period_at, as_row, payees_as_written}'::text[];
  -- Those of id_forms.sql, which can do only what their caller may.
  forms constant text[] := ARRAY(
    SELECT p.oid::regprocedure::text FROM pg_proc p
    WHERE p.proname IN ('transfer_funds', 'pay_order', 'refund_payment') AND NOT p.prosecdef);
BEGIN
  RETURN QUERY SELECT o.identity FROM purse.own_objects() o
  WHERE o.kind IN ('SCHEMA', 'ROUTINE') AND o.name = ANY (for_everyone) OR o.identity = ANY (forms);
END $$;
COMMENT ON FUNCTION purse.for_everyone IS 'Internal: the objects that PUBLIC may use, as GRANT names them.';

-- An update starts by listing the earlier objects in a setting, and they are left alone. Their grants are the DBA's,
-- and after a GRANT or REVOKE here pg_dump would take them all for the extension's own and leave them out.
CREATE OR REPLACE FUNCTION purse.close_new_objects() RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  shared constant text[] := ARRAY(SELECT purse.for_everyone());
  earlier constant oid[] := coalesce(nullif(current_setting('pg_purse.earlier_objects', true), ''), '{}')::oid[];
  added constant text[] := ARRAY(
    SELECT o.identity FROM purse.own_objects() o
    WHERE CASE o.kind WHEN 'ROUTINE' THEN o.identity::regprocedure::oid WHEN 'SCHEMA' THEN o.identity::regnamespace::oid
                      ELSE o.identity::regclass::oid END <> ALL (earlier));
  object record;
  grantee text;
  writer record;
  reader name;
BEGIN
  -- Any superuser can run an update, but the verbs run as the owner, who may be none by now. The event trigger's
  -- function runs with the rights of whoever drops something, so it stays with the superuser.
  FOR object IN
    SELECT o.* FROM purse.own_objects() o
    WHERE o.identity = ANY (added) AND o.name <> 'guard_drop' AND pg_get_userbyid(purse.owner()) <> current_user
  LOOP
    EXECUTE format('ALTER %s %s OWNER TO %s', object.kind, object.identity, purse.owner());
  END LOOP;

  FOR object IN SELECT o.* FROM purse.own_objects() o WHERE o.identity = ANY (added) LOOP
    FOR grantee IN
      SELECT DISTINCT CASE a.grantee WHEN 0 THEN 'PUBLIC' ELSE a.grantee::regrole::text END
      FROM aclexplode(object.acl) a WHERE a.grantee <> a.grantor
    LOOP
      EXECUTE format('REVOKE ALL ON %s %s FROM %s', object.kind, object.identity, grantee);
    END LOOP;
    IF object.identity = ANY (shared) THEN
      EXECUTE format('GRANT %s ON %s %s TO PUBLIC', CASE object.kind WHEN 'SCHEMA' THEN 'USAGE' ELSE 'EXECUTE' END,
                     object.kind, object.identity);
    END IF;
  END LOOP;

  FOR writer IN SELECT * FROM purse.table_writers() LOOP
    RAISE WARNING 'role % can write to %', writer.role, writer.tables USING
      DETAIL = 'It can change balances without a journal entry.',
      HINT = 'Run purse.revoke_access for it, then purse.grant_access if it needs a level.';
  END LOOP;

  FOR reader IN
    SELECT r.rolname FROM pg_roles r CROSS JOIN purse.own_tables() t GROUP BY r.rolname
    HAVING bool_and(has_table_privilege(r.rolname, t.id, 'SELECT')) FILTER (WHERE t.id::oid = ANY (earlier))
       AND NOT bool_and(has_table_privilege(r.rolname, t.id, 'SELECT'))
    ORDER BY r.rolname
  LOOP
    RAISE WARNING 'role % cannot read the new tables, so its pg_dump will fail', quote_ident(reader) USING
      HINT = 'Grant it SELECT on all tables in the schema purse again.';
  END LOOP;
END $$;
COMMENT ON FUNCTION purse.close_new_objects IS
  'Internal: the last step of an install or update. Sets the new objects'' privileges, and warns of roles that can write or no longer dump.';

SELECT purse.close_new_objects();
