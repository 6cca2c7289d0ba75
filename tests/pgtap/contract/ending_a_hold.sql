-- A capture or finish spends from the hold's points and the free ones together.
\ir ../lib/begin_calendar.sql

CREATE TEMP TABLE ending (who text, call text);
INSERT INTO ending VALUES ('finish', $$finish_order(%L, %s, %s, %L)$$), ('capture', $$capture_order(%1$L, %2$s, %4$L, %3$s)$$);
CALL given($$SELECT set_allowance(who, 'plan', 100, who || '-plan'), credit_wallet(who, 100, who || '-bought') FROM ending;
             SELECT hold_order(who, 100, who || '-1', 'h') FROM ending; SELECT hold_order(who, 100, who || '-2', 'h') FROM ending;
             SELECT answers(format(call, who, id_of(who || '-1'), 10, who || '-1-end')) FROM ending;
             SELECT answers(format(call, who, id_of(who || '-2'), 90, who || '-2-end')) FROM ending$$);
SELECT is(parts(who || '-1-end') || '; ' || parts(who || '-2-end') || '; ' || wallet(who),
          'plan -10; plan -90; balance=100 held=0 available=100 v6',
          format('a %s that reserved bought points pays with the allowance, once that is free again', who)) FROM ending;

CALL give('ann', 30, 'brief', '2095-01-11', 90);
CALL give('ann', 30, 'second', rank => 20);
CALL given($$SELECT credit_wallet('ann', 30, 'ann-plain'); SELECT hold_order('ann', 90, 'ann-hold', 'h', '3 days')$$);
CALL give('ann', 30, 'first', rank => 10);
CALL give('ann', 30, 'third', rank => 30);
CALL go_to('2095-01-12');
SELECT is(said(capture_order('ann', id_of('ann-hold'), 'ann-capture', 70)), 'ok 70 balance=80 available=80 v7',
          'the rest of the hold is released');
SELECT is(parts('ann-capture') || '; ' || granted('ann'), 'brief -30, first -30, second -10; second 20, third 30',
          'points that the hold kept past their date go first, and then all in spending order');
CALL given($$SELECT refund_order('ann', id_of('ann-hold'), 'ann-refund', 25)$$);
SELECT is(parts('ann-refund'), 'first 15, second 10', 'a refund returns what the capture spent last');

CALL give('bob', 50, 'kept', rank => 10);
CALL given($$SELECT hold_order('bob', 50, 'other', 'h')$$);
CALL give('bob', 50, 'own', rank => 20);
CALL given($$SELECT hold_order('bob', 50, 'own', 'h'); SELECT finish_order('bob', id_of('own'), 60, 'own-finish')$$);
SELECT is(parts('own-finish'), 'own -50, plain -10', 'another hold''s points are never spent');

CALL given($$SELECT credit_wallet('cy', 40, 'cy-plain'); SELECT hold_order('cy', 40, 'cy-hold', 'h')$$);
CALL give('cy', 100, 'promo');
CALL given($$SELECT capture_order('cy', id_of('cy-hold'), 'cy-capture')$$);
SELECT is(parts('cy-capture') || '; ' || wallet('cy'), 'promo -40; balance=100 held=0 available=100 v4',
          'a whole capture may release all that was held');

\ir ../lib/finish.sql
