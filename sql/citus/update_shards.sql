-- Carries an update's changes from the tables to their shards.
--
-- Citus runs the update script on the coordinator and then on each worker, all in one distributed transaction. If it
-- also passed on the script's statements, a worker would get each twice. So that is off, and every node notes how its
-- tables look before the script and after it, and makes the same changes to the shards that it holds.

CREATE OR REPLACE FUNCTION purse.sharded_parts(OUT parent oid, OUT step integer, OUT place integer, OUT make text[],
                                             OUT unmake text) RETURNS SETOF record
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  RETURN QUERY
  SELECT t.oid, part.*
  FROM pg_dist_partition p JOIN pg_class t ON t.oid = p.logicalrelid AND t.relnamespace = 'purse'::regnamespace
  CROSS JOIN format('ALTER TABLE %s ', t.oid::regclass) AS altering
  CROSS JOIN LATERAL (
    SELECT 1, a.attnum::integer,
           ARRAY[altering || concat_ws(' ', 'ADD', quote_ident(a.attname), format_type(a.atttypid, a.atttypmod),
                                       'COLLATE ' || nullif(a.attcollation, 0)::regcollation::text,
                                       'DEFAULT ' || pg_get_expr(d.adbin, d.adrelid),
                                       CASE WHEN a.attnotnull THEN 'NOT NULL' END)],
           NULL
    FROM pg_attribute a LEFT JOIN pg_attrdef d ON (d.adrelid, d.adnum) = (a.attrelid, a.attnum)
    WHERE a.attrelid = t.oid AND a.attnum > 0 AND NOT a.attisdropped
    UNION ALL
    SELECT 2, 0, ARRAY[altering || format('SET (%s)', setting)], altering || format('RESET (%s)', split_part(setting, '=', 1))
    FROM unnest(t.reloptions) AS setting
    UNION ALL
    SELECT 3, 0, ARRAY[altering || format('ADD CONSTRAINT %I %s', k.conname, pg_get_constraintdef(k.oid))],
           altering || format('DROP CONSTRAINT %I', k.conname)
    FROM pg_constraint k WHERE k.conrelid = t.oid AND k.contype IN ('c', 'p', 'u')
    UNION ALL
    SELECT 4, 0, ARRAY[pg_get_indexdef(i.indexrelid)], format('DROP INDEX %s', i.indexrelid::regclass)
    FROM pg_index i
    WHERE i.indrelid = t.oid AND NOT EXISTS (SELECT FROM pg_constraint k WHERE (k.conrelid, k.conindid) = (t.oid, i.indexrelid))
    UNION ALL
    SELECT 5, 0,
           ARRAY[pg_get_triggerdef(g.oid),
                 altering || format('%s TRIGGER %I', CASE g.tgenabled WHEN 'A' THEN 'ENABLE ALWAYS' WHEN 'D' THEN 'DISABLE'
                                                     WHEN 'R' THEN 'ENABLE REPLICA' ELSE 'ENABLE' END, g.tgname)],
           format('DROP TRIGGER %I ON %s', g.tgname, t.oid::regclass)
    FROM pg_trigger g WHERE g.tgrelid = t.oid AND NOT g.tgisinternal
  ) AS part;
END $$;
COMMENT ON FUNCTION purse.sharded_parts IS
  'Internal: the columns, options, constraints, indexes and triggers of the sharded tables, as commands.';

CREATE OR REPLACE FUNCTION purse.begin_sharded_update() RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
  PERFORM pg_catalog.set_config('pg_purse.earlier_parts', pg_catalog.jsonb_agg(part)::text, true)
  FROM purse.sharded_parts() AS part;
  PERFORM pg_catalog.set_config('pg_purse.earlier_propagation', pg_catalog.current_setting('citus.enable_ddl_propagation'), true);
  SET LOCAL citus.enable_ddl_propagation = off;
END $$;
COMMENT ON FUNCTION purse.begin_sharded_update IS 'Internal: notes how the tables look, and keeps changes on this node.';

CREATE OR REPLACE FUNCTION purse.update_shards() RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET citus.enable_manual_changes_to_shards = on AS $$
DECLARE
  change record;
  command text;
BEGIN
  FOR change IN
    WITH earlier AS (
      SELECT * FROM jsonb_to_recordset(current_setting('pg_purse.earlier_parts')::jsonb)
                    AS (parent oid, step integer, place integer, make text[], unmake text)
    ), later AS (SELECT * FROM purse.sharded_parts())
    SELECT parent, -step AS step, place, ARRAY[unmake] AS commands FROM (TABLE earlier EXCEPT TABLE later) AS gone
    UNION ALL
    SELECT parent, step, place, make FROM (TABLE later EXCEPT TABLE earlier) AS added
    ORDER BY parent, step, place
  LOOP
    FOREACH command IN ARRAY change.commands LOOP
      IF command IS NULL THEN
        RAISE feature_not_supported USING
          MESSAGE = format('an update cannot change or drop a column of %s, which is sharded', change.parent::regclass);
      END IF;
      PERFORM worker_apply_shard_ddl_command(s.shardid, 'purse', command)
      FROM pg_dist_shard s JOIN pg_dist_placement p USING (shardid) JOIN pg_dist_local_group g USING (groupid)
      WHERE s.logicalrelid = change.parent;
    END LOOP;
  END LOOP;
END $$;
COMMENT ON FUNCTION purse.update_shards IS 'Internal: repeats an update''s changes on the shards that this node holds.';
