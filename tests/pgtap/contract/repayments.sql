-- Free grants repay debt at the end of each ok verb, and at no other time.
\ir ../lib/begin.sql

CALL given($$SELECT purse.start_sandbox(); SELECT grant_credit('rich', 1000, 'rich', category => 'gift')$$);

-- The user spends that much more than the wallet has, under the key '<user>-order'.
CREATE PROCEDURE pg_temp.owe(who text, points bigint) LANGUAGE sql AS $$
  SELECT purse.open_wallet(who);
  SELECT purse.allow_overdraft(who, points);
  SELECT purse.require_ok(place_order(who, points, who || '-order', 'h'));
  SELECT purse.allow_overdraft(who, 0);
$$;

CALL pg_temp.owe('ann', 30);
SELECT is(said(grant_credit('ann', 100, 'ann-promo', category => 'promo', expires_at => purse.now() + '1 day')),
          'ok 100 balance=70 available=70 v2', 'a repayment has no entry of its own');
SELECT is(parts('ann-promo') || '; ' || granted('ann'), 'promo 100, repayment plain 30, repayment promo -30; promo 70',
          'a new grant repays the debt');
CALL given($$SELECT refund_order('ann', id_of('ann-order'), 'ann-refund')$$);
SELECT is(parts('ann-refund') || '; ' || granted('ann'), 'plain 30; promo 70',
          'a repayment is final: what was bought on debt is refunded as plain points');
CALL given($$SELECT purse.advance_clock('2 days')$$);
SELECT is(wallet('ann'), 'balance=30 held=0 available=30 v3', 'and those do not expire with the grant');

CALL pg_temp.owe('bob', 30);
CALL given($$SELECT credit_wallet('bob', 10, 'bob-plain')$$);
SELECT is(parts('bob-plain'), 'plain 10', 'plain points lessen the debt with no repayment');
CALL given($$SELECT transfer_funds('rich', 'bob', 50, 'gift')$$);
SELECT is(granted('bob'), 'gift 30', 'a transfer''s grants repay its recipient''s debt');

CALL given($$SELECT grant_credit('cy', 20, 'cy-second', category => 'second', priority => 2);
             SELECT grant_credit('cy', 20, 'cy-first', category => 'first', priority => 1);
             SELECT hold_order('cy', 40, 'cy-hold', 'h')$$);
CALL pg_temp.owe('cy', 30);
SELECT is(parts('cy-order'), 'plain -30', 'held grants repay nothing');
CALL given($$SELECT void_order('cy', id_of('cy-hold'), 'cy-void')$$);
SELECT is(parts('cy-void'), 'repayment first -20, repayment plain 30, repayment second -10',
          'once released they do, in spending order');

CALL given($$SELECT grant_credit('di', 20, 'di-lasting', category => 'lasting');
             SELECT grant_credit('di', 20, 'di-brief', category => 'brief', expires_at => purse.now() + '1 day');
             SELECT place_order('di', 40, 'di-spent', 'h')$$);
CALL pg_temp.owe('di', 30);
CALL given($$SELECT purse.advance_clock('2 days')$$);
SELECT is(said(refund_order('di', id_of('di-spent'), 'di-refund')), 'ok 40 balance=-10 available=-10 v6',
          'refunded points that expire on arrival repay nothing');
SELECT is(parts('di-refund'), 'brief 20, lasting 20, repayment lasting -20, repayment plain 20', 'the others do');

CALL given($$SELECT purse.open_wallet('eve'); SELECT purse.allow_overdraft('eve', 100);
             SELECT hold_order('eve', 60, 'eve-hold', 'h'); SELECT grant_credit('eve', 50, 'eve-promo', category => 'promo')$$);
SELECT is(granted('eve'), 'promo 50', 'a hold on the overdraft is no debt');
CALL given($$SELECT capture_order('eve', id_of('eve-hold'), 'eve-capture', 40)$$);
SELECT is(parts('eve-capture'), 'plain -40, repayment plain 40, repayment promo -40', 'until it is captured');

CALL pg_temp.owe('flo', 30);
CALL pg_temp.owe('gus', 30);
CALL pg_temp.owe('hal', 30);
CALL given($$SELECT grant_credit(who, 100, who || '-later', category => 'later', starts_at => purse.now() + '1 day',
                                 expires_at => purse.now() + '3 days') FROM unnest('{flo,gus,hal}'::text[]) who$$);
SELECT is(granted('flo'), 'later 100', 'pending points repay nothing');
CALL given($$SELECT purse.advance_clock('2 days')$$);
SELECT is(granted('flo') || '; ' || wallet('flo'), 'later 100; balance=70 held=0 available=70 v2', 'nor does their start');
CALL given($$SELECT place_order('flo', 71, 'flo-declined', 'h'), place_order('flo', 30, 'flo-order', 'h');
             SELECT purse.allow_overdraft('flo', 0), purse.freeze_wallet('flo'), lock_wallet('flo')$$);
SELECT is(granted('flo'), 'later 100', 'nor a decline, a replay, or a call that gives no receipt');
CALL given($$SELECT place_order('gus', 10, 'gus-next', 'h'); SELECT pay_order('rich', ARRAY['hal'], '{5}', 'wages', 'h')$$);
SELECT is(parts('gus-next'), 'later -10, repayment later -30, repayment plain 30', 'the next ok verb does, at its end');
SELECT is(granted('hal'), 'later 75', 'in a payee''s wallet too');
CALL given($$SELECT purse.advance_clock('2 days')$$);
SELECT is(ARRAY[wallet('flo'), wallet('gus')], ARRAY['balance=-30 held=0 available=-30 v2', 'balance=0 held=0 available=0 v4'],
          'so a grant that starts and expires unused leaves the debt as it was');

\ir ../lib/finish.sql
