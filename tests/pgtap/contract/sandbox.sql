-- A sandbox's clock moves when a test says so. A real database's never does.
\ir ../lib/begin.sql

CREATE FUNCTION test.hours_ahead() RETURNS numeric LANGUAGE sql
RETURN round(extract(epoch FROM purse.now() - clock_timestamp()) / 3600);

SELECT is(hours_ahead(), 0::numeric, 'a real database has the server''s clock');
SELECT throws_ok($$SELECT purse.advance_clock('1 day')$$, '55000', NULL, 'which cannot be moved');
SELECT throws_ok('SELECT purse.reset_books()', '55000', NULL, 'nor can its books be reset');
SELECT throws_ok($$SELECT purse.open_wallet('ann'); SELECT purse.start_sandbox()$$, '55000', NULL,
                 'a wallet keeps a sandbox from starting');
SELECT throws_ok($$SELECT place_order('nobody', 1, 'k', 'h'); SELECT purse.start_sandbox()$$, '55000', NULL,
                 'and so does a declined call''s key');

CALL given($$SELECT purse.start_sandbox(); SELECT purse.start_sandbox();
             SELECT purse.advance_clock('2 hours'); SELECT purse.advance_clock('0');
             SELECT purse.advance_clock('200 days')$$);
SELECT is(hours_ahead(), 4802::numeric, 'the steps of the clock add up');
SET LOCAL TimeZone = 'America/New_York';
SELECT is(hours_ahead(), 4802::numeric, 'to the same moment in every time zone');
RESET TimeZone;
SELECT refuses(format('purse.advance_clock(%L)', span), 'span', format('advance_clock(%L) is refused', span))
FROM unnest(ARRAY[NULL, '-1 microsecond', '1 day -25 hours', '8000 years']) AS span;
SELECT throws_ok($$SELECT purse.advance_clock('1 year'); SELECT 1 / 0$$, '22012', NULL, 'a step that is rolled back');
SELECT is(hours_ahead(), 4802::numeric, 'does not count');

CALL given($$SELECT purse.subscribe('mail');
             SELECT credit_wallet('ann', 100, 'fund', expires_at => '2101-01-01');
             SELECT credit_wallet('ann', 100, 'more', expires_at => '2102-01-01');
             SELECT hold_order('ann', 10, 'hold', 'h', order_ref => 'A');
             SELECT purse.reset_books()$$);
SELECT is(hours_ahead(), 0::numeric, 'reset_books sets the clock back');
SELECT is_empty('SELECT FROM ' || what, 'and empties ' || what)
FROM unnest('{purse.wallets, purse.orders, purse.journal, purse.credits, purse.requests}'::text[]) AS what;
SELECT is(rows_of('SELECT consumer, backlog FROM purse.consumers'), '{"(mail,0)"}', 'a subscription stays, without its events');
CALL given($$SELECT credit_wallet('ann', 7, 'fund')$$);
SELECT is(said(hold_order('ann', 5, 'hold', 'h', order_ref => 'A')), 'ok 5 balance=7 available=2 v2',
          'keys and refs are free again');
SELECT lives_ok($$SELECT purse.advance_clock('1 s')$$, 'and the database is still a sandbox');

CALL given($$SELECT purse.advance_clock('400 days');
             SELECT credit_wallet('bob', 10, 'day', expires_at => purse.now() + interval '1 day');
             SELECT credit_wallet('bob', 1, 'plain')$$);
SELECT is(rows_of($$SELECT round(extract(epoch FROM created_at - now()) / 86400) FROM purse.requests WHERE idem_key = 'day'$$),
          '{(400)}', 'the verbs date their entries by the sandbox''s clock');
SELECT refuses($$credit_wallet('bob', 1, 'past', expires_at => clock_timestamp() + interval '399 days')$$, 'expires_at',
               'and refuse a date that it has passed');
CALL given($$SELECT purse.advance_clock('25 hours')$$);
SELECT is(rows_of($$SELECT balance FROM get_wallet('bob')$$), '{(1)}', 'get_wallet sees an expiry by it');
SELECT is(said(place_order('bob', 2, 'late', 'h')), 'insufficient_funds 2 balance=1 available=1 v2', 'and so does an order');

\ir ../lib/finish.sql
