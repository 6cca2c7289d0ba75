-- The journal refuses every change but purse.redact's, whoever asks and whatever session_replication_role is.

CREATE FUNCTION purse.guard_journal() RETURNS trigger
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  redacted record;
BEGIN
  IF TG_OP = 'UPDATE' AND OLD.kind IS DISTINCT FROM 'adjustment' THEN
    redacted := OLD;
    redacted.details := NULL;
    IF NEW IS NOT DISTINCT FROM redacted THEN
      RETURN NEW;
    END IF;
  END IF;
  RAISE EXCEPTION 'the journal is append-only' USING
    ERRCODE = 'integrity_constraint_violation',
    HINT = 'Correct a balance with purse.adjust_wallet. Remove personal data with purse.redact.';
END $$;
COMMENT ON FUNCTION purse.guard_journal() IS 'Internal: refuses any change to purse.entry but blanking details.';

CREATE TRIGGER append_only BEFORE UPDATE OR DELETE ON purse.entry
  FOR EACH ROW EXECUTE FUNCTION purse.guard_journal();
CREATE TRIGGER never_truncated BEFORE TRUNCATE ON purse.entry
  FOR EACH STATEMENT EXECUTE FUNCTION purse.guard_journal();
ALTER TABLE purse.entry ENABLE ALWAYS TRIGGER append_only;
ALTER TABLE purse.entry ENABLE ALWAYS TRIGGER never_truncated;
