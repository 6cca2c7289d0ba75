-- How Citus holds the tables and functions, one fact to a line, and each shard's definition without its number.
SELECT line FROM (
  SELECT concat_ws(' ', 'table', logicalrelid, partmethod, colocationid = w.colocation,
                   (SELECT count(*) FROM pg_dist_shard s WHERE s.logicalrelid = p.logicalrelid))
  FROM pg_dist_partition p,
       (SELECT colocationid FROM pg_dist_partition WHERE logicalrelid = 'purse.wallet'::regclass) AS w (colocation)
  UNION ALL
  SELECT concat_ws(' ', 'routed', objid::regprocedure, distribution_argument_index)
  FROM pg_dist_object WHERE classid = 'pg_proc'::regclass AND distribution_argument_index IS NOT NULL
) AS fact (line) ORDER BY line COLLATE "C";

SET citus.override_table_visibility = off;
SET citus.show_shards_for_app_name_prefixes = '*';
WITH shard AS (
  SELECT c.*, c.oid::regclass AS name FROM pg_class c
  WHERE relnamespace = 'purse'::regnamespace AND relkind = 'r' AND relname ~ '_\d+$'
), fact (line) AS (
  SELECT concat_ws(' ', name, relreplident, ARRAY(SELECT unnest(reloptions) ORDER BY 1),
                   ARRAY(SELECT unnest(relacl)::text ORDER BY 1))
  FROM shard
  UNION ALL
  SELECT concat_ws(' ', s.name, attnum, attname, format_type(atttypid, atttypmod), attcollation::regcollation, attnotnull,
                   pg_get_expr(adbin, adrelid))
  FROM shard s JOIN pg_attribute ON attrelid = s.oid AND attnum > 0
  LEFT JOIN pg_attrdef ON (adrelid, adnum) = (attrelid, attnum)
  UNION ALL
  -- Citus makes a new shard with CREATE TABLE, which ignores NOT VALID.
  SELECT concat_ws(' ', s.name, conname, replace(pg_get_constraintdef(k.oid), ' NOT VALID', ''))
  FROM shard s JOIN pg_constraint k ON conrelid = s.oid
  UNION ALL
  SELECT pg_get_indexdef(indexrelid) FROM shard s JOIN pg_index ON indrelid = s.oid
  UNION ALL
  SELECT concat_ws(' ', pg_get_triggerdef(t.oid), tgenabled) FROM shard s JOIN pg_trigger t ON tgrelid = s.oid
)
SELECT regexp_replace(line, '_\d{6,}', '', 'g') COLLATE "C", count(*) FROM fact GROUP BY 1 ORDER BY 1;
