-- purse.adjust_wallet corrects a balance, on the record, and cannot overdraw.
\ir ../lib/begin.sql

CALL given($$SELECT credit_wallet('ann', 100, 'ann')$$);

SELECT is(said(purse.adjust_wallet('ann', 20, 'up', 'goodwill')), 'ok 20 balance=120 available=120 v2',
          'an adjustment adds points');
SELECT is(said(purse.adjust_wallet('ann', -50, 'down', 'credited "twice"')), 'ok -50 balance=70 available=70 v3',
          'or takes them, with a signed amount');
SELECT same_rows($$SELECT id, kind::text, details ->> 'reason', details ->> 'role' FROM purse.journal WHERE idem_key = 'down'$$,
                 $$VALUES (id_of('down'), 'adjustment', 'credited "twice"', current_user::text)$$,
                 'its entry records the reason and the role');
SELECT is(said(purse.adjust_wallet('nobody', 5, 'no-wallet', 'why')), 'unknown_wallet 5', 'it opens no wallet');

CALL given($$SELECT hold_order('ann', 30, 'hold', 'h')$$);
SELECT is(said(purse.adjust_wallet('ann', -41, 'over', 'why')), 'insufficient_funds -41 balance=70 available=40 v4',
          'it cannot take held points');
SELECT is(status(purse.adjust_wallet('ann', -9223372036854775807, 'far-over', 'why')), 'insufficient_funds',
          'nor wrap round');
SELECT is(said(purse.adjust_wallet('ann', -40, 'all', 'why')), 'ok -40 balance=30 available=0 v5',
          'it can take all that is available');

CALL given($$SELECT credit_wallet('bob', 10, 'plain'), credit_wallet('bob', 10, 'soon', expires_at => '2101-06-01'),
                    credit_wallet('bob', 10, 'middle', expires_at => '2102-06-01'),
                    credit_wallet('bob', 10, 'late', expires_at => '2103-06-01'),
                    credit_wallet('cy', 10, 'cy', expires_at => '2101-06-01');
             SELECT purse.adjust_wallet('bob', -4, 'a1', 'why')$$);
SELECT is(expiring('bob'), '2101:10 2102:10 2103:10', 'points that never expire are taken before any that do');
CALL given($$SELECT purse.adjust_wallet('bob', -3, 'a2', 'why', credit_id => id_of('late'))$$);
SELECT is(expiring('bob'), '2101:10 2102:10 2103:7', 'a named credit is taken first of all');
CALL given($$SELECT purse.adjust_wallet('bob', -15, 'a3', 'why', credit_id => id_of('late'))$$);
SELECT is(expiring('bob') || ' ' || wallet('bob'), '2101:8 2102:10 balance=18 held=0 available=18 v7',
          'then lasting points, then the soonest-expiring');
CALL given($$SELECT purse.adjust_wallet('bob', 5, 'a4', 'why')$$);
SELECT is(expiring('bob'), '2101:8 2102:10', 'added points never expire');

CALL given($$SELECT credit_wallet('bob', 10, 'miles', 'miles'), place_order('bob', 1, 'order', 'h');
             SELECT transfer_funds('bob', 'ann', 1, 'out'), refund_order('bob', id_of('order'), 'refund')$$);
SELECT is(said(purse.adjust_wallet('bob', -5, what, 'why', credit_id => id)), 'unknown_credit -5',
          format('%s is no credit_id for an adjustment', what))
FROM (VALUES ('a made-up id', 99999999), ('0', 0), ('another user''s credit', id_of('cy')),
             ('a credit of another asset', id_of('miles')), ('an order', id_of('order')), ('a refund', id_of('refund')),
             ('an outgoing transfer', id_of('out')), ('an adjustment', id_of('a4'))) AS stranger (what, id);
SELECT is(wallet('bob') || ' ' || expiring('cy'), 'balance=22 held=0 available=22 v11 2101:10', 'and none moves a point');

CALL given($$SELECT transfer_funds('cy', 'bob', 10, 'in');
             SELECT grant_credit('bob', 10, 'pending', category => 'pending', starts_at => '2101-06-01')$$);
SELECT id AS incoming FROM purse.journal WHERE user_id = 'bob' AND kind = 'transfer_in' \gset
SELECT is(status(purse.adjust_wallet('bob', -2, 'a5', 'why', credit_id => :incoming)), 'ok', 'an incoming transfer is one');
SELECT same_rows(format($$SELECT credit_id, delta FROM purse.allocations WHERE user_id = 'bob' AND entry_id = %s$$,
                        id_of('a5')),
                 format('VALUES (%s, -2)', :incoming), 'and its points go first');
SELECT is(status(purse.adjust_wallet('bob', -1, 'name-' || key, 'why', credit_id => id_of(key))) || ' ' || parts('name-' || key),
          'ok plain -1', format('a credit that is %s is known, and gives way to plain points', what))
FROM (VALUES ('plain', 'plain'), ('late', 'used up'), ('pending', 'pending')) AS credit (key, what);

\ir ../lib/finish.sql
