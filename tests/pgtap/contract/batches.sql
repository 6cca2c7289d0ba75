-- place_orders answers in order, each member as place_order would.
\ir ../lib/begin.sql

CALL given($$SELECT credit_wallet('ann', 100, 'ann'), credit_wallet('bob', 100, 'bob'),
                    credit_wallet('ann', 5, 'miles', 'miles'), credit_wallet('ice', 100, 'ice'),
                    credit_wallet(7, 100000, 'seven');
             SELECT place_order('ann', 10, 'old', 'h', order_ref => 'OLD'), purse.freeze_wallet('ice')$$);

SELECT is(answers($$place_orders('{bob,ann,bob,bob,nobody,ice,ann,ann}'::text[], '{60,20,60,40,1,1,10,2}',
                                 '{z,y,x,w,v,u,y2,t}', '{h,h,h,h,h,h,h,h}')$$),
          ARRAY['ok 60 balance=40 available=40 v2', 'ok 20 balance=70 available=70 v3',
                'insufficient_funds 60 balance=40 available=40 v2', 'ok 40 balance=0 available=0 v3',
                'unknown_wallet 1', 'wallet_frozen 1 balance=100 available=100 v1',
                'ok 10 balance=60 available=60 v4', 'ok 2 balance=58 available=58 v5'],
          'members are decided in the caller''s order, and a decline stops no other');
SELECT is(history('ann'), 'credit 100, order -10, order -20, order -10, order -2', 'the journal keeps that order');
SELECT is(said(place_order('bob', 60, 'x', 'h')), 'insufficient_funds 60 balance=40 available=40 v2 replayed',
          'a single call replays a batch member');

SELECT is(answers($$place_orders('{ann,ann,ann,ann,ann}'::text[], '{10,11,1,1,2}', '{old,old,twice,twice,twice}',
                                 '{h,h,h,h,h}', order_refs => '{OLD,OLD,NULL,NULL,NULL}')$$),
          ARRAY['ok 10 balance=90 available=90 v2 replayed', 'key_conflict 11', 'ok 1 balance=57 available=57 v6',
                'ok 1 balance=57 available=57 v6 replayed', 'key_conflict 2'],
          'keys replay and conflict, whether spent before the batch or within it');

CREATE TEMP TABLE by_ref AS
SELECT * FROM place_orders('{ann,ann,ann}'::text[], '{1,1,1}', '{r3,r2,r1}', '{h,h,h}', order_refs => '{NEW,NEW,OLD}')
WITH ORDINALITY;
SELECT same_rows('SELECT status::text, id FROM by_ref ORDER BY ordinality',
                 $$VALUES ('ok', id_of('r3')), ('duplicate_order', id_of('r3')), ('duplicate_order', id_of('old'))$$,
                 'a ref is paid once, whether claimed before the batch or within it');

SELECT is(answers($$place_orders('{ann,ann}'::text[], '{1,2}', '{d1,d2}', '{h1,h2}', '{NULL,miles}',
                                 ARRAY[NULL, '{"n": 2}']::jsonb[], '{R1,NULL}', NULL)$$),
          ARRAY['ok 1 balance=55 available=55 v8', 'ok 2 balance=3 available=3 v2'], 'a NULL element means its default');
SELECT same_rows($$SELECT asset, body_hash, details, order_ref FROM purse.orders
                   WHERE idem_key IN ('d1', 'd2') ORDER BY idem_key$$,
                 $$VALUES ('points', 'h1', NULL::jsonb, 'R1'), ('miles', 'h2', '{"n": 2}', NULL)$$,
                 'each member keeps its own optional values');

SELECT is(answers($$place_orders('{}'::text[], '{}', '{}', '{}')$$), '{}', 'an empty batch has no receipts');
SELECT is(answers($$place_orders('[5:6]={7,7}'::int[], '[0:1]={1,2}', '{b1,b2}', '{h,h}')$$),
          ARRAY['ok 1 balance=99999 available=99999 v2', 'ok 2 balance=99997 available=99997 v3'],
          'integer users and any lower bound are accepted');

SELECT is((SELECT count(DISTINCT id) FILTER (WHERE status = 'ok')
           FROM place_orders(array_fill(7, '{10000}'), array_fill(1::bigint, '{10000}'),
                             ARRAY(SELECT 'big-' || generate_series(1, 10000)), array_fill('h'::text, '{10000}'))),
          10000::bigint, 'a batch takes 10,000 orders');
SELECT refuses($$place_orders(array_fill(7, '{10001}'), array_fill(1::bigint, '{10001}'),
                              ARRAY(SELECT 'over-' || generate_series(1, 10001)), array_fill('h'::text, '{10001}'))$$,
               '(user_ids|10,?000)', 'and not one more');

SELECT refuses(format('place_orders(%s)', arguments), argument, 'a batch refuses ' || fault)
FROM (VALUES
  ($$NULL::int[], '{1}', '{k}', '{h}'$$, 'user_ids', 'NULL user_ids'),
  ($$ARRAY[7], NULL, '{k}', '{h}'$$, 'amounts', 'NULL amounts'),
  ($$ARRAY[7], '{1}', NULL, '{h}'$$, 'idem_keys', 'NULL idem_keys'),
  ($$ARRAY[7], '{1}', '{k}', NULL$$, 'body_hashes', 'NULL body_hashes'),
  ($$ARRAY[7, 7], '{1}', '{k,l}', '{h,h}'$$, 'amounts', 'too few amounts'),
  ($$ARRAY[7], '{1}', '{k,l}', '{h}'$$, 'idem_keys', 'too many keys'),
  ($$ARRAY[7], '{1}', '{k}', '{}'$$, 'body_hashes', 'no hashes'),
  ($$ARRAY[7], '{1}', '{k}', '{h}', assets => '{a,b}'$$, 'assets', 'too many assets'),
  ($$ARRAY[7], '{1}', '{k}', '{h}', details => '{}'$$, 'details', 'too few details'),
  ($$ARRAY[7], '{1}', '{k}', '{h}', order_refs => '{a,b}'$$, 'order_refs', 'too many refs'),
  ($$ARRAY[7, 7], '{{1},{1}}', '{k,l}', '{h,h}'$$, 'amounts', 'an array of two dimensions'),
  ($$ARRAY[7, NULL], '{1,1}', '{k,l}', '{h,h}'$$, 'user_id', 'a NULL user'),
  ($$ARRAY[7, 7], '{1,NULL}', '{k,l}', '{h,h}'$$, 'amount', 'a NULL amount'),
  ($$ARRAY[7, 7], '{1,-500}', '{k,l}', '{h,h}'$$, 'amount', 'a negative amount'),
  ($$ARRAY[7, 7], '{1,1}', '{k,NULL}', '{h,h}'$$, 'idem_key', 'a NULL key'),
  ($$ARRAY[7, 7], '{1,1}', '{k,""}', '{h,h}'$$, 'idem_key', 'an empty key'),
  ($$ARRAY[7, 7], '{1,1}', '{k,l}', '{h,NULL}'$$, 'body_hash', 'a NULL hash'),
  ($$ARRAY[7], '{1}', '{k}', '{h}', assets => '{""}'$$, 'asset', 'an empty asset'),
  ($$ARRAY[7], '{1}', '{k}', '{h}', order_refs => ARRAY[repeat('r', 256)]$$, 'order_ref', 'an oversized ref'),
  ($$ARRAY[7], '{1}', '{k}', '{h}', details => ARRAY[to_jsonb(repeat('x', 65537))]$$, 'details', 'oversized details')
) AS bad (arguments, argument, fault);

\ir ../lib/finish.sql
