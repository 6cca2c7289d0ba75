-- pg_dump leaves out an extension's rows unless it is told otherwise. Here every table and sequence is the user's
-- data, so no script may put rows in one: a restore would bring them a second time.
DO $$
DECLARE
  stored regclass;
BEGIN
  FOR stored IN SELECT o.identity FROM purse.own_objects() o WHERE o.kind IN ('TABLE', 'SEQUENCE') LOOP
    PERFORM pg_catalog.pg_extension_config_dump(c.oid, '') FROM pg_catalog.pg_class c
    WHERE c.oid = stored::pg_catalog.oid AND c.relkind <> 'v';
  END LOOP;
END $$;
