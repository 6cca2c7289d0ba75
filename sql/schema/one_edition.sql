-- The SQL edition has its own checks before it gets here, so this one speaks to CREATE EXTENSION.
DO $$
BEGIN
  IF pg_catalog.to_regprocedure('purse.version()') IS NOT NULL THEN
    RAISE duplicate_object USING
      MESSAGE = 'this database has the SQL edition of pg_purse, so it cannot have the extension',
      HINT = 'To change edition, move the books to a new database.';
  END IF;
END $$;
