-- Keeps a DROP from taking the books along; see extension/api/drop_guard.cpp.

CREATE OR REPLACE FUNCTION purse.guard_drop() RETURNS event_trigger
AS 'MODULE_PATHNAME', 'purse_guard_drop' LANGUAGE c;
COMMENT ON FUNCTION purse.guard_drop IS 'Internal: refuses a DROP that takes pg_purse along without naming it.';

DO $$
BEGIN
  IF NOT EXISTS (SELECT FROM pg_catalog.pg_event_trigger WHERE evtname = 'purse_guard_drop') THEN
    CREATE EVENT TRIGGER purse_guard_drop ON ddl_command_start
      WHEN TAG IN ('DROP EXTENSION', 'DROP OWNED', 'DROP SCHEMA', 'DROP TABLE') EXECUTE FUNCTION purse.guard_drop();
    ALTER EVENT TRIGGER purse_guard_drop ENABLE ALWAYS;
  END IF;
END $$;
COMMENT ON EVENT TRIGGER purse_guard_drop IS 'Refuses a DROP that would take the books of pg_purse along.';
