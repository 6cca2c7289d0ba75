-- Lists the tables' parts as they are shipped, for purse.doctor: all that are there now, but for those that an update
-- found added when it started. The list is a function, since rows would travel in a dump or to a subscriber.
DO $$
DECLARE
  added constant text[] := coalesce(nullif(pg_catalog.current_setting('pg_purse.added_parts', true), ''), '{}')::text[];
BEGIN
  EXECUTE pg_catalog.format(
    'CREATE OR REPLACE FUNCTION purse.shipped_parts() RETURNS text[] IMMUTABLE RETURN %L::text[]',
    ARRAY(SELECT part FROM purse.table_parts() part WHERE part <> ALL (added) ORDER BY part COLLATE "C"));
END $$;
COMMENT ON FUNCTION purse.shipped_parts IS 'Internal: the rows of purse.table_parts that are pg_purse''s own.';
