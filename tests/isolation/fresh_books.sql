-- A spec's setup calls this, so that each permutation starts as in a new database of either edition.
CREATE PROCEDURE fresh_books() LANGUAGE plpgsql AS $$
BEGIN
  INSERT INTO purse.sandbox (ahead) VALUES ('0') ON CONFLICT DO NOTHING;
  PERFORM purse.reset_books();
  DELETE FROM purse.sandbox;
  DELETE FROM purse.consumer;
  DELETE FROM purse.lease;
  ALTER SEQUENCE purse.entry_id RESTART;
  ALTER SEQUENCE purse.lease_token RESTART;
  PERFORM purse.reset_stats();
END $$;
