-- The log of freezes, overdrafts, limits, redactions and repairs.

CREATE OR REPLACE VIEW purse.admin_log AS
SELECT id, created_at, role, action, user_id, asset, before, after, reason FROM purse.admin_action;

COMMENT ON VIEW purse.admin_log IS 'Each freeze, unfreeze, overdraft, limit, redaction and repair that changed something.';
COMMENT ON COLUMN purse.admin_log.id IS 'Unique, with gaps.';
COMMENT ON COLUMN purse.admin_log.created_at IS 'When it was done.';
COMMENT ON COLUMN purse.admin_log.role IS 'Who did it: the role of the session, or the one that it had set.';
COMMENT ON COLUMN purse.admin_log.action IS 'The name of the function.';
COMMENT ON COLUMN purse.admin_log.user_id IS 'The wallet''s owner.';
COMMENT ON COLUMN purse.admin_log.asset IS 'The wallet''s asset. NULL for a redaction, which covers them all.';
COMMENT ON COLUMN purse.admin_log.before IS 'What was changed, as it was. NULL if it was not there.';
COMMENT ON COLUMN purse.admin_log.after IS 'The same, as it became.';
COMMENT ON COLUMN purse.admin_log.reason IS 'A repair''s reason, or else the setting purse.reason.';

CREATE OR REPLACE FUNCTION purse.calling_role() RETURNS text
LANGUAGE sql STABLE RETURN coalesce(nullif(current_setting('role'), 'none'), session_user);
COMMENT ON FUNCTION purse.calling_role IS 'Internal: the role that the session acts as, whatever functions it is in.';

CREATE OR REPLACE FUNCTION purse.log_action(
  action text, the_user text, the_asset text, before jsonb, after jsonb, reason text DEFAULT NULL)
RETURNS void LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  entry purse.admin_action;
BEGIN
  -- Worked out first, as Citus would leave that to the shard's worker.
  entry.id := nextval('purse.entry_id');
  entry.created_at := purse.now();
  entry.role := purse.calling_role();
  entry.reason := coalesce(reason, nullif(current_setting('purse.reason', true), ''));
  INSERT INTO purse.admin_action (id, created_at, role, action, user_id, asset, before, after, reason)
  VALUES (entry.id, entry.created_at, entry.role, action, the_user, the_asset, before, after, entry.reason);
END $$;
COMMENT ON FUNCTION purse.log_action IS 'Internal: adds a row to purse.admin_log.';

CREATE OR REPLACE FUNCTION purse.log_settings(
  the_user text, the_asset text, was_frozen boolean, frozen boolean, old_overdraft bigint, overdraft bigint)
RETURNS void LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  IF frozen <> was_frozen THEN
    PERFORM purse.log_action(CASE WHEN frozen THEN 'freeze_wallet' ELSE 'unfreeze_wallet' END, the_user, the_asset,
                             jsonb_build_object('frozen', was_frozen), jsonb_build_object('frozen', frozen));
  ELSIF overdraft <> old_overdraft THEN
    PERFORM purse.log_action('allow_overdraft', the_user, the_asset,
                             jsonb_build_object('overdraft', old_overdraft), jsonb_build_object('overdraft', overdraft));
  END IF;
END $$;
COMMENT ON FUNCTION purse.log_settings IS 'Internal: logs a change to one of a wallet''s settings.';
