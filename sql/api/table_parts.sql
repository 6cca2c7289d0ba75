-- What pg_purse's tables are made of. The catalog does not say which parts are its own and which a DBA's, so
-- shipped_parts.sql keeps a list of the first.

-- A key counts as its index. Only PostgreSQL 18 lists NOT NULL as a constraint.
CREATE OR REPLACE FUNCTION purse.table_parts() RETURNS SETOF text
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
  SELECT format('%s %s of %s', part.kind, part.name, t.id) FROM purse.own_tables() t CROSS JOIN LATERAL (
    SELECT 'column', attname::text FROM pg_attribute WHERE attrelid = t.id AND attnum > 0 AND NOT attisdropped
    UNION ALL
    SELECT 'index', relname::text FROM pg_index JOIN pg_class ON oid = indexrelid WHERE indrelid = t.id
    UNION ALL
    SELECT 'constraint', conname::text FROM pg_constraint WHERE conrelid = t.id AND contype IN ('c', 'f')
    UNION ALL
    SELECT 'trigger', tgname::text FROM pg_trigger WHERE tgrelid = t.id AND NOT tgisinternal AND tgenabled <> 'D'
    UNION ALL
    SELECT 'rule', rulename::text FROM pg_rewrite WHERE ev_class = t.id
    UNION ALL
    SELECT 'policy', polname::text FROM pg_policy WHERE polrelid = t.id
    UNION ALL
    SELECT 'setting', unnest(reloptions) FROM pg_class WHERE oid = t.id) part (kind, name)
$$;
COMMENT ON FUNCTION purse.table_parts IS 'Internal: each column, index, trigger and so on of the tables, in words.';
