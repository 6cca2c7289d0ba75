-- For tests that damage the books to see what purse.reconcile says. Without Citus its settings are inert.
SET LOCAL citus.enable_unsafe_triggers = on;
ALTER TABLE purse.entry DISABLE TRIGGER USER;
SET LOCAL citus.enable_ddl_propagation = off;

-- What reconcile says after the damage, which is then undone.
CREATE FUNCTION test.problems_after(damage text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
  problems text;
BEGIN
  EXECUTE damage;
  SELECT string_agg(format('%s %s %s/%s', user_id, split_part(problem, ':', 1), expected, actual), ', '
                    ORDER BY user_id, problem COLLATE "C", expected DESC)
  INTO problems FROM purse.reconcile();
  RAISE SQLSTATE 'TEST0';
EXCEPTION WHEN SQLSTATE 'TEST0' THEN
  RETURN problems;
END $$;
