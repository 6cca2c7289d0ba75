-- Debt belongs to what made it, so whatever covered it goes back to where it came from.
\ir ../lib/begin_calendar.sql

-- Each way for an order to owe 100, and its refund.
CREATE TEMP TABLE debtor (who text, owes text, refund text DEFAULT $$refund_order(%1$L, id_of(%1$L), %1$L || '-refund')$$);
INSERT INTO debtor (who, owes) VALUES
  ('order', $$place_order('order', 100, 'order', 'h')$$),
  ('batch', $$place_orders(ARRAY['batch'], '{100}', '{batch}', '{h}')$$),
  ('bill', $$bill_usage('bill', 100, 'bill', 'h')$$),
  ('capture', $$capture_order('capture', (hold_order('capture', 100, 'capture', 'h')).id, 'captured')$$),
  ('finish', $$finish_order('finish', (hold_order('finish', 1, 'finish', 'h')).id, 100, 'finished')$$);
INSERT INTO debtor VALUES ('payment', $$pay_order('payment', ARRAY['shop'], '{100}', 'payment', 'h')$$,
                           $$refund_payment(%1$L, id_of(%1$L), ARRAY['shop'], '{100}', 'payment-refund')$$);
CALL given($$SELECT purse.open_wallet('shop'); SELECT purse.open_wallet(who) FROM debtor;
             SELECT purse.allow_overdraft(who, 100) FROM debtor; SELECT answers(owes) FROM debtor;
             SELECT grant_credit(who, 100, who || '-promo', category => 'promo', expires_at => '2095-02-01') FROM debtor;
             SELECT answers(format(refund, who)) FROM debtor$$);
SELECT is(parts(who || '-refund') || '; ' || dated(who), 'promo 100; 100 until 2095-02-01',
          format('a promotion that covered the debt of a %s gets its points back', who)) FROM debtor;

CALL give('ann', 100, 'promo');
CALL given($$SELECT hold_order('ann', 99, 'ann-99', 'h'); SELECT hold_order('ann', 1, 'ann-1', 'h');
             SELECT finish_order('ann', id_of('ann-1'), 100, 'ann-finish'); SELECT void_order('ann', id_of('ann-99'), 'ann-void');
             SELECT refund_order('ann', id_of('ann-1'), 'ann-refund')$$);
SELECT is(granted('ann') || '; ' || balance('ann'), 'promo 100; 100', 'so does one that another hold released');

CALL given($$SELECT credit_wallet('bob', 99, 'bob-plain'); SELECT hold_order('bob', 99, 'bob-hold', 'h')$$);
CALL bill('bob', 40);
CALL give('bob', 40, 'promo');
SELECT is(granted('bob'), '', 'debt is what a call could not draw from free points, whatever is on hold');

CALL give('cy', 10, 'own');
CALL bill('cy', 100);
CALL give('cy', 20, 'first');
CALL given($$SELECT credit_wallet('cy', 20, 'cy-plain')$$);
CALL give('cy', 20, 'last');
CALL given($$SELECT refund_order('cy', id_of('cy-bill'), 'cy-refund-' || n, amount)
             FROM unnest('{25,15,20,20,20}'::bigint[]) WITH ORDINALITY AS refund (amount, n)$$);
SELECT is(ARRAY(SELECT parts('cy-refund-' || n) FROM generate_series(1, 5) n),
          ARRAY['plain 25', 'last 10, plain 5', 'last 10, plain 10', 'first 10, plain 10', 'first 10, own 10'],
          'a refund cancels the uncovered debt, then returns what covered it, last first, and then what the order drew');

CALL bill('di', 30, 'old');
CALL bill('di', 30, 'new');
CALL give('di', 40, 'promo');
CALL given($$SELECT refund_order('di', id_of('di-new'), 'di-refund')$$);
SELECT is(parts('di-refund') || '; ' || granted('di'), 'plain 20, promo 10; promo 10', 'the oldest debt is covered first');

CALL given($$SELECT credit_wallet('eve', 30, 'eve-plain'); SELECT place_order('eve', 30, 'eve-paid', 'h')$$);
CALL bill('eve', 30);
CALL given($$SELECT refund_order('eve', id_of('eve-paid'), 'eve-refund-1')$$);
CALL give('eve', 30, 'promo');
CALL given($$SELECT refund_order('eve', id_of('eve-bill'), 'eve-refund-2')$$);
SELECT is(parts('eve-refund-2') || '; ' || granted('eve') || '; ' || balance('eve'), 'plain 30; promo 30; 60',
          'plain points that come back cover debt too');

CALL given($$SELECT purse.open_wallet('flo'); SELECT purse.allow_overdraft('flo', 100);
             SELECT transfer_funds('flo', 'shop', 30, 'flo-gift'); SELECT place_order('flo', 30, 'flo-order', 'h')$$);
CALL give('flo', 40, 'promo');
CALL given($$SELECT refund_order('flo', id_of('flo-order'), 'flo-refund')$$);
SELECT is(granted('flo') || '; ' || balance('flo'), 'promo 10; 10', 'a transfer''s debt has no owner, and takes its turn');

CALL given($$SELECT purse.open_wallet('gus'); SELECT purse.allow_overdraft('gus', 100);
             SELECT hold_order('gus', 60, 'gus-hold', 'h'); SELECT credit_wallet('gus', 25, 'gus-plain')$$);
CALL give('gus', 10, 'promo');
SELECT is((revoke_credit('gus', id_of('gus-plain'), 25, 'gus-revoke')).amount || '; ' || granted('gus'), '25; promo 10',
          'the part of a hold that rests on the overdraft draws nothing, plain or granted');
SELECT is(said(void_order('gus', id_of('gus-hold'), 'gus-void')), 'ok 60 balance=10 available=110 v5', 'and releases nothing');

CALL give('hal', 100, 'reward');
CALL given($$SELECT place_order('hal', 100, 'hal-order', 'h'); SELECT revoke_credit('hal', id_of('hal-reward'), 100, 'hal-claw', true)$$);
CALL give('hal', 60, 'promo');
CALL given($$SELECT refund_order('hal', id_of('hal-order'), 'hal-refund-1', 50); SELECT refund_order('hal', id_of('hal-order'), 'hal-refund-2')$$);
SELECT is(ARRAY[parts('hal-refund-1'), parts('hal-refund-2'), granted('hal')], ARRAY['plain 40, promo 10', 'promo 50', 'promo 60'],
          'undoing a claw-back cancels its debt, and then returns what covered it');

CALL give('ida', 100, 'reward');
CALL given($$SELECT hold_order('ida', 100, 'ida-hold', 'h'); SELECT revoke_credit('ida', id_of('ida-reward'), 100, 'ida-claw', true)$$);
CALL give('ida', 60, 'promo');
CALL given($$SELECT void_order('ida', id_of('ida-hold'), 'ida-void')$$);
SELECT is(parts('ida-void') || '; ' || granted('ida'), 'repayment plain 40, repayment promo 60, repayment reward -100; promo 60',
          'so does a release');

CALL given($$SELECT credit_wallet('jo', 100, 'jo-card'); SELECT place_order('jo', 100, 'jo-older', 'h');
             SELECT revoke_credit('jo', id_of('jo-card'), 100, 'jo-chargeback', true)$$);
CALL give('jo', 100, 'promo');
CALL given($$SELECT credit_wallet('jo', 30, 'jo-cash'); SELECT place_order('jo', 30, 'jo-newer', 'h');
             SELECT refund_order('jo', id_of('jo-newer'), 'jo-refund-1')$$);
SELECT is(parts('jo-refund-1'), 'plain 30', 'a plain credit''s claw-back is not undone by a newer order''s refund');
CALL given($$SELECT refund_order('jo', id_of('jo-older'), 'jo-refund-2')$$);
SELECT is(parts('jo-refund-2') || '; ' || balance('jo'), 'promo 100; 130', 'but by an older one''s');

CALL bill('kit', 50);
CALL give('kit', 50, 'brief', '2095-01-11');
CALL go_to('2095-01-12');
CALL given($$SELECT refund_order('kit', id_of('kit-bill'), 'kit-refund')$$);
SELECT is(history('kit'), 'order -50, credit 50, refund 50, expiry -50', 'what covered a debt expires if it comes back after its date');

CALL given($$SELECT grant_credit('giver', 10, 'giver-a', category => 'a'), grant_credit('giver', 10, 'giver-b', category => 'b');
             SELECT credit_wallet('lee', 10, 'lee-cash'); SELECT transfer_funds('giver', 'lee', 20, 'lee-gift');
             SELECT place_order('lee', 20, 'lee-order', 'h')$$);
SELECT min(id) AS gift FROM purse.grants WHERE user_id = 'lee' \gset
CALL given(format($$SELECT revoke_credit('lee', %s, 20, 'lee-claw', true)$$, :gift));
CALL give('lee', 10, 'promo');
CALL given($$SELECT refund_order('lee', id_of('lee-order'), 'lee-refund', 10)$$);
SELECT is(parts('lee-refund'), 'plain 10', 'of grants that share an id, the newest one''s claw-back has the plain points');

-- The ends of bigint.
CALL give('void', 9223372036854775807, 'all');
CALL give('lapse', 9223372036854775807, 'all');
CALL given($$SELECT hold_order(who, 9223372036854775807, who || '-hold', 'h', '1 day') FROM unnest('{void,lapse}'::text[]) who;
             SELECT revoke_credit(who, id_of(who || '-all'), 1, who || '-claw', true) FROM unnest('{void,lapse}'::text[]) who$$);
SELECT is(said(void_order('void', id_of('void-hold'), 'void-it')),
          'ok 9223372036854775807 balance=9223372036854775806 available=9223372036854775806 v4',
          'the largest hold can be voided after a claw-back');
CALL go_to('2095-01-14');
SELECT is(wallet('lapse'), 'balance=9223372036854775806 held=0 available=9223372036854775806 v3', 'or lapse');
SELECT is(said(place_order('lapse', 9223372036854775806, 'spends-it', 'h')), 'ok 9223372036854775806 balance=0 available=0 v5',
          'and the next order has the rest');

\ir ../lib/finish.sql
