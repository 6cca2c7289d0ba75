-- A revocation waits for held points, takes any id that purse.grants shows, and takes nothing twice.
\ir ../lib/begin_calendar.sql

CREATE TEMP TABLE holder AS SELECT unnest('{voids,lapses,captures,shrinks,refunds}'::text[]) AS who;
CALL given($$SELECT grant_credit(who, 100, who, category => 'promo') FROM holder;
             SELECT hold_order(who, 60, who || '-hold', 'h', '1 day') FROM holder$$);
SELECT is((revoke_credit(who, id_of(who), 100, who || '-revoke')).amount, 40::bigint,
          format('the receipt has what was free (the user who %s)', who)) FROM holder;

SELECT is(said(void_order('voids', id_of('voids-hold'), 'void')), 'ok 60 balance=0 available=0 v5', 'what a void releases is taken');
SELECT same_rows($$SELECT j.kind, j.idem_key, a.credit_id, a.delta
                   FROM purse.journal j JOIN purse.allocations a ON a.user_id = j.user_id AND a.entry_id = j.id
                   WHERE j.user_id = 'voids' AND j.version = 5$$,
                 $$VALUES ('revocation', NULL, id_of('voids'), -60)$$, 'by a further revocation entry');
SELECT is((revoke_credit('voids', id_of('voids'), 100, 'voids-claw', true)).amount, 0::bigint,
          'which counts towards the credit''s limit');
SELECT is(said(revoke_credit('voids', id_of('voids'), 100, 'voids-revoke')), 'ok 40 balance=60 available=0 v3 replayed',
          'and leaves the first receipt as it was');

SELECT is(said(capture_order('captures', id_of('captures-hold'), 'capture', 45)), 'ok 45 balance=0 available=0 v5',
          'a capture may spend the points, and the rest is taken');
SELECT is(said(renew_hold('shrinks', id_of('shrinks-hold'), 35, 'shrink')), 'ok 35 balance=35 available=0 v5',
          'so is what a smaller hold releases');
CALL given($$SELECT capture_order('refunds', id_of('refunds-hold'), 'refunds-capture');
             SELECT refund_order('refunds', id_of('refunds-hold'), 'refund');
             SELECT hold_order('refunds', 60, 'later-hold', 'h'); SELECT void_order('refunds', id_of('later-hold'), 'later-void')$$);
SELECT is(granted('refunds'), 'promo 60', 'a later refund is not touched, nor a later hold');

CALL go_to('2095-01-12');
SELECT is(wallet('lapses') || '; ' || granted('lapses'), 'balance=0 held=0 available=0 v3; ', 'a lapse is met before it is booked');
SELECT is((SELECT sum(adjusted) FROM purse.settlement('2095-01-11', '2095-01-11')), -60::numeric, 'as adjusted, on its day');

CALL give('ann', 100, 'promo');
CALL given($$SELECT hold_order('ann', 30, 'ann-1', 'h'), hold_order('ann', 30, 'ann-2', 'h');
             SELECT revoke_credit('ann', id_of('ann-promo'), 75, 'ann-revoke');
             SELECT void_order('ann', id_of('ann-1'), 'ann-void-1'); SELECT void_order('ann', id_of('ann-2'), 'ann-void-2')$$);
SELECT matches(history('ann') || '; ' || granted('ann'), 'revocation -40, void 0, revocation -30, void 0, revocation -5; promo 25$',
               'it waits for no more than was asked for');

CALL give('bob', 100, 'promo');
CALL given($$SELECT hold_order('bob', 60, 'bob-hold', 'h'); SELECT revoke_credit('bob', id_of('bob-promo'), 100, 'bob-revoke');
             SELECT capture_order('bob', id_of('bob-hold'), 'bob-capture')$$);
SELECT is((revoke_credit('bob', id_of('bob-promo'), 100, 'bob-claw', true)).amount, 60::bigint,
          'what it waited for in vain can still be clawed back');

CALL give('grows', 100, 'promo');
CALL given($$SELECT place_order('grows', 30, 'grows-order', 'h'), hold_order('grows', 60, 'grows-1', 'h'), hold_order('grows', 10, 'grows-2', 'h');
             SELECT revoke_credit('grows', id_of('grows-promo'), 100, 'grows-revoke'); SELECT capture_order('grows', id_of('grows-1'), 'grows-capture');
             SELECT refund_order('grows', id_of('grows-order'), 'grows-refund'); SELECT renew_hold('grows', id_of('grows-2'), 40, 'grows-renew');
             SELECT void_order('grows', id_of('grows-2'), 'grows-void')$$);
SELECT is(granted('grows'), 'promo 30', 'nor is it made up from refunded points that an older hold has grown by');

CALL give('cy', 100, 'promo');
CALL given($$SELECT credit_wallet('cy', 500, 'cy-plain'), credit_wallet('di', 100, 'di-plain'), credit_wallet('di', 500, 'di-more');
             SELECT purse.adjust_wallet('cy', -100, 'cy-adjust', 'why', credit_id => id_of('cy-promo'));
             SELECT purse.adjust_wallet('di', -70, 'di-adjust', 'why', credit_id => id_of('di-plain'))$$);
SELECT is(said(revoke_credit('cy', id_of('cy-promo'), 100, 'cy-claw', true)), 'ok 0 balance=500 available=500 v4',
          'what an adjustment took from its credit_id is not clawed back again');
SELECT is((revoke_credit('di', id_of('di-plain'), 100, 'di-claw', true)).amount, 30::bigint, 'nor from a plain credit');
CALL give('eve', 100, 'promo');
CALL given($$SELECT place_order('eve', 60, 'eve-order', 'h'), credit_wallet('eve', 500, 'eve-plain');
             SELECT purse.adjust_wallet('eve', -70, 'eve-adjust', 'why', credit_id => id_of('eve-promo'))$$);
SELECT is((revoke_credit('eve', id_of('eve-promo'), 100, 'eve-claw', true)).amount, 60::bigint,
          'what it took from elsewhere does not count');

CALL give('giver', 30, 'older', rank => 1);
CALL give('giver', 30, 'newer', rank => 2);
CALL given($$SELECT credit_wallet('giver', 50, 'giver-plain'), purse.open_wallet('flo');
             SELECT transfer_funds('giver', 'flo', 70, 'gift'); SELECT place_order('flo', 20, 'flo-order', 'h')$$);
SELECT min(id) AS gift FROM purse.grants WHERE user_id = 'flo' \gset
SELECT is(said(revoke_credit('flo', :gift, 35, 'flo-revoke')), 'ok 35 balance=15 available=15 v3',
          'a transfer''s grants are revoked by the id that the recipient sees');
SELECT is(parts('flo-revoke'), 'newer -30, older -5', 'newest first');
SELECT is(said(revoke_credit('flo', :gift, 999, 'flo-claw', true)), 'ok 25 balance=-10 available=-10 v4',
          'and clawed back within each grant''s limit');
SELECT is(status(revoke_credit('giver', :gift, 1, 'not-hers')), 'unknown_credit', 'the id is the recipient''s alone');

CALL given($$SELECT set_allowance('gus', 'plan', 100, 'gus-plan', anchor => '2095-01-01', rollover => 100);
             SELECT place_order('gus', 10, 'gus-order', 'h')$$);
CALL go_to('2095-02-02');
SELECT is((revoke_credit('gus', id_of('gus-plan'), 120, 'gus-revoke')).amount || '; ' || dated('gus'), '120; 70 until 2095-03-01',
          'an allowance''s id names the grants of all its periods, newest first');
CALL go_to('2095-03-02');
SELECT is(dated('gus'), '100 until 2095-05-01', 'and the allowance goes on');

CALL given($$SELECT set_allowance('hal', 'plan', 1000, 'hal-plan', rollover => 300);
             SELECT place_order('hal', 10, 'hal-order', 'h'); SELECT hold_order('hal', 990, 'hal-hold', 'h');
             SELECT revoke_credit('hal', id_of('hal-plan'), 990, 'hal-revoke');
             SELECT refund_order('hal', id_of('hal-order'), 'hal-refund')$$);
SELECT is(said(renew_hold('hal', id_of('hal-hold'), 1000, 'hal-grow')), 'ok 1000 balance=1000 available=0 v6',
          'a hold can grow while a revocation waits for several of its grants');
SELECT is(said(void_order('hal', id_of('hal-hold'), 'hal-void')), 'ok 1000 balance=10 available=10 v9',
          'and what it grew by is not taken');

\ir ../lib/finish.sql
