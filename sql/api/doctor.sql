-- What a DBA should know. The checks here hold in any edition; each edition adds its own as purse.check_installation.

CREATE OR REPLACE FUNCTION purse.check_tables() RETURNS TABLE (severity text, problem text, advice text)
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  RETURN QUERY
  SELECT 'critical', format('%s has lost all its rows, so the verbs refuse to run', lost),
         'Restore the database again, and stop at the first error.'
  FROM purse.lost_table() lost WHERE lost IS NOT NULL;

  RETURN QUERY
  SELECT 'critical', format('role %s can write to %s', w.role, w.tables),
         'Run purse.revoke_access for it or its group, then purse.grant_access if it needs a level.'
  FROM purse.table_writers() w;

  RETURN QUERY
  SELECT 'critical', format('%s is unlogged, so a crash would empty it', t.id), format('Run ALTER TABLE %s SET LOGGED.', t.id)
  FROM purse.own_tables() t JOIN pg_class c ON c.oid = t.id WHERE c.relpersistence <> 'p';

  RETURN QUERY
  SELECT 'warning', format('the %s is missing or disabled', part), 'Put it back as a new installation has it.'
  FROM (SELECT unnest(purse.shipped_parts()) EXCEPT SELECT purse.table_parts()) missing (part)
  WHERE part NOT LIKE 'setting %';
END $$;
COMMENT ON FUNCTION purse.check_tables IS 'Internal: purse.doctor''s rows on what has been done to the tables.';

CREATE OR REPLACE FUNCTION purse.check_backlog() RETURNS TABLE (severity text, problem text, advice text)
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  backlog bigint;
  oldest timestamptz;
  waited interval;
BEGIN
  SELECT count(*), min(d.created_at) INTO backlog, oldest FROM purse.due_entry d;
  waited := date_trunc('second', purse.now() - oldest);
  IF backlog >= 1000 OR waited > interval '1 hour' THEN
    RETURN QUERY
    SELECT CASE WHEN backlog >= 1000 THEN 'warning' ELSE 'notice' END,
           format('a backlog of expiries is not yet in the journal: %s, the oldest due for %s', backlog, waited),
           'CALL purse.maintain(), and schedule it.';
  END IF;
END $$;
COMMENT ON FUNCTION purse.check_backlog IS 'Internal: purse.doctor''s row on the expiries and starts that wait to be booked.';

CREATE OR REPLACE FUNCTION purse.doctor() RETURNS TABLE (severity text, problem text, advice text)
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  RETURN QUERY
  SELECT r.* FROM (
    SELECT * FROM purse.check_installation()
    UNION ALL SELECT * FROM purse.check_tables()
    UNION ALL SELECT * FROM purse.check_backlog()) r
  ORDER BY array_position('{critical, warning, notice}', r.severity), r.problem;
END $$;
COMMENT ON FUNCTION purse.doctor IS
  'What a DBA should know, worst first: severity is critical, warning or notice. No rows is good.';
