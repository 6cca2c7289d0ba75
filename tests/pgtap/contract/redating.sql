-- redate_credit and redate_category move the expiry of grants that have not expired.
\ir ../lib/begin_calendar.sql

CALL give('ann', 100, 'promo', '2095-02-01');
CALL give('ann', 50, 'paid', '2095-03-01');
CALL given($$SELECT place_order('ann', 30, 'order', 'h'); SELECT hold_order('ann', 20, 'hold', 'h', '60 days')$$);
SELECT is(said(redate_credit('ann', id_of('ann-promo'), '2095-04-01', 'later', '"why"')), 'ok 50 balance=120 available=100 v5',
          'the receipt has the free points whose date was set');
SELECT same_rows($$SELECT id, kind, delta, details #>> '{}' FROM purse.journal WHERE idem_key = 'later'$$,
                 $$VALUES (id_of('later'), 'redating', 0, 'why')$$, 'the entry is a redating of 0');
SELECT same_rows($$SELECT id, amount, remaining, expires_at FROM purse.grants WHERE user_id = 'ann' AND category = 'promo'$$,
                 $$VALUES (id_of('ann-promo'), 100, 50, timestamptz '2095-04-01')$$, 'the grant keeps its id');
CALL given($$SELECT place_order('ann', 10, 'next', 'h')$$);
SELECT is(parts('next'), 'paid -10', 'and takes its new place in the spending order');
CALL go_to('2095-02-15');
CALL given($$SELECT void_order('ann', id_of('hold'), 'void'); SELECT refund_order('ann', id_of('order'), 'refund')$$);
SELECT is(dated('ann'), '40 until 2095-03-01, 100 until 2095-04-01', 'the date holds for points that were on hold, or are refunded');

SELECT is(said(redate_credit('ann', id_of('ann-promo'), '2099-01-01', 'later')), 'ok 50 balance=120 available=100 v5 replayed',
          'expires_at may differ in a retry');
SELECT is(status(redate_credit('ann', id_of('ann-paid'), '2095-04-01', 'later')), 'key_conflict', 'credit_id may not');
SELECT is(status(redate_category('ann', 'promo', '2095-04-01', 'later')), 'key_conflict', 'nor the verb');

CALL given($$SELECT purse.freeze_wallet('ann')$$);
SELECT is(status(redate_credit('ann', id_of('ann-paid'), 'infinity', 'never')) || '; ' || dated('ann') || '; ' || expiring('ann'),
          'ok; 100 until 2095-04-01, 40 for good; 2095:100', 'infinity means never, and a freeze does not stop it');
SELECT is(status(redate_category('ann', 'paid', '2095-02-20', 'sooner')) || '; ' || dated('ann'),
          'ok; 40 until 2095-02-20, 100 until 2095-04-01', 'an undated grant can be given a date');
SELECT is(said(redate_credit('ann', id_of('ann-promo'), '2001-01-01', 'ends')), 'ok 100 balance=40 available=40 v12',
          'a past time ends the grant');
SELECT matches(history('ann') || '; ' || purse.balance_at('ann', '2095-02-15'), 'redating 0, expiry -100; 110$', 'now, and not then');
CALL go_to('2095-02-21');
SELECT is(said(redate_category('ann', 'paid', '2096-01-01', 'too-late')), 'ok 0 balance=0 available=0 v14',
          'nothing that has expired comes back, though its expiry was not booked');
CALL given($$SELECT refund_order('ann', id_of('next'), 'refund-late')$$);
SELECT is(balance('ann'), 0::bigint, 'not even by a refund');

CALL give('bob', 40, 'promo', '2095-03-01');
CALL given($$SELECT place_order('bob', 40, 'bob-order', 'h')$$);
SELECT is((redate_credit('bob', id_of('bob-promo'), '2095-06-01', 'used-up')).amount, 0::bigint, 'a grant that is used up counts 0');
CALL given($$SELECT refund_order('bob', id_of('bob-order'), 'bob-refund'); SELECT hold_order('bob', 30, 'bob-hold', 'h')$$);
SELECT is(dated('bob'), '10 until 2095-06-01', 'and is moved all the same');
CALL given($$SELECT redate_credit('bob', id_of('bob-promo'), '-infinity', 'bob-ends')$$);
SELECT is(said(capture_order('bob', id_of('bob-hold'), 'bob-capture', 25)), 'ok 25 balance=0 available=0 v9',
          'a hold can still spend points whose grant was ended');

CALL given($$SELECT grant_credit('cy', amount, 'cy-' || amount, asset, category => category, starts_at => since, expires_at => '2095-12-01')
             FROM (VALUES (1, 'points', 'loyalty', NULL::timestamptz), (2, 'points', 'loyalty', '2095-03-01'),
                          (4, 'points', 'loyalty', '2095-05-01'), (8, 'points', 'other', NULL), (16, 'miles', 'loyalty', NULL),
                          (32, 'points', NULL, NULL)) AS given (amount, asset, category, since)$$);
SELECT is((redate_category('cy', 'loyalty', '2095-05-01', 'category')).amount || '; ' || dated('cy'),
          '3; 3 until 2095-05-01, 60 until 2095-12-01',
          'a category is moved in one wallet, with its pending grants, but for those that would not start before the date');
SELECT is((redate_category('cy', 'loyalty', '2095-07-01', 'in-miles', 'miles')).amount, 16::bigint, 'asset names the wallet');
SELECT is(status(redate_category('cy', 'other', '2095-05-01', 'category')), 'key_conflict', 'category must match in a retry');
SELECT is(said(redate_category('cy', 'none such', '2095-05-01', 'none')), 'ok 0 balance=41 available=41 v7',
          'a category without grants is ok, for 0');
SELECT is(said(redate_category('nobody', 'loyalty', '2095-05-01', 'nobody')), 'unknown_wallet', 'but it needs a wallet');

CALL given($$SELECT purse.open_wallet('di'); SELECT transfer_funds('cy', 'di', 9, 'gift');
             SELECT set_allowance('di', 'plan', 100, 'plan', anchor => '2095-02-01', rollover => 30), credit_wallet('di', 5, 'plain');
             SELECT credit_wallet('di', 1000, 'dated', expires_at => '2095-04-01')$$);
SELECT min(id) AS gift FROM purse.grants WHERE user_id = 'di' AND category = 'other' \gset
SELECT is(ARRAY[(redate_credit('di', :gift, '2096-01-01', 'di-1')).amount, (redate_credit('di', id_of('plan'), '2096-02-01', 'di-2')).amount,
                (redate_credit('di', id_of('dated'), '2096-03-01', 'di-3')).amount],
          '{9,100,1000}', 'the id may be a transfer''s, an allowance''s or a dated credit''s');
CALL go_to('2095-03-02');
SELECT is(dated('di'), '70 until 2095-04-01, 30 until 2095-05-01, 9 until 2096-01-01, 100 until 2096-02-01, 1000 until 2096-03-01',
          'later periods have their own dates');
SELECT is(dated('cy'), '2 until 2095-05-01, 16 until 2095-07-01, 36 until 2095-12-01', 'and the sender''s grants theirs');
SELECT is(said(redate_credit('di', id, '2096-01-01', what)), 'unknown_credit', format('%s cannot be redated', what))
FROM (VALUES ('a plain credit', id_of('plain')), ('another user''s grant', id_of('cy-1')), ('a redating', id_of('di-1')),
             ('a made-up id', 987654321)) AS stranger (what, id);
SELECT is(said(redate_credit('di', 987654321, '2096-01-01', 'a made-up id')), 'unknown_credit replayed', 'that spends the key');

\ir ../lib/finish.sql
