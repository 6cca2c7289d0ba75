-- purse.balance_at gives the balance at any past time.
\ir ../lib/begin.sql
CALL given('SELECT purse.start_sandbox()');

SELECT clock_timestamp() AS at_start \gset
CALL given($$SELECT credit_wallet(42, 100, 'credit'), credit_wallet(42, 7, 'miles', 'miles')$$);
SELECT clock_timestamp() AS after_credit \gset
CALL given($$SELECT place_order(42, 30, 'order', 'h'), hold_order(42, 20, 'hold', 'h'), place_order(42, 999, 'declined', 'h')$$);
SELECT created_at AS at_order FROM purse.journal WHERE idem_key = 'order' \gset

SELECT is(purse.balance_at(42, :'at_start'), 0::bigint, 'before the first entry the balance is 0');
SELECT is(purse.balance_at(42, :'after_credit'), 100::bigint, 'entries are dated by the clock, not by their transaction');
SELECT is(purse.balance_at(42, :'at_order'::timestamptz - interval '1 microsecond'), 100::bigint,
          'an entry does not count before its moment');
SELECT is(purse.balance_at('42', :'at_order'), 70::bigint, 'and counts from it');
SELECT is(purse.balance_at(42, clock_timestamp()), 70::bigint, 'holds and declines do not change a balance');
SELECT is(purse.balance_at(42, clock_timestamp(), 'miles'), 7::bigint, 'each asset has its own');

SELECT purse.now() + interval '1 hour' AS moment \gset
CALL given(format($$SELECT credit_wallet(42, 50, 'brief', expires_at => %L)$$, :'moment'));
CALL given($$SELECT purse.advance_clock('1 hour')$$);
\set around_expiry 'ARRAY[purse.balance_at(42, ' :'moment' '::timestamptz - interval ''1 microsecond''), purse.balance_at(42, ' :'moment' ')]'
SELECT is(:around_expiry, '{120,70}', 'an expiry counts from its moment before it is booked');
CALL given($$SELECT credit_wallet(42, 1, 'books-it')$$);
SELECT is(:around_expiry, '{120,70}', 'and booking it does not change the past');

\ir ../lib/finish.sql
