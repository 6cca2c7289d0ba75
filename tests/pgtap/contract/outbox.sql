-- The outbox within one transaction. Its races are in tests/isolation/specs/outbox_*.spec.
\ir ../lib/begin.sql

CREATE FUNCTION pg_temp.offered(consumer text, max_events integer DEFAULT NULL) RETURNS text LANGUAGE sql AS $$
  SELECT coalesce(string_agg(user_id || ' ' || kind || ' ' || delta, ', ' ORDER BY ordinality), '')
  FROM purse.poll_events(consumer, max_events) WITH ORDINALITY
$$;

CALL given($$SELECT credit_wallet('a', 100, 'before'); SELECT purse.subscribe('mail'); SELECT purse.subscribe('audit')$$);
SELECT is(pg_temp.offered('mail'), '', 'entries from before the subscription are not offered');
SELECT results_eq($$SELECT backlog, oldest_at FROM purse.consumers WHERE consumer = 'mail'$$,
  'VALUES (0::bigint, NULL::timestamptz)', 'an idle consumer is listed without a backlog');

CALL given($$
  SELECT place_order('a', 10, 'first', 'h', details => '{"item": "latte"}');
  SELECT place_order('a', 10, 'first', 'h');
  SELECT place_order('a', 999, 'declined', 'h');
  SELECT place_orders(ARRAY['a', 'a'], '{20,30}', '{z,y}', '{h,h}');
  SELECT purse.subscribe('mail')$$);
SELECT is(pg_temp.offered('mail'), 'a order -10, a order -20, a order -30',
  'movements are offered once and in order; replays and declines are not, and subscribing again loses nothing');
SELECT is(pg_temp.offered('mail', 2), 'a order -10, a order -20', 'they are offered again, up to max_events');
SELECT results_eq($$SELECT * FROM purse.poll_events('mail', 1)$$,
  $$SELECT * FROM purse.journal WHERE idem_key = 'first'$$, 'an event is its journal entry');
SELECT results_eq($$SELECT backlog, oldest_at <= clock_timestamp() FROM purse.consumers WHERE consumer = 'mail'$$,
  'VALUES (3::bigint, true)', 'the backlog is shown');

CALL given(format($$SELECT purse.ack_events('mail', '{%1$s,%1$s,-1}'); SELECT purse.ack_events('mail', '{}')$$, id_of('z')));
SELECT is(pg_temp.offered('mail'), 'a order -10, a order -30', 'an acknowledgement removes exactly its ids');
SELECT is(pg_temp.offered('audit'), 'a order -10, a order -20, a order -30', 'and only for its consumer');

CALL given($$SELECT purse.unsubscribe('audit'); SELECT purse.unsubscribe('audit'); SELECT purse.unsubscribe('mail')$$);
SELECT is_empty('SELECT FROM purse.consumers', 'unsubscribing removes the consumer, and is safe to repeat');
SELECT is_empty('SELECT FROM purse.event', 'and its backlog');

CALL given($$SELECT purse.subscribe('it''s; --'); SELECT purse.open_wallet('b'); SELECT transfer_funds('a', 'b', 5, 't')$$);
SELECT bag_eq($$SELECT kind FROM purse.poll_events('it''s; --')$$, ARRAY['transfer_out', 'transfer_in'],
  'both halves of a transfer are offered');
CALL given($$SELECT credit_wallet('c', 1, 'many' || n) FROM generate_series(1, 150) n$$);
SELECT is((SELECT count(*) FROM purse.poll_events($$it's; --$$)), 100::bigint, 'max_events is 100 by default');

SET LOCAL lock_timeout = '7s';
CALL given($$SELECT purse.subscribe('known')$$);
SELECT is(current_setting('lock_timeout'), '7s', 'subscribing leaves the caller''s lock_timeout alone');

SELECT refuses(call, argument, call || ' is refused by name') FROM (VALUES
  ($$purse.subscribe(NULL)$$, 'consumer'),
  ($$purse.subscribe('')$$, 'consumer'),
  ($$purse.subscribe(repeat('x', 256))$$, 'consumer'),
  ($$purse.unsubscribe(NULL)$$, 'consumer'),
  ($$purse.poll_events('misspelt')$$, 'consumer'),
  ($$purse.poll_events('known', 0)$$, 'max_events'),
  ($$purse.ack_events('misspelt', '{1}')$$, 'consumer'),
  ($$purse.ack_events('known', NULL)$$, 'ids'),
  ($$purse.ack_events('known', '{1,NULL}')$$, 'ids')) AS bad (call, argument);

\ir ../lib/finish.sql
