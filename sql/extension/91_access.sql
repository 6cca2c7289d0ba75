-- Who may use what.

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
