-- The journal refuses every change but purse.redact's and purse.prune's, whoever asks and whatever
-- session_replication_role is. TRUNCATE has a guard of its own, which all the books' tables share.

CREATE OR REPLACE FUNCTION purse.guard_journal() RETURNS trigger
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  redacted record;
BEGIN
  IF TG_OP = 'UPDATE' THEN
    redacted := OLD;
    redacted.details := NULL;
    IF OLD.kind IS DISTINCT FROM 'adjustment' AND NEW IS NOT DISTINCT FROM redacted THEN
      RETURN NEW;
    END IF;
  ELSE
    PERFORM FROM purse.pruning p WHERE p.deleting;
    IF FOUND THEN
      RETURN NULL;
    END IF;
  END IF;
  RAISE EXCEPTION 'the journal is append-only' USING
    ERRCODE = 'integrity_constraint_violation',
    HINT = 'Correct a balance with purse.adjust_wallet. Remove personal data with purse.redact, and old entries with purse.prune.';
END $$;
COMMENT ON FUNCTION purse.guard_journal() IS 'Internal: refuses any change to purse.entry but blanking details and pruning.';

CREATE TRIGGER append_only BEFORE UPDATE ON purse.entry
  FOR EACH ROW EXECUTE FUNCTION purse.guard_journal();
-- For each statement, as a prune deletes millions of rows, and a logical subscriber must follow it.
CREATE TRIGGER never_deleted BEFORE DELETE ON purse.entry
  FOR EACH STATEMENT EXECUTE FUNCTION purse.guard_journal();
ALTER TABLE purse.entry ENABLE ALWAYS TRIGGER append_only;
ALTER TABLE purse.entry ENABLE ALWAYS TRIGGER never_deleted;
