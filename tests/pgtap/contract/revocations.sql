-- revoke_credit takes what one credit has left, and nothing else. Claw-backs are in claw_backs.sql.
\ir ../lib/begin.sql

CALL given($$SELECT purse.start_sandbox();
             SELECT credit_wallet('ann', 50, 'plain'), grant_credit('ann', 40, 'paid', category => 'paid');
             SELECT grant_credit('ann', 100, 'promo', category => 'promo', priority => 0);
             SELECT place_order('ann', 30, 'order', 'h'); SELECT hold_order('ann', 10, 'hold', 'h')$$);

SELECT is(said(revoke_credit('ann', id_of('promo'), 25, 'part', details => '"abuse"')),
          'ok 25 balance=135 available=125 v6', 'a revocation takes its amount');
SELECT same_rows($$SELECT id, kind, delta, details #>> '{}' FROM purse.journal WHERE idem_key = 'part'$$,
                 $$VALUES (id_of('part'), 'revocation', -25, 'abuse')$$, 'in an entry of its own');
SELECT is(said(revoke_credit('ann', id_of('promo'), 100, 'rest')), 'ok 35 balance=100 available=90 v7',
          'or what is free, if that is less');
SELECT is(parts('rest') || '; ' || granted('ann'), 'promo -35; paid 40', 'it leaves other grants and plain points alone');
SELECT is(said(revoke_credit('ann', id_of('promo'), 100, 'nothing')), 'ok 0 balance=100 available=90 v8',
          'with nothing left it is ok, for 0');
CALL given($$SELECT void_order('ann', id_of('hold'), 'void'); SELECT refund_order('ann', id_of('order'), 'refund')$$);
SELECT is(granted('ann'), 'paid 40, promo 30', 'points that were spent come back to the grant, and those that were held are taken');
SELECT is(said(revoke_credit('ann', id_of('paid'), 9223372036854775807, 'not-first')),
          'ok 40 balance=80 available=80 v12', 'a grant that is not next in line can be revoked');
SELECT is(parts('not-first') || '; ' || granted('ann'), 'paid -40; promo 30', 'without touching the one that is');

CALL given($$SELECT credit_wallet('bob', 100, 'top-up'); SELECT hold_order('bob', 70, 'bob-hold', 'h');
             SELECT grant_credit('bob', 500, 'bob-promo', category => 'promo')$$);
SELECT is(said(revoke_credit('bob', id_of('top-up'), 100, 'free-plain')), 'ok 30 balance=570 available=500 v4',
          'what a plain credit has left is the wallet''s free plain points');
CALL given($$SELECT credit_wallet('bob', 1000, 'another')$$);
SELECT is((revoke_credit('bob', id_of('top-up'), 1000, 'capped')).amount, 70::bigint,
          'its revocations never add up to more than its amount');
SELECT is((revoke_credit('bob', id_of('top-up'), 1000, 'spent-cap')).amount, 0::bigint, 'however many there are');
SELECT same_rows($$SELECT count(*) FROM purse.grants WHERE user_id = 'bob'$$, 'VALUES (1)',
                 'a revoked plain credit is still no grant');

CALL given($$SELECT purse.open_wallet('cy'), credit_wallet('cy', 9, 'miles', 'miles', expires_at => '2101-06-01');
             SELECT purse.allow_overdraft('cy', 100, 'miles')$$);
SELECT is(said(revoke_credit('cy', id_of('miles'), 50, 'cy-miles')), 'ok 9 balance=0 available=100 v2',
          'a dated credit_wallet can be revoked, in its own asset');
SELECT is((SELECT sum(adjusted) FROM purse.settlement(current_date - 1, current_date + 1) WHERE asset = 'miles'),
          -9::numeric, 'settlement counts that as adjusted');

CALL given($$SELECT grant_credit('di', 100, 'pending', category => 'reward', starts_at => purse.now() + '1 day');
             SELECT grant_credit('di', 50, 'cancelled', starts_at => purse.now() + '1 hour')$$);
SELECT is(said(revoke_credit('di', id_of('pending'), 30, 'before-start')), 'ok 30 balance=0 available=0 v3',
          'pending points can be revoked');
CALL given($$SELECT revoke_credit('di', id_of('cancelled'), 50, 'cancel'); SELECT purse.advance_clock('2 days')$$);
SELECT is(said(revoke_credit('di', id_of('pending'), 5, 'after-start')), 'ok 5 balance=65 available=65 v6',
          'only the rest starts, and the same id revokes from it');
SELECT is(history('di'), 'pending 0, pending 0, revocation 0, revocation 0, credit 70, revocation -5',
          'revoking pending points moves nothing, and a grant with none left books no start');

CALL given($$SELECT credit_wallet('eve', 10, 'eve'), grant_credit('eve', 20, 'brief', expires_at => purse.now() + '1 hour');
             SELECT purse.advance_clock('2 hours')$$);
SELECT is(said(revoke_credit('eve', id_of('brief'), 20, 'too-late')), 'ok 0 balance=10 available=10 v4',
          'points that have expired are not taken again');

CALL given($$SELECT transfer_funds('eve', 'di', 5, 'gift'); SELECT purse.adjust_wallet('di', 5, 'goodwill', 'why');
             SELECT place_order('di', 5, 'di-order', 'h'); SELECT refund_order('di', id_of('di-order'), 'di-refund')$$);
CREATE TEMP TABLE no_credit AS
SELECT kind::text AS what, id FROM purse.journal WHERE user_id = 'di' AND kind::text <> 'pending';
INSERT INTO no_credit VALUES ('credit of another user', id_of('top-up')), ('made-up id', 987654321), ('id of 0', 0),
                             ('negative id', -1);
SELECT is(said(revoke_credit('di', id, 1, 'not ' || id, claw_back => true)), 'unknown_credit 1',
          format('no revocation for a %s', CASE what WHEN 'credit' THEN 'booked start' WHEN 'transfer_in' THEN 'transfer of plain points' ELSE what END))
FROM no_credit;
SELECT is(said(revoke_credit('di', 987654321, 1, 'not 987654321', true)), 'unknown_credit 1 replayed',
          'unknown_credit spends the key');

\ir ../lib/finish.sql
