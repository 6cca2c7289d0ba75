-- The views pick the rows that purse.advance needs. Over seeded calls and jumps of the clock, they show the same before
-- and after the verbs book what is due.
\ir ../lib/begin.sql

SET LOCAL jit = off;
CALL given('SELECT purse.start_sandbox(), setseed(0.12)');

CREATE FUNCTION test.up_to(most int) RETURNS int LANGUAGE sql RETURN 1 + floor(random() * most);

CREATE FUNCTION test.call_something(who text, key text) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
  soon constant timestamptz := purse.now() + test.up_to(30) * interval '1 hour' + '30 minutes';
  some_grant constant bigint := (SELECT id FROM purse.grants WHERE user_id = who ORDER BY id DESC OFFSET test.up_to(2) - 1 LIMIT 1);
  some_order constant bigint := (SELECT max(id) FROM purse.orders WHERE user_id = who);
  some_credit constant bigint := (SELECT max(id) FROM purse.journal WHERE user_id = who AND kind = 'credit');
BEGIN
  CASE test.up_to(15)
    WHEN 1, 2 THEN PERFORM grant_credit(who, test.up_to(90), key, priority => test.up_to(3), expires_at => soon);
    WHEN 3 THEN PERFORM grant_credit(who, test.up_to(90), key, starts_at => soon, expires_at => soon + '9 hours');
    WHEN 4, 5, 6 THEN PERFORM hold_order(who, test.up_to(40), key, 'h', soon - purse.now(), details => jsonb_build_object('n', test.up_to(2)));
    WHEN 7, 8 THEN PERFORM revoke_credit(who, coalesce(some_grant, 1), test.up_to(60), key, claw_back => true);
    WHEN 9 THEN PERFORM finish_order(who, coalesce(some_order, 1), test.up_to(50), key);
    WHEN 10 THEN PERFORM bill_usage(who, test.up_to(90), key, 'h');
    WHEN 11 THEN PERFORM set_allowance(who, 'plan', 10 * test.up_to(3) - 10, key, every => '1 day', anchor => soon, rollover => 15);
    WHEN 12 THEN PERFORM purse.set_limit(who, 'cap', 500, every => '2 days', anchor => soon, tag => 'n', value => '1'),
                         purse.allow_overdraft(who, 50);
    WHEN 13 THEN PERFORM revoke_credit(who, coalesce(some_credit, 1), test.up_to(60), key, claw_back => random() < 0.5);
    ELSE PERFORM credit_wallet(who, test.up_to(90), key);
  END CASE;
END $$;

CREATE FUNCTION test.everything() RETURNS SETOF text LANGUAGE sql AS $$
  SELECT (user_id, balance, held, available)::text FROM purse.wallets
  UNION ALL SELECT g::text FROM purse.grants g
  UNION ALL SELECT c::text FROM purse.credits c
  UNION ALL SELECT a::text FROM purse.allowances a
  UNION ALL SELECT l::text FROM purse.limits l
  UNION ALL SELECT (id, state)::text FROM purse.orders
  UNION ALL SELECT s::text FROM purse.settlement(current_date, current_date + 20) s
$$;

CREATE FUNCTION test.rounds(first int, last int, tables text) RETURNS SETOF text LANGUAGE plpgsql AS $$
DECLARE
  before text[];
BEGIN
  FOR round IN first..last LOOP
    PERFORM test.call_something((n % 20)::text, round || '-' || n) FROM generate_series(1, 240) n;
    PERFORM purse.advance_clock(test.up_to(30) * interval '1 hour');
    before := ARRAY(SELECT test.everything());
    PERFORM purse.book_expiries(user_id, asset) FROM purse.wallet;
    RETURN NEXT bag_eq('SELECT test.everything()', before, format('round %s, %s', round, tables));
  END LOOP;
END $$;

SELECT rounds(1, 6, 'as shipped');

ALTER TABLE purse.wallet ADD note text;
ALTER TABLE purse.order_state ADD note text;
ALTER TABLE purse.credit_record ADD note text;
ALTER TABLE purse.later_credit ADD note text;
SELECT rounds(7, 7, 'with a DBA''s columns');
ALTER TABLE purse.wallet DROP note;
ALTER TABLE purse.order_state DROP note;
SELECT rounds(8, 8, 'with two of them dropped');

SELECT is_empty('SELECT * FROM purse.due_entry', 'all was booked');
SELECT cmp_ok((SELECT count(*) FROM purse.entry WHERE kind = 'hold_expiry' AND purse_repaid_ids IS NOT NULL), '>', 10::bigint,
              'lapsed holds undid claw-backs along the way');

\ir ../lib/finish.sql
