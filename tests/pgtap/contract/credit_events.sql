-- Subscribers are offered the entries of grants, debt and payments.
\ir ../lib/begin.sql

CREATE FUNCTION pg_temp.offered(who text) RETURNS text LANGUAGE sql AS $$
  SELECT string_agg(kind || ' ' || delta, ', ' ORDER BY ordinality)
  FROM purse.poll_events('mail') WITH ORDINALITY WHERE user_id = who
$$;

CALL given($$SELECT purse.start_sandbox(); SELECT purse.subscribe('mail'); SELECT purse.open_wallet('bob');
             SELECT grant_credit('ann', 10, 'now');
             SELECT grant_credit('ann', 20, 'later', starts_at => purse.now() + '1 day');
             SELECT revoke_credit('ann', id_of('later'), 5, 'revoke'); SELECT revoke_credit('ann', 987654321, 5, 'unknown');
             SELECT purse.allow_overdraft('ann', 100); SELECT purse.advance_clock('2 days')$$);
SELECT is(pg_temp.offered('ann'), 'credit 10, pending 0, revocation 0',
          'a decline, an overdraft and a start that is not booked make no event');

CALL given($$SELECT place_order('ann', 0, 'free', 'h'); SELECT hold_order('ann', 1, 'hold', 'h');
             SELECT finish_order('ann', id_of('hold'), 30, 'finish'); SELECT pay_order('ann', ARRAY['bob'], '{8}', 'pay', 'h');
             SELECT refund_payment('ann', id_of('pay'), ARRAY['bob'], '{3}', 'refund'); SELECT grant_credit('ann', 50, 'repays')$$);
SELECT is(pg_temp.offered('ann'),
          'credit 10, pending 0, revocation 0, credit 15, order 0, hold 0, capture -30, payment -8, payment_refund 3, credit 50',
          'every entry is offered once, in order');
SELECT is(pg_temp.offered('bob'), 'payment 8, payment_refund -3', 'a payee''s too');
SELECT set_eq($$SELECT e::text FROM purse.poll_events('mail') e$$, 'SELECT j::text FROM purse.journal j',
              'each as the journal shows it');

\ir ../lib/finish.sql
