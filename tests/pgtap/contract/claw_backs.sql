-- A claw-back takes from plain points what its credit no longer has, and points that come back undo that.
\ir ../lib/begin.sql

CALL given('SELECT purse.start_sandbox()');

-- The user gets a grant of 100 for a day, under the key '<user>'.
CREATE PROCEDURE pg_temp.reward(who text) LANGUAGE sql AS $$
  SELECT grant_credit(who, 100, who, category => 'reward', priority => 0, expires_at => purse.now() + '1 day')
$$;

CALL pg_temp.reward('ann');
CALL given($$SELECT credit_wallet('ann', 20, 'ann-plain'); SELECT place_order('ann', 70, 'ann-order', 'h')$$);
SELECT is(said(revoke_credit('ann', id_of('ann'), 999, 'ann-claw', claw_back => true)),
          'ok 100 balance=-50 available=-50 v4', 'a claw-back takes the credit''s whole amount, into debt if need be');
SELECT is(parts('ann-claw'), 'plain -70, reward -30', 'what the credit has left, and the rest from plain points');
SELECT is(said(refund_order('ann', id_of('ann-order'), 'ann-refund')), 'ok 70 balance=20 available=20 v5',
          'a refund of what it paid for undoes that');
SELECT is(granted('ann'), '', 'the points return as plain points');
SELECT is((revoke_credit('ann', id_of('ann'), 100, 'ann-again', true)).amount, 0::bigint,
          'and cannot be clawed back twice');

CALL given($$SELECT credit_wallet('bob', 100, 'top-up'); SELECT place_order('bob', 80, 'bob-order', 'h');
             SELECT grant_credit('bob', 30, 'bob-promo', category => 'promo')$$);
SELECT is(said(revoke_credit('bob', id_of('top-up'), 60, 'chargeback', true)), 'ok 60 balance=-10 available=-10 v4',
          'a plain credit can be charged back in part');
SELECT is(parts('chargeback'), 'plain -60, repayment plain 30, repayment promo -30', 'other grants then repay the debt');
SELECT is((revoke_credit('bob', id_of('top-up'), 60, 'chargeback-2', true)).amount, 40::bigint,
          'a second chargeback stops at the credit''s amount');

CALL pg_temp.reward('cy');
CALL given($$SELECT credit_wallet('cy', 500, 'cy-plain'); SELECT place_order('cy', 100, 'cy-order', 'h');
             SELECT revoke_credit('cy', id_of('cy'), 40, 'cy-claw', true);
             SELECT refund_order('cy', id_of('cy-order'), 'cy-refund-1', 30)$$);
SELECT is(granted('cy'), '', 'points that come back undo a claw-back first, debt or no debt');
CALL given($$SELECT refund_order('cy', id_of('cy-order'), 'cy-refund-2', 30)$$);
SELECT is(granted('cy') || '; ' || wallet('cy'), 'reward 20; balance=520 held=0 available=520 v6',
          'and only those beyond it return to the grant');

CALL pg_temp.reward('voids');
CALL pg_temp.reward('captures');
CALL pg_temp.reward('lapses');
CALL given($$SELECT hold_order(who, 60, who || '-hold', 'h', '2 days') FROM unnest('{voids,captures,lapses}'::text[]) who;
             SELECT revoke_credit(who, id_of(who), 100, who || '-claw', true)
             FROM unnest('{voids,captures,lapses}'::text[]) who$$);
SELECT is(wallet('voids'), 'balance=0 held=60 available=-60 v3', 'a claw-back leaves a hold standing');
SELECT is(said(capture_order('captures', id_of('captures-hold'), 'capture')), 'ok 60 balance=-60 available=-60 v4',
          'the hold can still be captured');
SELECT is(said(void_order('voids', id_of('voids-hold'), 'void')), 'ok 60 balance=0 available=0 v4', 'or voided');
SELECT is(granted('voids'), '', 'which gives the grant nothing');

CALL pg_temp.reward('di');
CALL pg_temp.reward('eve');
CALL pg_temp.reward('flo');
CALL given($$SELECT place_order('di', 100, 'di-order', 'h'); SELECT revoke_credit('di', id_of('di'), 40, 'di-claw', true);
             SELECT place_order('eve', 30, 'eve-order', 'h'), place_order('flo', 30, 'flo-order', 'h');
             SELECT purse.advance_clock('3 days')$$);
SELECT is(wallet('lapses'), 'balance=0 held=0 available=0 v3',
          'a hold that lapses after the grant''s date undoes a claw-back too, before it is booked');
CALL given($$SELECT place_order('lapses', 0, 'books-it', 'h')$$);
SELECT is(history('lapses'), 'credit 100, hold 0, revocation -100, hold_expiry 0, order 0', 'and nothing of it expires');

SELECT is(said(refund_order('di', id_of('di-order'), 'di-refund')), 'ok 100 balance=0 available=0 v5',
          'a refund after the date undoes a claw-back');
SELECT is(history('di'), 'credit 100, order -100, revocation -40, refund 100, expiry -60', 'and only the rest expires');

SELECT is(said(revoke_credit('eve', id_of('eve'), 100, 'eve-claw', true)), 'ok 30 balance=-30 available=-30 v4',
          'what has expired is not clawed back, though its expiry was not booked');
CALL given($$SELECT refund_order('flo', id_of('flo-order'), 'flo-refund', 10)$$);
SELECT is((revoke_credit('flo', id_of('flo'), 100, 'flo-claw', true)).amount, 20::bigint,
          'nor is what expired on arrival');

CALL given($$SELECT grant_credit('gus', 100, 'gus', starts_at => purse.now() + '1 day')$$);
SELECT is(said(revoke_credit('gus', id_of('gus'), 999, 'gus-claw', true)), 'ok 100 balance=0 available=0 v2',
          'clawing back pending points makes no debt');

CALL pg_temp.reward('hal');
CALL given($$SELECT transfer_funds('hal', 'gus', 100, 'hal-gift'); SELECT revoke_credit('hal', id_of('hal'), 100, 'hal-claw', true)$$);
SELECT is(wallet('hal') || '; ' || granted('gus'), 'balance=-100 held=0 available=-100 v3; reward 100',
          'points that were given away are owed by the giver, and the recipient keeps them');

\ir ../lib/finish.sql
