-- Every verb against every rule for its arguments: a class 22 error that names the argument.
\ir ../lib/begin.sql

CALL given($$SELECT credit_wallet('ann', 1000, 'fund'), purse.open_wallet('bob'::text);
             SELECT place_order('ann', 100, 'paid', 'h'), hold_order('ann', 100, 'held', 'h')$$);

-- A good call of each verb, as SQL for each required argument, and its optional arguments.
CREATE TEMP TABLE verb (name text, required jsonb, optional text[]);
INSERT INTO verb VALUES
  ('place_order', $${"user_id": "'ann'", "amount": "1", "idem_key": "'k'", "body_hash": "'h'"}$$,
   '{asset, details, order_ref, expected_version}'),
  ('credit_wallet', $${"user_id": "'ann'", "amount": "1", "idem_key": "'k'"}$$, '{asset, details, expires_at}'),
  ('refund_order', $${"user_id": "'ann'", "order_id": "id_of('paid')", "idem_key": "'k'"}$$, '{amount, details}'),
  ('hold_order', $${"user_id": "'ann'", "amount": "1", "idem_key": "'k'", "body_hash": "'h'"}$$,
   '{ttl, asset, details, order_ref}'),
  ('capture_order', $${"user_id": "'ann'", "order_id": "id_of('held')", "idem_key": "'k'"}$$, '{amount}'),
  ('void_order', $${"user_id": "'ann'", "order_id": "id_of('held')", "idem_key": "'k'"}$$, '{}'),
  ('transfer_funds', $${"user_id": "'ann'", "to_user_id": "'bob'", "amount": "1", "idem_key": "'k'"}$$,
   '{asset, details}'),
  ('grant_credit', $${"user_id": "'ann'", "amount": "1", "idem_key": "'k'"}$$,
   '{asset, details, category, priority, starts_at, expires_at}'),
  ('revoke_credit', $${"user_id": "'ann'", "credit_id": "id_of('fund')", "amount": "1", "idem_key": "'k'"}$$,
   '{claw_back, details}'),
  ('finish_order', $${"user_id": "'ann'", "order_id": "id_of('held')", "amount": "1", "idem_key": "'k'"}$$, '{details}'),
  ('pay_order',
   $${"user_id": "'ann'", "to_user_ids": "ARRAY['bob']", "amounts": "'{1}'", "idem_key": "'k'", "body_hash": "'h'"}$$,
   '{asset, details, order_ref}'),
  ('refund_payment',
   $${"user_id": "'ann'", "order_id": "1", "to_user_ids": "ARRAY['bob']", "amounts": "'{1}'", "idem_key": "'k'"}$$,
   '{details}'),
  ('redate_credit', $${"user_id": "'ann'", "credit_id": "id_of('fund')", "expires_at": "'infinity'", "idem_key": "'k'"}$$,
   '{details}'),
  ('redate_category', $${"user_id": "'ann'", "category": "'promo'", "expires_at": "'infinity'", "idem_key": "'k'"}$$,
   '{asset, details}'),
  ('set_allowance', $${"user_id": "'ann'", "name": "'plan'", "amount": "1", "idem_key": "'k'"}$$,
   '{asset, every, anchor, time_zone, rollover, category, priority, details}'),
  ('renew_hold', $${"user_id": "'ann'", "order_id": "id_of('held')", "amount": "1", "idem_key": "'k'"}$$, '{ttl, details}'),
  ('bill_usage', $${"user_id": "'ann'", "amount": "1", "idem_key": "'k'", "body_hash": "'h'"}$$,
   '{asset, details, order_ref}'),
  ('purse.set_limit', $${"user_id": "'ann'", "name": "'cap'", "amount": "1"}$$, '{asset, every, anchor, time_zone}'),
  ('purse.remove_limit', $${"user_id": "'ann'", "name": "'cap'"}$$, '{asset}'),
  ('purse.allow_overdraft', $${"user_id": "'ann'", "amount": "1"}$$, '{asset}'),
  ('purse.adjust_wallet', $${"user_id": "'ann'", "delta": "1", "idem_key": "'k'", "reason": "'why'"}$$,
   '{asset, credit_id}'),
  ('get_wallet', $${"user_id": "'ann'"}$$, '{asset}'),
  ('lock_wallet', $${"user_id": "'ann'"}$$, '{asset}'),
  ('purse.open_wallet', $${"user_id": "'ann'"}$$, '{asset}'),
  ('purse.freeze_wallet', $${"user_id": "'ann'"}$$, '{asset}'),
  ('purse.unfreeze_wallet', $${"user_id": "'ann'"}$$, '{asset}'),
  ('purse.balance_at', $${"user_id": "'ann'", "at": "now()"}$$, '{asset}'),
  ('purse.redact', $${"user_id": "'ann'"}$$, '{}');

-- The verb's good call with one argument replaced.
CREATE TEMP VIEW call_with AS
SELECT verb.name, argument, verb.required ? argument AS is_required,
       format('%s(%s)', verb.name,
              (SELECT string_agg(key || ' => ' || value, ', ')
               FROM jsonb_each_text(verb.required || jsonb_build_object(argument, '%s')))) AS template
FROM verb, unnest(ARRAY(SELECT jsonb_object_keys(required)) || optional) AS argument;

SELECT refuses(format(template, 'NULL'), argument, format('%s refuses a NULL %s', name, argument))
FROM call_with WHERE is_required;
SELECT throws_ok('SELECT * FROM ' || format(template, 'NULL'), '22004', 'amount must not be null',
                 name || ' does not take a NULL amount for all')
FROM call_with WHERE argument = 'amount' AND NOT is_required;

CREATE TEMP TABLE bad (arguments text[], value text, fault text);
INSERT INTO bad
SELECT '{user_id, to_user_id, asset, idem_key, body_hash, order_ref, category, name, time_zone}', *
FROM (VALUES ($$''$$, 'is empty'),
             ($$repeat('x', 256)$$, 'has 256 bytes'),
             ($$repeat('é', 128)$$, 'has 128 characters in 256 bytes'),
             ($$repeat('x', 1000000)$$, 'has a megabyte')) AS name;
INSERT INTO bad VALUES
  ('{reason}', $$''$$, 'is empty'),
  ('{amount, delta}', '0', 'is zero'),
  ('{amount, expected_version, rollover}', '-1', 'is negative'),
  ('{amount}', $$'-9223372036854775808'$$, 'is the lowest bigint'),
  ('{details}', $$to_jsonb(repeat('x', 65537))$$, 'is over 64 KiB'),
  ('{priority}', '-1', 'is negative'),
  ('{priority}', '101', 'is over 100'),
  ('{starts_at}', $$'infinity'$$, 'never comes'),
  ('{ttl}', $$'0'$$, 'is zero'),
  ('{ttl}', $$'-1 second'$$, 'is negative'),
  ('{ttl}', $$'1 day -25 hours'$$, 'is negative in sum'),
  ('{ttl}', $$'90 days 1 microsecond'$$, 'is just over 90 days'),
  ('{ttl}', $$'4 months'$$, 'is over 90 days in months'),
  ('{ttl}', $$'2161 hours'$$, 'is over 90 days in hours'),
  ('{ttl}', $$'178000000 years'$$, 'overflows a timestamp'),
  ('{ttl}', $$'213503983 days'$$, 'wraps round to under a day in 64-bit microseconds'),
  ('{every}', $$'0'$$, 'is zero'),
  ('{every}', $$'-1 month'$$, 'is negative'),
  ('{every}', $$'-1 hour'$$, 'is negative in hours'),
  ('{every}', $$'1 month 1 day'$$, 'has months and days'),
  ('{every}', $$'1 month -1 day'$$, 'has months less days'),
  ('{every}', $$'1 day 1 hour'$$, 'has days and hours'),
  ('{every}', $$'90 seconds'$$, 'is no whole minute'),
  ('{every}', $$'1201 months'$$, 'is over 100 years in months'),
  ('{every}', $$'36526 days'$$, 'is over 100 years in days'),
  ('{every}', $$'900000 hours'$$, 'is over 100 years in hours'),
  ('{every}', $$'178000000 years'$$, 'overflows a timestamp'),
  ('{anchor}', $$'infinity'$$, 'never comes'),
  ('{anchor}', $$'-infinity'$$, 'is minus infinity'),
  ('{anchor}', $$'294276-12-31'$$, 'leaves no room for a period'),
  ('{time_zone}', $$'Mars/Olympus'$$, 'does not exist'),
  ('{time_zone}', $$'+09'$$, 'is an offset'),
  ('{time_zone}', $$'UTC+9'$$, 'is an offset with a name'),
  ('{expires_at}', $$clock_timestamp() - interval '1 second'$$, 'is past'),
  ('{expires_at}', $$now()$$, 'is the start of this transaction'),
  ('{expires_at}', $$'-infinity'$$, 'is minus infinity');

SELECT refuses(format(template, value), argument, format('%s refuses %s that %s', name, argument, fault))
FROM call_with JOIN bad ON argument = ANY (arguments)
WHERE NOT (argument = 'amount' AND fault = 'is zero' AND name IN ('place_order', 'finish_order', 'bill_usage', 'set_allowance',
                                                                  'purse.allow_overdraft', 'purse.set_limit'))
  AND NOT (argument = 'expires_at' AND name LIKE 'redate%');

SELECT refuses($$set_allowance('ann', 'plan', 1, 'k', every => '24 hours')$$, 'every', 'set_allowance refuses hours');
SELECT refuses(format($$purse.set_limit('ann', 'cap', 1, %s)$$, arguments), argument, 'set_limit refuses ' || arguments)
FROM (VALUES ($$tag => 'member'$$, 'value'), ($$value => 'bob'$$, 'tag'), ($$tag => '', value => 'bob'$$, 'tag'),
             ($$tag => 'member', value => repeat('x', 256)$$, 'value')) AS half (arguments, argument);

SELECT refuses(format($$grant_credit('ann', 1, 'k', starts_at => %L, expires_at => '2101-06-01')$$, start), 'starts_at',
               format('grant_credit refuses a start %s its expiry', relation))
FROM (VALUES ('2101-06-01', 'at'), ('2101-06-02', 'after')) AS late (start, relation);

SELECT is(wallet('ann'), 'balance=900 held=100 available=800 v3', 'refused calls move nothing');
SELECT ok(NOT is_spent('k'), 'refused calls spend no key');
SELECT is_empty('SELECT name FROM purse.allowances UNION ALL SELECT name FROM purse.limits', 'and set no allowance or limit');

SELECT is(said(place_order('ann', 1, 'n1', 'h', NULL, NULL, NULL, NULL)), 'ok 1 balance=899 available=799 v4',
          'NULL means the default in place_order');
SELECT is(said(credit_wallet('ann', 1, 'n2', NULL, NULL, NULL)), 'ok 1 balance=900 available=800 v5',
          'NULL means the default in credit_wallet');
SELECT is(said(hold_order('ann', 1, 'n3', 'h', NULL, NULL, NULL, NULL)), 'ok 1 balance=900 available=799 v6',
          'NULL means the default in hold_order');
SELECT is(said(capture_order('ann', id_of('held'), 'n4')), 'ok 100 balance=800 available=799 v7',
          'a capture that leaves out its amount takes all');
SELECT is(said(refund_order('ann', id_of('paid'), 'n5', details => NULL)), 'ok 100 balance=900 available=899 v8',
          'NULL means the default in refund_order');
SELECT is(said(transfer_funds('ann', 'bob', 1, 'n6', NULL, NULL)), 'ok 1 balance=899 available=898 v9',
          'NULL means the default in transfer_funds');
SELECT is(said(purse.adjust_wallet('ann', 1, 'n7', 'why', NULL, NULL)), 'ok 1 balance=900 available=899 v10',
          'NULL means the default in adjust_wallet');
SELECT is((SELECT balance FROM get_wallet('ann', NULL)), 900::bigint, 'NULL means the default in get_wallet');
SELECT is(said(grant_credit('ann', 1, 'n8', NULL, NULL, NULL, NULL, NULL, NULL)), 'ok 1 balance=901 available=900 v11',
          'NULL means the default in grant_credit');
SELECT is(said(pay_order('ann', ARRAY['bob'], '{1}', 'n9', 'h', NULL, NULL, NULL)), 'ok 1 balance=900 available=899 v12',
          'NULL means the default in pay_order');
SELECT is(said(revoke_credit('ann', id_of('n8'), 1, 'n10', NULL, NULL)), 'ok 0 balance=900 available=899 v13',
          'NULL means the default in revoke_credit');
SELECT is((SELECT available FROM purse.allow_overdraft('ann', 1, NULL)), 900::bigint,
          'NULL means the default in allow_overdraft');

-- The limits themselves are allowed.
SELECT is(status(grant_credit('ann', 1, 'limits', category => repeat('c', 255), priority => 100,
                              starts_at => '2101-06-01', expires_at => '2101-06-01 00:00:00.000001')), 'ok',
          'a grant with every term at its limit is made');
SELECT is(status(credit_wallet(repeat('u', 255), 5, repeat('c', 255), repeat('a', 255))), 'ok',
          'a user, key and asset of 255 bytes open a wallet');
SELECT is(status(place_order(repeat('u', 255), 1, repeat('é', 127) || 'k', repeat('h', 255), repeat('a', 255),
                             to_jsonb(repeat('x', 65000)), repeat('r', 255))), 'ok',
          'an order with every argument at its limit is placed');
SELECT is(status(set_allowance('bob', repeat('n', 255), 1, every, every => every::interval)), 'ok',
          format('an allowance may last %s', every))
FROM unnest('{100 years, 36525 days}'::text[]) every;
SELECT is(status(hold_order('ann', 1, 'longest', 'h', '90 days')), 'ok', 'a ttl of 90 days is allowed');
SELECT is(status(hold_order('ann', 1, 'shortest', 'h', '1 microsecond')), 'ok', 'a ttl of a microsecond is allowed');

-- Values read from a table arrive packed, compressed or out of line.
CREATE TEMP TABLE stored AS
SELECT 'ann'::varchar AS who, 'stored-key'::text AS key, to_jsonb(repeat('x', 1000000)) AS huge,
       (SELECT jsonb_agg(md5(n::text)) FROM generate_series(1, 1000) n) AS lines;
SELECT refuses($$stored, place_order(who, 1, key, 'h', details => huge)$$, 'details',
               'details are measured before compression');
SELECT is(status(place_order(who, 1, key, 'h', details => lines)), 'ok', 'toasted details are accepted') FROM stored;
UPDATE stored SET lines = (SELECT details FROM purse.orders WHERE idem_key = 'stored-key');
SELECT is(lines, (SELECT jsonb_agg(md5(n::text)) FROM generate_series(1, 1000) n), 'toasted details are kept whole')
FROM stored;

SELECT throws_ok($$SELECT place_order('ann', 10.5, 'k', 'h')$$, '42883', NULL, 'a numeric amount is never rounded');
SELECT throws_ok($$SELECT place_order('ann', '10.5', 'k', 'h')$$, '22P02', NULL, 'a quoted fraction is never rounded');

\ir ../lib/finish.sql
