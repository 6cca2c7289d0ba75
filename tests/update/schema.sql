-- pg_purse's objects, one fact to a line, for comparing two databases.
SET search_path = pg_catalog;
WITH member (classid, objid) AS (
  SELECT catalog::oid, id FROM purse.members()
), relation AS (
  SELECT c.*, c.oid::regclass AS name FROM pg_class c
  WHERE (c.tableoid, c.oid) IN (TABLE member) OR ('pg_type'::regclass, c.reltype) IN (TABLE member)
), fact (line) AS (
  SELECT concat_ws(' ', pg_describe_object(classid, objid, 0), obj_description(objid, classid::regclass::name))
  FROM member
  UNION ALL
  SELECT concat_ws(' ', 'relation', name, relkind, relpersistence, relreplident, relrowsecurity,
                   ARRAY(SELECT unnest(reloptions) ORDER BY 1), pg_get_viewdef(oid))
  FROM relation
  UNION ALL
  SELECT concat_ws(' ', 'column', r.name, rank() OVER (PARTITION BY r.oid ORDER BY attnum), attname,
                   format_type(atttypid, atttypmod), attcollation::regcollation, attnotnull, attstorage, attstattarget,
                   attacl, pg_get_expr(adbin, adrelid), col_description(r.oid, attnum))
  FROM relation r JOIN pg_attribute ON attrelid = r.oid AND attnum > 0 AND NOT attisdropped
  LEFT JOIN pg_attrdef ON (adrelid, adnum) = (attrelid, attnum)
  UNION ALL
  SELECT concat_ws(' ', 'constraint', r.name, conname, pg_get_constraintdef(k.oid), obj_description(k.oid, 'pg_constraint'))
  FROM relation r JOIN pg_constraint k ON conrelid = r.oid
  UNION ALL
  SELECT concat_ws(' ', pg_get_indexdef(indexrelid), indisvalid, obj_description(indexrelid, 'pg_class'))
  FROM relation r JOIN pg_index ON indrelid = r.oid
  UNION ALL
  SELECT concat_ws(' ', pg_get_triggerdef(t.oid), tgenabled, obj_description(t.oid, 'pg_trigger'))
  FROM relation r JOIN pg_trigger t ON tgrelid = r.oid AND NOT tgisinternal
  UNION ALL
  SELECT concat_ws(' ', 'event trigger', evtname, evtevent, evtfoid::regproc, evtenabled, evttags)
  FROM pg_event_trigger WHERE (tableoid, oid) IN (TABLE member)
  UNION ALL
  SELECT concat_ws(' ', 'sequence', r.name, seqtypid::regtype, seqincrement, seqmin, seqmax, seqcache, seqcycle)
  FROM relation r JOIN pg_sequence ON seqrelid = r.oid
  UNION ALL
  SELECT concat_ws(' ', 'enum', enumtypid::regtype, array_agg(enumlabel ORDER BY enumsortorder))
  FROM pg_enum WHERE ('pg_type'::regclass, enumtypid) IN (TABLE member) GROUP BY enumtypid
  UNION ALL
  SELECT pg_get_functiondef(oid) FROM pg_proc WHERE (tableoid, oid) IN (TABLE member) AND prokind <> 'a'
  UNION ALL
  SELECT concat_ws(' ', 'grant', o.identity, a.grantee::regrole, a.privilege_type, a.is_grantable)
  FROM purse.own_objects() o, aclexplode(o.acl) a WHERE a.grantee <> a.grantor
  UNION ALL
  SELECT concat_ws(' ', 'dumped', d.stored::regclass, d.condition)
  FROM pg_extension x, unnest(x.extconfig, x.extcondition) AS d (stored, condition) WHERE x.extname = 'pg_purse'
)
SELECT line FROM fact ORDER BY line COLLATE "C";
RESET search_path;
