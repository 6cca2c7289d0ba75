-- Opens a pgTAP file whose dates are fixed: a sandbox in UTC, at noon on 10 January 2095. The next year is a leap year.
\ir begin.sql

SET LOCAL TimeZone = 'UTC';
SET LOCAL citus.enable_ddl_propagation = off;

-- The clock runs on, so the next call is a little after that moment.
CREATE PROCEDURE test.go_to(moment timestamptz) LANGUAGE plpgsql AS $$
BEGIN
  PERFORM purse.advance_clock(moment - purse.now());
END $$;

CREATE FUNCTION test.balance(who text) RETURNS bigint LANGUAGE plpgsql AS $$
BEGIN
  RETURN (SELECT balance FROM purse.wallets WHERE user_id = who AND asset = 'points');
END $$;

-- '70 until 2095-02-01, 30 for good': what a user's grants have left, soonest to expire first.
CREATE FUNCTION test.dated(who text) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
  RETURN (SELECT coalesce(string_agg(points || coalesce(' until ' || to_char(expires_at, 'YYYY-MM-DD'), ' for good'),
                                     ', ' ORDER BY expires_at), '')
          FROM (SELECT expires_at, sum(remaining) AS points
                FROM purse.grants WHERE user_id = who AND remaining > 0 GROUP BY 1) AS by_date);
END $$;

-- The user gets a grant of that category, under the key '<user>-<category>'.
CREATE PROCEDURE test.give(who text, points bigint, label text, until timestamptz DEFAULT NULL, rank int DEFAULT NULL,
                           since timestamptz DEFAULT NULL) LANGUAGE plpgsql AS $$
BEGIN
  PERFORM purse.require_ok(grant_credit(who, points, who || '-' || label, category => label, priority => rank,
                                        starts_at => since, expires_at => until));
END $$;

-- The user is billed that much, under the key '<user>-<name>'.
CREATE PROCEDURE test.bill(who text, points bigint, name text DEFAULT 'bill') LANGUAGE plpgsql AS $$
BEGIN
  PERFORM purse.open_wallet(who);
  PERFORM purse.require_ok(bill_usage(who, points, who || '-' || name, 'h'));
END $$;

SET LOCAL citus.enable_ddl_propagation = on;
CALL given('SELECT purse.start_sandbox()');
CALL go_to('2095-01-10 12:00');
