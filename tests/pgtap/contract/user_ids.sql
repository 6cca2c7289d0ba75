-- Which values name a user, and that users' text stays text.
\ir ../lib/begin.sql

CALL given($$SELECT credit_wallet(42, 100, 'fund')$$);
SELECT is(said(place_order('42', 1, 'k1', 'h')), 'ok 1 balance=99 available=99 v2', '42 and ''42'' are one user');
SELECT is(status(place_order(42::smallint, 1, 'k2', 'h')), 'ok', 'a smallint names the same user');
SELECT is(status(place_order(42::bigint, 1, 'k3', 'h')), 'ok', 'a bigint names the same user');
SELECT is(status(place_order('42'::varchar(10), 1, 'k4', 'h')), 'ok', 'a varchar names the same user');
SELECT is(status(place_order(42, 1, 'k1', 'h')), 'ok replayed', 'a replay may spell the user in another type');
SELECT is(status(place_order(spelling, 1, 'as ' || spelling, 'h')), 'unknown_wallet',
          format('%L is not user 42', spelling))
FROM unnest(ARRAY['042', ' 42', '42 ', '+42']) AS spelling;

CALL given($$SELECT credit_wallet('-9223372036854775808'::bigint, 1, 'lowest'), credit_wallet(0, 2, 'zero')$$);
SELECT is(wallet('-9223372036854775808'), 'balance=1 held=0 available=1 v1', 'a negative id is stored in decimal');
SELECT is(wallet('0'), 'balance=2 held=0 available=2 v1', 'zero is a user');

CALL given($$SELECT credit_wallet('A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11'::uuid, 7, 'uuid')$$);
SELECT is(wallet('a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11'), 'balance=7 held=0 available=7 v1',
          'a uuid is stored as PostgreSQL prints it');
SELECT is_empty($$SELECT * FROM get_wallet('A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11')$$,
                'text that looks like a uuid keeps its case');

CALL given($$SELECT credit_wallet('Ann', 1, 'upper'), credit_wallet('ann', 2, 'lower')$$);
SELECT is(wallet('Ann') || ', ' || wallet('ann'), 'balance=1 held=0 available=1 v1, balance=2 held=0 available=2 v1',
          'case tells users apart');

SELECT refuses(format($$place_order(%s, 1, 'k', 'h')$$, value), 'user_id', value || ' is refused as a user')
FROM unnest(ARRAY['42.0', '42::float8', 'true', 'current_date', $$'42'::jsonb$$, $$'42'::bytea$$, 'ARRAY[42]',
                  $$'42'::char(5)$$]) AS value;
SELECT refuses($$get_wallet(42.0)$$, 'user_id', 'get_wallet refuses a numeric user too');
SELECT refuses($$place_orders(ARRAY[42.0], '{1}', '{k}', '{h}')$$, 'user_id', 'a batch refuses numeric users too');

CALL given($$SELECT credit_wallet('ab', 1, 'split-1', 'c'), credit_wallet('a', 2, 'split-2', 'bc')$$);
SELECT is(wallet('a', 'bc'), 'balance=2 held=0 available=2 v1', 'user and asset do not run together');

CREATE TEMP TABLE awkward AS
SELECT unnest(ARRAY[$$'); DROP TABLE purse.wallet; --$$, E'two\nlines\t\\', '%s %n $1', '"{a,b}"', 'NULL', '点数🙂', ' ']) AS text;
SELECT is(status(credit_wallet(text, 5, 'c' || text, text)) || ' '
          || status(place_order(text, 2, text, text, text, to_jsonb(text), text)), 'ok ok',
          format('%s works in every text argument', to_json(text)))
FROM awkward;
SELECT set_eq($$SELECT user_id, asset, idem_key, body_hash, order_ref, details #>> '{}'
                FROM purse.orders WHERE order_ref IS NOT NULL$$,
              'SELECT text AS a, text AS b, text AS c, text AS d, text AS e, text AS f FROM awkward',
              'awkward text comes back as it went in');

\ir ../lib/finish.sql
