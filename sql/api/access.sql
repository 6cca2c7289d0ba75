-- Lets roles in and out. levels.sql says what each level has.

CREATE OR REPLACE FUNCTION purse.checked_role(role text) RETURNS regrole
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  wanted constant text COLLATE "C" := purse.checked_name(role, 'role');
  known constant regrole := (SELECT r.oid FROM pg_roles r WHERE r.rolname = wanted);
BEGIN
  IF known IS NULL THEN
    RAISE invalid_parameter_value USING
      MESSAGE = format('role %s does not exist', to_json(wanted)), HINT = 'Give the name as pg_roles shows it.';
  END IF;
  RETURN known;
END $$;
COMMENT ON FUNCTION purse.checked_role IS 'Internal: the role of exactly this name; raises an error if there is none.';

CREATE OR REPLACE FUNCTION purse.grant_access(role text, level text) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  allowed constant text[] := purse.level_names(level);
  grantee constant regrole := purse.checked_role(role);
  verb_schema constant regnamespace := purse.verb_schema();
  object record;
BEGIN
  IF allowed IS NULL THEN
    RAISE invalid_parameter_value USING MESSAGE = 'level must be ''reader'', ''app'', ''monitor'' or ''admin''';
  END IF;

  -- Two migrations may get here at once, and PostgreSQL fails the second of two changes to an object's privileges.
  PERFORM pg_advisory_xact_lock(x'70750000'::integer, 0);
  EXECUTE format('GRANT USAGE ON SCHEMA purse TO %s', grantee);
  IF level <> 'monitor' AND NOT has_schema_privilege(grantee, verb_schema, 'USAGE') THEN
    EXECUTE format('GRANT USAGE ON SCHEMA %s TO %s', verb_schema, grantee);
  END IF;
  -- pg_dump reads every table and sequence.
  FOR object IN
    SELECT o.kind, o.identity FROM purse.own_objects() o
    WHERE o.name COLLATE "C" = ANY (allowed) OR (level = 'admin' AND o.kind IN ('TABLE', 'SEQUENCE'))
  LOOP
    EXECUTE format('GRANT %s ON %s %s TO %s',
                   CASE object.kind WHEN 'ROUTINE' THEN 'EXECUTE' ELSE 'SELECT' END, object.kind, object.identity, grantee);
  END LOOP;
  IF purse.is_distributed() THEN
    PERFORM purse.grant_shards();
  END IF;
END $$;
COMMENT ON FUNCTION purse.grant_access IS
  'Lets a role in at a level: reader (the books, reports), app (verbs, leases, events, the books), '
  'monitor (statistics, reports) or admin (all).';

CREATE OR REPLACE FUNCTION purse.revoke_access(role text) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  leaver constant regrole := purse.checked_role(role);
  object record;
  givers text;
BEGIN
  IF leaver = purse.owner() THEN
    RAISE invalid_parameter_value USING MESSAGE = format('role %s owns pg_purse, and cannot lose access', to_json(role));
  END IF;
  PERFORM pg_advisory_xact_lock(x'70750000'::integer, 0);
  -- Every object, since a grant on a column does not show in the table's list.
  FOR object IN SELECT o.kind, o.identity FROM purse.own_objects() o LOOP
    EXECUTE format('REVOKE ALL ON %s %s FROM %s CASCADE', object.kind, object.identity, leaver);
  END LOOP;

  SELECT string_agg(DISTINCT CASE a.grantee WHEN leaver THEN a.grantor ELSE a.grantee END::regrole::text, ', ') INTO givers
  FROM purse.own_objects() o CROSS JOIN aclexplode(o.acl) a
  WHERE a.grantee <> 0 AND pg_has_role(leaver, a.grantee, 'MEMBER');
  IF givers IS NOT NULL THEN
    RAISE WARNING 'role % still has access through %', to_json(role), givers USING
      HINT = 'End its membership of those roles, or have them revoke what they granted it.';
  END IF;
END $$;
COMMENT ON FUNCTION purse.revoke_access IS
  'Takes every level, and every other privilege on pg_purse''s objects, from a role. Warns if it keeps any through another.';

-- A simple view such as purse.journal writes to its table. pg_write_all_data's members need no grant.
--
-- A hosted service has no superuser to give out. Its administrator may create roles, and inherits pg_write_all_data or
-- the owner's rights, often through a group such as rds_superuser. That cannot be revoked, so it is not reported.
CREATE OR REPLACE FUNCTION purse.table_writers() RETURNS TABLE (role text, tables text)
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
  WITH stored AS MATERIALIZED (
    SELECT c.oid, c.relkind, o.identity
    FROM purse.own_objects() o
    JOIN pg_class c ON c.oid = CASE WHEN o.kind IN ('TABLE', 'SEQUENCE') THEN o.identity::regclass END
    WHERE c.relkind <> 'v' OR pg_relation_is_updatable(c.oid, true) <> 0)
  SELECT r.label, string_agg(s.identity, ', ' ORDER BY s.identity)
  FROM (SELECT w.rolname, quote_ident(w.rolname) FROM pg_roles w
        WHERE NOT w.rolsuper AND w.rolname !~ '^pg_' AND w.oid <> purse.owner()
          AND NOT ((pg_has_role(w.oid, 'pg_write_all_data', 'USAGE') OR pg_has_role(w.oid, purse.owner(), 'USAGE'))
                   AND EXISTS (SELECT FROM pg_roles a
                               WHERE NOT a.rolsuper AND (a.rolcreaterole OR a.oid = purse.owner())
                                 AND (a.oid = w.oid OR NOT w.rolcanlogin AND pg_has_role(a.oid, w.oid, 'USAGE'))))
        UNION ALL
        SELECT 'public', 'PUBLIC') r (name, label)
  CROSS JOIN stored s
  WHERE CASE s.relkind
    WHEN 'S' THEN has_sequence_privilege(r.name, s.oid, 'UPDATE')
    ELSE has_table_privilege(r.name, s.oid, 'DELETE, TRUNCATE, TRIGGER')
         OR has_any_column_privilege(r.name, s.oid, 'INSERT, UPDATE') END
  GROUP BY r.label ORDER BY r.label
$$;
COMMENT ON FUNCTION purse.table_writers IS
  'Internal: the roles, superusers, the owner and a host''s administrators apart, that can change the books without a verb.';
