-- Above READ COMMITTED, a call must not take a row for missing just because its snapshot is too old. The extension looks
-- with a newer one. SQL cannot, but INSERT ... ON CONFLICT raises 40001 if it meets a row that the snapshot cannot see.

CREATE OR REPLACE FUNCTION purse.raise_if_unseen(
  the_user text, the_asset text DEFAULT NULL, the_entry bigint DEFAULT 0, the_key text DEFAULT NULL)
RETURNS void LANGUAGE plpgsql SET lock_timeout = '1ms' AS $$
BEGIN
  IF NOT purse.keeps_one_snapshot() THEN
    RETURN;
  ELSIF the_asset IS NOT NULL THEN
    INSERT INTO purse.wallet (user_id, asset) VALUES (the_user, the_asset) ON CONFLICT DO NOTHING;
  ELSE
    INSERT INTO purse.entry (id, user_id, idem_key, created_at) VALUES (the_entry, the_user, the_key, now()) ON CONFLICT DO NOTHING;
  END IF;
  RAISE SQLSTATE 'PUUND';
EXCEPTION
  WHEN SQLSTATE 'PUUND' OR integrity_constraint_violation THEN
    RETURN;  -- with the insert undone
  WHEN lock_not_available THEN
    -- Another transaction is inserting the row, or is changing one that has committed. The wait does not say which.
    RAISE serialization_failure USING MESSAGE = 'could not serialize access due to concurrent update';
END $$;
COMMENT ON FUNCTION purse.raise_if_unseen IS 'Internal: raises 40001 if that wallet, entry or key is, or may be, newer than the snapshot.';

-- Nobody knows the name of an unseen consumer, so each change to them updates this row too.
CREATE TABLE IF NOT EXISTS purse.consumer_change (only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row));
INSERT INTO purse.consumer_change DEFAULT VALUES ON CONFLICT DO NOTHING;
COMMENT ON TABLE purse.consumer_change IS
  'Internal: lets a verb notice a subscription that its snapshot cannot see. It holds no data, and the extension lacks it.';
COMMENT ON COLUMN purse.consumer_change.only_row IS 'Always true.';

CREATE OR REPLACE FUNCTION purse.note_consumer_change() RETURNS trigger
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  INSERT INTO purse.consumer_change DEFAULT VALUES ON CONFLICT (only_row) DO UPDATE SET only_row = true;
  RETURN NULL;
END $$;
COMMENT ON FUNCTION purse.note_consumer_change IS 'Internal: updates purse.consumer_change.';
CREATE OR REPLACE TRIGGER note_change AFTER INSERT OR DELETE ON purse.consumer
  FOR EACH ROW EXECUTE FUNCTION purse.note_consumer_change();
