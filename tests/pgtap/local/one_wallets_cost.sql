-- To reconcile or repair a wallet reads no other user's rows, and no entries of the user's other wallets.
\ir ../lib/begin.sql

CREATE PROCEDURE test.live(who text, what text, times integer) LANGUAGE plpgsql AS $$
DECLARE
  key text;
BEGIN
  PERFORM purse.open_wallet('shop', what), purse.open_wallet(who, what), purse.set_limit(who, 'cap', 100000, what);
  FOR n IN 1 .. times LOOP
    key := concat(who, what, n);
    PERFORM grant_credit(who, 9, key, what), transfer_funds(who, 'shop', 1, key || 't', what);
    PERFORM refund_order(who, (place_order(who, 2, key || 'o', 'h', what, order_ref => key)).id, key || 'r', 1);
    PERFORM hold_order(who, 1, key || 'h', 'h', asset => what), pay_order(who, ARRAY['shop'], ARRAY[1], key || 'p', 'h', what);
  END LOOP;
END $$;

CREATE FUNCTION test.rows_read_by(call text) RETURNS bigint LANGUAGE sql RETURN test.rise_in($$
  SELECT sum(pg_stat_get_xact_tuples_returned(oid)) FROM pg_class WHERE relnamespace = 'purse'::regnamespace$$, call);

CREATE FUNCTION test.cost() RETURNS bigint LANGUAGE sql RETURN test.rows_read_by($$
  SELECT purse.reconcile_wallet('ann');
  UPDATE purse.wallet SET balance = balance + 1 WHERE user_id = 'ann' AND asset = 'points';
  SELECT purse.repair_wallet('ann', 'a test')$$);

CALL live('ann', 'points', 2);
SELECT cost() AS alone \gset
CALL live('bob', 'points', 100);
CALL given($$SELECT credit_wallet('ann', 1, 'miles' || n, 'miles') FROM generate_series(1, 200) n$$);
SELECT cmp_ok(cost(), '<', :alone + 100::bigint, 'other wallets cost nothing');
ANALYZE purse.wallet, purse.entry, purse.order_state, purse.order_ref, purse.credit_record, purse.later_credit;
-- The planner now looks at the ends of some indexes.
SELECT cost() AS analyzed \gset
CALL live('cy', 'points', 100);
SELECT cmp_ok(cost(), '<', :analyzed + 100::bigint, 'nor with statistics');

\ir ../lib/finish.sql
