-- Who may use what. This file comes last, so that it sees every object.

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

CREATE OR REPLACE FUNCTION purse.grant_access(role text, level text) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  -- A view calls functions with its reader's rights, and so does purse.maintain. Hence the last line of each list.
  app constant text[] := '{
    place_order, place_orders, credit_wallet, refund_order, hold_order, capture_order, void_order, transfer_funds,
    get_wallet, lock_wallet, open_wallet, require_ok, body_hash, balance_at,
    acquire_lease, renew_lease, release_lease, pin_lease, subscribe, unsubscribe, poll_events, ack_events,
    wallets, orders, journal, credits, requests,
    is_hot}'::text[];
  monitor constant text[] := '{
    contention, stats, leases, consumers, reconcile, settlement,
    local_contention, local_stats, cluster_statistics}'::text[];
  admin constant text[] := '{
    freeze_wallet, unfreeze_wallet, adjust_wallet, redact, maintain, reset_stats, grant_access, distribute,
    cutover_script,
    due_wallets, book_expiries, lapsed_leases, forget_lease}'::text[];
  allowed constant text[] :=
    CASE level WHEN 'app' THEN app WHEN 'monitor' THEN monitor WHEN 'admin' THEN app || monitor || admin END;
  grantee constant text COLLATE "C" := purse.checked_name(role, 'role');
  verb_schema constant regnamespace := (SELECT x.extnamespace FROM pg_extension x WHERE x.extname = 'pg_purse');
  object record;
BEGIN
  IF allowed IS NULL THEN
    RAISE invalid_parameter_value USING MESSAGE = 'level must be ''app'', ''monitor'' or ''admin''';
  END IF;
  IF NOT EXISTS (SELECT FROM pg_roles r WHERE r.rolname = grantee) THEN
    RAISE invalid_parameter_value USING
      MESSAGE = format('role %s does not exist', to_json(grantee)), HINT = 'Give the name as pg_roles shows it.';
  END IF;

  EXECUTE format('GRANT USAGE ON SCHEMA purse TO %I', grantee);
  IF level <> 'monitor' AND NOT has_schema_privilege(grantee, verb_schema, 'USAGE') THEN
    EXECUTE format('GRANT USAGE ON SCHEMA %s TO %I', verb_schema, grantee);
  END IF;
  FOR object IN SELECT o.kind, o.identity FROM purse.own_objects() o WHERE o.name COLLATE "C" = ANY (allowed) LOOP
    EXECUTE format('GRANT %s ON %s %s TO %I',
                   CASE object.kind WHEN 'ROUTINE' THEN 'EXECUTE' ELSE 'SELECT' END, object.kind, object.identity, grantee);
  END LOOP;
  IF purse.is_distributed() THEN
    PERFORM purse.grant_shards();
  END IF;
END $$;
COMMENT ON FUNCTION purse.grant_access IS
  'Lets a role in at a level: app (verbs, leases, events, the books'' views), monitor (statistics, reports) or admin (all).';

-- Only where PUBLIC has something. A REVOKE in an update script makes PostgreSQL take all of the object's grants
-- for the extension's own, and pg_dump then leaves them out.
DO $$
DECLARE
  object record;
BEGIN
  FOR object IN
    SELECT o.kind, o.identity FROM purse.own_objects() o
    WHERE EXISTS (SELECT FROM pg_catalog.aclexplode(o.acl) a WHERE a.grantee = 0::pg_catalog.oid)
  LOOP
    EXECUTE pg_catalog.format('REVOKE ALL ON %s %s FROM PUBLIC', object.kind, object.identity);
  END LOOP;
END $$;
