-- In the SQL edition of 0.2.0. PostgreSQL adds no column with a default to a table whose row type is in use. All of
-- these are internal, and no view depends on them. From 0.3.0 on the views call purse.advance, which must stay.
DROP TYPE purse.account, purse.portion CASCADE;
DO $$
DECLARE
  users text;
BEGIN
  SELECT string_agg(DISTINCT p.oid::regprocedure::text, ', ') INTO users
  FROM purse.own_tables() t JOIN pg_type y ON y.typrelid = t.id
  JOIN pg_proc p ON p.pronamespace = y.typnamespace AND ARRAY[y.oid, y.typarray] && (p.proargtypes::oid[] || p.prorettype);
  EXECUTE format('DROP FUNCTION %s CASCADE', users);
END $$;
