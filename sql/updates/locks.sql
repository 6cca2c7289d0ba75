-- Takes the locks before any slow step, and in the order in which queries and verbs do: a view before what it reads,
-- and purse.wallet before the other tables. LOCK on a view would take its tables too, so its owner is set instead.
DO $$
DECLARE
  relation record;
BEGIN
  FOR relation IN
    SELECT c.oid::regclass AS name, c.relowner::regrole AS owner
    FROM purse.own_objects() o
    JOIN pg_catalog.pg_class c ON c.oid = CASE o.kind WHEN 'TABLE' THEN o.identity::regclass::oid END
    WHERE o.name <> 'lease'
    ORDER BY c.relkind <> 'v', CASE c.relkind WHEN 'v' THEN c.oid END DESC, c.oid
  LOOP
    EXECUTE pg_catalog.format('ALTER TABLE %s OWNER TO %s', relation.name, relation.owner);
  END LOOP;
END $$;
