-- Opens a pgTAP file that commits, as purse.prune must, in a sandbox. End it with BEGIN and finish.sql.
\ir begin.sql
SET search_path = public, test;
SET client_min_messages = error;
SET citus.enable_ddl_propagation = off;

-- 'fund order': the keys that purse.requests still has of a user.
CREATE FUNCTION test.keys_of(who text) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
  RETURN (SELECT coalesce(string_agg(idem_key, ' ' ORDER BY idem_key), '') FROM purse.requests WHERE user_id = who);
END $$;

CREATE FUNCTION test.in_days(days integer) RETURNS timestamptz LANGUAGE sql RETURN purse.now() + days * interval '1 day';

-- All that a prune must leave as it is.
CREATE FUNCTION test.figures(cut timestamptz) RETURNS text[] LANGUAGE plpgsql AS $$
DECLARE
  lines text[] :=
    rows_of('SELECT user_id, asset, balance, held, available, version FROM purse.wallets ORDER BY 1, 2') ||
    rows_of('SELECT * FROM purse.credits ORDER BY id, expires_at') ||
    rows_of(format('SELECT * FROM purse.journal WHERE created_at >= %L ORDER BY id', cut)) ||
    rows_of(format('SELECT * FROM purse.settlement(%1$L::date + 1, %1$L::date + 60)', cut::date));
  who text;
BEGIN
  FOREACH who IN ARRAY ARRAY(SELECT user_id FROM purse.wallets ORDER BY 1) LOOP
    lines := lines || ARRAY(SELECT format('%s %s', who, purse.balance_at(who, cut + days * interval '1 day'))
                            FROM unnest('{0, 5, 15, 300}'::integer[]) AS days);
  END LOOP;
  RETURN lines;
END $$;
COMMIT;

RESET citus.enable_ddl_propagation;
CALL given('SELECT purse.start_sandbox()');
