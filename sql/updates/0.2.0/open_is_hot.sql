GRANT EXECUTE ON FUNCTION purse.is_hot(text, text) TO PUBLIC;

-- As for the schema: the users' grants on it must stay theirs, for pg_dump.
UPDATE pg_catalog.pg_init_privs i SET initprivs = pg_catalog.acldefault('f', p.proowner)
FROM pg_catalog.pg_proc p
WHERE p.oid = 'purse.is_hot(text, text)'::regprocedure::oid AND i.classoid = p.tableoid AND i.objoid = p.oid;

-- From PostgreSQL 17, those records also keep the roles from being dropped.
DELETE FROM pg_catalog.pg_shdepend d
WHERE d.deptype = 'i'
  AND d.dbid = (SELECT b.oid FROM pg_catalog.pg_database b WHERE b.datname = pg_catalog.current_database())
  AND (d.classid, d.objid) IN (
    ('pg_catalog.pg_proc'::regclass::oid, 'purse.is_hot(text, text)'::regprocedure::oid),
    ('pg_catalog.pg_namespace'::regclass::oid, 'purse'::regnamespace::oid));
