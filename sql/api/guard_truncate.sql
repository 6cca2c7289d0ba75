-- Refuses TRUNCATE of real books, whoever asks and whatever session_replication_role is.

CREATE OR REPLACE FUNCTION purse.books_at_stake() RETURNS boolean
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  -- With Citus's propagation off a command reaches no shard, or comes from the coordinator, which has asked already.
  IF current_setting('citus.enable_ddl_propagation', true) = 'off' THEN
    IF purse.is_distributed() THEN
      RETURN false;
    END IF;
  END IF;
  IF purse.in_sandbox() THEN
    RETURN false;
  END IF;
  -- A prune can leave balances and no entry.
  RETURN EXISTS (SELECT 1 FROM purse.entry) OR EXISTS (SELECT 1 FROM purse.wallet w WHERE w.version > 0);
END $$;
COMMENT ON FUNCTION purse.books_at_stake IS 'Internal: whether the tables hold real books, which must not be emptied.';

-- The argument is the table's name. A shard has the trigger too, under another name, and its table answers for it.
CREATE OR REPLACE FUNCTION purse.guard_truncate() RETURNS trigger
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  IF TG_TABLE_NAME <> TG_ARGV[0] THEN
    RETURN NULL;
  END IF;
  IF purse.books_at_stake() THEN
    RAISE integrity_constraint_violation USING
      MESSAGE = format('cannot truncate purse.%I, which is part of the books of pg_purse', TG_TABLE_NAME),
      DETAIL = 'The journal is append-only, and the other tables must agree with it.',
      HINT = 'In a database for tests, use purse.start_sandbox and purse.reset_books. '
             'To delete the books for good, run DROP EXTENSION pg_purse, or in the SQL edition DROP SCHEMA purse CASCADE.';
  END IF;
  RETURN NULL;
END $$;
COMMENT ON FUNCTION purse.guard_truncate IS 'Internal: refuses TRUNCATE while there are entries, outside a sandbox.';

DO $$
DECLARE
  stored record;
BEGIN
  FOR stored IN SELECT t.name, t.id FROM purse.own_tables() t WHERE t.name <> 'lease' LOOP
    EXECUTE pg_catalog.format('CREATE OR REPLACE TRIGGER never_truncated BEFORE TRUNCATE ON %s '
                              'EXECUTE FUNCTION purse.guard_truncate(%L)', stored.id, stored.name);
    EXECUTE pg_catalog.format('ALTER TABLE %s ENABLE ALWAYS TRIGGER never_truncated', stored.id);
  END LOOP;
END $$;
