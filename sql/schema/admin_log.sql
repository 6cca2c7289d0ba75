-- Who changed a wallet's settings, or its rows other than through a verb. Nothing changes or prunes these rows.

CREATE TABLE purse.admin_action (
  id bigint NOT NULL,
  created_at timestamptz NOT NULL,
  user_id text COLLATE "C" NOT NULL,
  asset text COLLATE "C",
  role text NOT NULL,
  action text NOT NULL,
  reason text,
  before jsonb,
  after jsonb,
  PRIMARY KEY (user_id, id)
);

CREATE FUNCTION purse.guard_admin_log() RETURNS trigger
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  RAISE integrity_constraint_violation USING MESSAGE = 'purse.admin_log is append-only';
END $$;
COMMENT ON FUNCTION purse.guard_admin_log IS 'Internal: refuses any change to a row of purse.admin_action.';

CREATE TRIGGER append_only BEFORE UPDATE OR DELETE ON purse.admin_action
  FOR EACH ROW EXECUTE FUNCTION purse.guard_admin_log();
ALTER TABLE purse.admin_action ENABLE ALWAYS TRIGGER append_only;
