-- Logical replication carries rows, but neither sequences nor grants. See docs/backup.md.

CREATE OR REPLACE FUNCTION purse.resume_from(movements bigint, entry_id bigint, lease_token bigint) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  arrived constant bigint := (SELECT coalesce(sum(w.version), 0) FROM purse.wallet w);
BEGIN
  IF arrived IS DISTINCT FROM movements THEN
    RAISE object_not_in_prerequisite_state USING
      MESSAGE = 'this database is not level with the one that it replaces',
      DETAIL = format('It has %s journal entries, and the other has %s.', arrived, movements),
      HINT = 'Stop all writes, wait until the subscription has caught up, and run purse.cutover_script again.';
  END IF;
  PERFORM setval('purse.entry_id', greatest(s.last_value, resume_from.entry_id)) FROM purse.entry_id s;
  PERFORM setval('purse.lease_token', greatest(s.last_value, resume_from.lease_token)) FROM purse.lease_token s;
END $$;
COMMENT ON FUNCTION purse.resume_from IS
  'Internal: the first statement of purse.cutover_script. Checks that the journal has arrived and advances the sequences.';

-- The tokens of released leases are in no row, so only the old database knows how far the sequence has got.
CREATE OR REPLACE FUNCTION purse.cutover_script() RETURNS SETOF text
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  RETURN NEXT format('SELECT purse.resume_from(%s, %s, %s);',
                     (SELECT coalesce(sum(w.version), 0) FROM purse.wallet w),
                     (SELECT s.last_value FROM purse.entry_id s), (SELECT s.last_value FROM purse.lease_token s));
  -- purse.grant_access also opens the verbs' schema, which is the user's and not among pg_purse's objects.
  RETURN QUERY
  SELECT format('GRANT %s ON %s %s TO %s%s;', a.privilege_type, o.kind, o.identity,
                CASE a.grantee WHEN 0 THEN 'PUBLIC' ELSE a.grantee::regrole::text END,
                CASE WHEN a.is_grantable THEN ' WITH GRANT OPTION' END)
  FROM (SELECT own.kind, own.identity, own.acl FROM purse.own_objects() own
        UNION ALL
        SELECT 'SCHEMA', n.oid::regnamespace::text, n.nspacl FROM pg_namespace n WHERE n.oid = purse.verb_schema()) o
  CROSS JOIN aclexplode(o.acl) a
  WHERE a.grantee NOT IN (a.grantor, purse.owner()) AND a.privilege_type <> 'CREATE'
  ORDER BY 1;
END $$;
COMMENT ON FUNCTION purse.cutover_script IS
  'SQL that readies a logical replica of this database to take over: it advances the sequences and repeats the grants.';
