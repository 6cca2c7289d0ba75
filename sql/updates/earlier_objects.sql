-- Every update starts with this list, for sql/api/public.sql.
SELECT pg_catalog.set_config('pg_purse.earlier_objects', pg_catalog.array_agg(d.objid)::text, true)
FROM pg_catalog.pg_depend d JOIN pg_catalog.pg_extension x ON x.tableoid = d.refclassid AND x.oid = d.refobjid
WHERE d.deptype = 'e' AND x.extname = 'pg_purse';
