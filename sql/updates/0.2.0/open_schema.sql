GRANT USAGE ON SCHEMA purse TO PUBLIC;

-- That GRANT recorded the users' grants on the schema as the extension's own, which pg_dump would leave out.
UPDATE pg_catalog.pg_init_privs i
SET initprivs = pg_catalog.acldefault('n', n.nspowner) || pg_catalog.makeaclitem(0, n.nspowner, 'USAGE', false)
FROM pg_catalog.pg_namespace n
WHERE n.nspname = 'purse' AND i.classoid = n.tableoid AND i.objoid = n.oid;
