-- The removal of personal data.

CREATE OR REPLACE FUNCTION purse.redact(user_id anycompatible) RETURNS bigint
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  the_user constant text COLLATE "C" := purse.user_text(user_id);
  blanked bigint;
BEGIN
  UPDATE purse.entry e SET details = NULL
  WHERE e.user_id = the_user AND e.details IS NOT NULL AND e.kind IS DISTINCT FROM 'adjustment';
  GET DIAGNOSTICS blanked = ROW_COUNT;
  RETURN blanked;
END $$;
COMMENT ON FUNCTION purse.redact IS
  'Sets the details of the user''s entries to NULL, but for adjustments. Returns how many it changed.';
