-- Refuses books that have lost their journal, or all their wallets; see sql/api/lost_table.sql. A session asks once.

-- The question would make SERIALIZABLE transactions conflict, so they do not ask it.
CREATE OR REPLACE FUNCTION purse.found_whole() RETURNS boolean
LANGUAGE sql STABLE
RETURN (current_setting('pg_purse.found_whole', true) = 'on') IS TRUE OR current_setting('transaction_isolation') = 'serializable';
COMMENT ON FUNCTION purse.found_whole IS 'Internal: whether purse.require_whole_books has nothing to do.';

CREATE OR REPLACE FUNCTION purse.require_whole_books() RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
  lost text;
BEGIN
  IF purse.found_whole() THEN
    RETURN;
  END IF;
  lost := purse.lost_table();
  IF lost IS NOT NULL THEN
    RAISE object_not_in_prerequisite_state USING MESSAGE = lost || ' has lost all its rows',
      DETAIL = 'The rest of the books shows that it had some, so no answer could be trusted.',
      HINT = 'A restore may have carried on after an error, as it does if the table had an added column. '
             'Restore again, and add such columns before the rows go in.';
  END IF;
  PERFORM set_config('pg_purse.found_whole', 'on', false);
END $$;
COMMENT ON FUNCTION purse.require_whole_books IS 'Internal: raises an error if purse.lost_table names a table.';
