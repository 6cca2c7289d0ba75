-- Lists what a DBA has added to the tables, for sql/api/shipped_parts.sql.
SELECT pg_catalog.set_config('pg_purse.added_parts', ARRAY(
  SELECT purse.table_parts() EXCEPT SELECT pg_catalog.unnest(purse.shipped_parts()))::text, true);
