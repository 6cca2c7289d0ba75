-- A verb that names two users reads each id by itself.
\ir ../lib/begin.sql

\set uuid 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11'
\set other_uuid 'b0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11'
CALL given(format($$SELECT credit_wallet(who, 1000, 'fund-' || who) FROM unnest('{007, 7, 0043, 43, %s, %s}'::text[]) who$$,
                  :'uuid', :'other_uuid'));

-- 'ok 007 > 43': how the call ends, whose balance fell and whose rose. Its KEY becomes the call's md5.
SET LOCAL citus.enable_ddl_propagation = off;
CREATE FUNCTION test.moved(call text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
  before constant jsonb := (SELECT jsonb_object_agg(user_id, balance) FROM purse.wallets);
  r purse.receipt;
BEGIN
  EXECUTE 'SELECT * FROM ' || replace(call, 'KEY', quote_literal(md5(call))) INTO r;
  RETURN r.status || (SELECT string_agg(' ' || user_id, ' >' ORDER BY balance - (before -> user_id)::bigint)
                      FROM purse.wallets WHERE balance <> (before -> user_id)::bigint);
END $$;
SET LOCAL citus.enable_ddl_propagation = on;

CREATE TEMP TABLE sender (written text, id text);
INSERT INTO sender VALUES ($$'007'$$, '007'), ($$'007'::text$$, '007'), ($$'007'::varchar$$, '007'), ('7::smallint', '7'),
  ('7', '7'), ('7::bigint', '7'), (format('%L::uuid', upper(:'uuid')), :'uuid');
CREATE TEMP TABLE recipient (written text, id text);
INSERT INTO recipient VALUES ($$'0043'$$, '0043'), ($$'0043'::text$$, '0043'), ($$'0043'::varchar$$, '0043'),
  ('43::smallint', '43'), ('43', '43'), ('43::bigint', '43'), (format('%L::uuid', upper(:'other_uuid')), :'other_uuid');

SELECT is(moved(format('transfer_funds(%s, %s, 1, KEY)', s.written, r.written)), format('ok %s > %s', s.id, r.id),
          format('a transfer from %s to %s', s.written, r.written))
FROM sender s, recipient r;
SELECT is(moved($$transfer_funds(idem_key => KEY, amount => 1::bigint, to_user_id => 43, user_id => '007', details => '1')$$),
          'ok 007 > 43', 'and one with named arguments');
SELECT is(status(transfer_funds(7, 43, 1, 'once')) || ', ' || status(transfer_funds('7', 43, 1, 'once')) || ', '
          || status(transfer_funds(7, '0043', 1, 'once')), 'ok, ok replayed, key_conflict', 'every form answers from the same keys');

CREATE TEMP TABLE payees (written text, id text);
INSERT INTO payees VALUES ('ARRAY[43]', '43'), ('ARRAY[43::bigint]', '43'), ($$ARRAY['0043']$$, '0043'), ($$'{0043}'$$, '0043'),
  ($$'[0:0]={0043}'::varchar[]$$, '0043'), (format('ARRAY[%L::uuid]', upper(:'other_uuid')), :'other_uuid');
CREATE TEMP TABLE payment AS
SELECT s.written AS payer, p.written, p.id, format($$pay_order(%s, %s, '{2}', KEY, 'h')$$, s.written, p.written) AS call
FROM sender s, payees p WHERE s.id = '007';
SELECT is(moved(call), 'ok 007 > ' || id, format('a payment by %s to %s', payer, written)) FROM payment;
SELECT is(moved(format($$refund_payment(%s, %s, %s, '{1}', KEY)$$, payer, id_of(md5(call)), written)),
          format('ok %s > 007', id), format('its refund to %s by %s', payer, written))
FROM payment;

SELECT refuses(call, argument, call || ' is refused by name') FROM (VALUES
  ($$transfer_funds('007', NULL::integer, 1, 'k')$$, 'to_user_id'),
  ($$transfer_funds(NULL, 43, 1, 'k')$$, 'user_id'),
  ($$transfer_funds('43', 43, 1, 'k')$$, 'to_user_id'),
  ($$transfer_funds('007', 43.0, 1, 'k')$$, 'user_id'),
  ($$pay_order('007', ARRAY[43.0], '{1}', 'k', 'h')$$, 'to_user_ids'),
  ($$pay_order('007', ARRAY[43, NULL], '{1,1}', 'k', 'h')$$, 'to_user_ids'),
  ($$refund_payment('007', 1, ARRAY['43'::char(5)], '{1}', 'k')$$, 'to_user_ids')) AS bad (call, argument);

\ir ../lib/finish.sql
