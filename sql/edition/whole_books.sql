-- Refuses books that have lost their journal, or all their wallets; see sql/api/lost_table.sql. A session asks once.

-- IMMUTABLE has this run when the caller's expression is planned, and the plan keep the answer. A setting would not do,
-- as pools send RESET ALL between calls. Give it an expression of its own, which SERIALIZABLE transactions do not
-- reach: the question would make them conflict.
CREATE OR REPLACE FUNCTION purse.found_whole() RETURNS boolean
LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
  RETURN purse.lost_table() IS NULL;
END $$;
COMMENT ON FUNCTION purse.found_whole IS 'Internal: whether the books were whole when this session first asked.';

CREATE OR REPLACE FUNCTION purse.require_whole_books() RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
  lost text;
BEGIN
  IF current_setting('transaction_isolation') = 'serializable' THEN
    RETURN;
  ELSIF purse.found_whole() THEN
    RETURN;
  END IF;
  lost := purse.lost_table();
  IF lost IS NOT NULL THEN
    RAISE object_not_in_prerequisite_state USING MESSAGE = lost || ' has lost all its rows',
      DETAIL = 'The rest of the books shows that it had some, so no answer could be trusted.',
      HINT = 'A restore may have carried on after an error, as it does if the table had an added column. '
             'Restore again, and add such columns before the rows go in.';
  END IF;
END $$;
COMMENT ON FUNCTION purse.require_whole_books IS 'Internal: raises an error if purse.lost_table names a table.';
