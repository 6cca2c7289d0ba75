-- psql's \df+ and \d+ explain everything that pg_purse creates.
\ir ../lib/begin.sql

CREATE TEMP VIEW member AS
SELECT m.catalog AS classid, m.id AS objid FROM purse.members() m
-- Newer servers also list the array and row types that come with a type or a table.
WHERE NOT EXISTS (SELECT FROM pg_depend i WHERE (i.classid, i.objid, i.deptype) = (m.catalog::oid, m.id, 'i'));

SELECT cmp_ok((SELECT count(*) FROM member), '>', 50::bigint, 'pg_purse''s objects are found');
SELECT is_empty($$
  SELECT pg_describe_object(classid, objid, 0) FROM member
  WHERE obj_description(objid, classid::regclass::name) IS NULL$$,
  'every function, view, table, sequence, type and schema has a comment');
SELECT is_empty($$
  SELECT c.oid::regclass, a.attname FROM pg_class c JOIN pg_attribute a ON a.attrelid = c.oid
  WHERE c.relnamespace = 'purse'::regnamespace AND c.relkind IN ('r', 'v', 'c') AND a.attnum > 0 AND NOT a.attisdropped
    AND (c.relkind = 'r' OR obj_description(c.oid, 'pg_class') NOT LIKE 'Internal:%' IS NOT FALSE)
    AND obj_description(c.reltype, 'pg_type') NOT LIKE 'Internal:%' IS NOT FALSE
    AND col_description(c.oid, a.attnum) IS NULL$$, 'every column has a comment, but in internal views and types');

\ir ../lib/finish.sql
