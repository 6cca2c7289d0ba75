-- Free grants repay debt at the end of each ok verb. Time does the same in time_repays_debt.sql.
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
SELECT is(parts('ann-refund') || '; ' || granted('ann'), 'promo 30; promo 100',
          'what was bought on debt is refunded to the grant that repaid it');
CALL given($$SELECT purse.advance_clock('2 days')$$);
SELECT is(wallet('ann'), 'balance=0 held=0 available=0 v3', 'and expires with that');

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
SELECT is(parts('eve-capture'), 'promo -40', 'it draws when it is captured');

CALL pg_temp.owe('flo', 30);
CALL given($$SELECT pay_order('rich', ARRAY['flo'], '{5}', 'wages', 'h'); SELECT grant_credit('flo', 100, 'flo-promo', category => 'promo')$$);
SELECT is(granted('flo'), 'promo 75', 'a payee''s part lessens its debt too');

\ir ../lib/finish.sql
