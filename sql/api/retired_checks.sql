-- The checks as earlier releases had them, without arguments. Dumps name them in GRANT, and would not restore without them.
DO $$
DECLARE
  name text;
BEGIN
  FOREACH name IN ARRAY '{check_credits, check_debt, check_grants, check_holds, check_journal, check_orders, check_payees,
                          check_payments, check_pending, check_revocations, check_transfers}'::text[] LOOP
    EXECUTE format('CREATE OR REPLACE FUNCTION purse.%1$I()
                    RETURNS TABLE (user_id text, asset text, problem text, expected numeric, actual numeric)
                    LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS %2$L',
                   name, format('SELECT * FROM purse.%I(NULL, NULL)', name));
    EXECUTE format('COMMENT ON FUNCTION purse.%I() IS %L', name, 'Internal: that check for all wallets. Dumps of earlier releases name it.');
  END LOOP;
END $$;
