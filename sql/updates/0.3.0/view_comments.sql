-- The columns of internal views have no comments, and replacing a view would keep those of earlier versions.
DO $$
DECLARE
  command text;
BEGIN
  FOR command IN
    SELECT pg_catalog.format('COMMENT ON COLUMN %s.%I IS NULL', c.oid::regclass, a.attname)
    FROM purse.members() m JOIN pg_catalog.pg_class c ON (c.tableoid, c.oid) = (m.catalog::oid, m.id)
    JOIN pg_catalog.pg_attribute a ON a.attrelid = c.oid
    WHERE c.relkind = 'v' AND pg_catalog.obj_description(c.oid, 'pg_class') LIKE 'Internal:%'
  LOOP
    EXECUTE command;
  END LOOP;
END $$;
