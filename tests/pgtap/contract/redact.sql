-- purse.redact blanks a user's details, and nothing else.
\ir ../lib/begin.sql

CALL given($$SELECT credit_wallet('ann', 100, 'credit', details => '"private"'),
                    credit_wallet('ann', 100, 'miles', 'miles', '"private"'),
                    credit_wallet('bob', 100, 'bob', details => '"kept"'), credit_wallet('cat', 100, 'cat', 'miles');
             SELECT place_order('ann', 10, 'order', 'h', details => '"private"'),
                    hold_order('ann', 10, 'hold', 'h', details => '"private"'),
                    place_order('ann', 999, 'declined', 'h', details => '"private"'),
                    transfer_funds('ann', 'bob', 1, 'gift', details => '"private"'),
                    transfer_funds('bob', 'ann', 1, 'thanks', details => '"kept"'),
                    transfer_funds('ann', 'bob', 1, 'bare'),
                    transfer_funds('ann', 'bob', 1, 'again', details => '"private"'),
                    transfer_funds('ann', 'cat', 1, 'far', 'miles', '"private"'),
                    purse.adjust_wallet('ann', 1, 'adjust', 'on the record');
             SELECT refund_order('ann', id_of('order'), 'refund', 1, '"private"')$$);
\set others 'id, user_id, asset, version, kind, delta, balance, order_id, counterparty, idem_key, created_at'
CREATE TEMP TABLE before_redaction AS SELECT :others FROM purse.journal;

SELECT is(purse.redact('ann'), 12::bigint, 'it counts the entries that it changes');
SELECT same_rows($$SELECT idem_key FROM purse.journal WHERE user_id = 'ann' AND details IS NOT NULL$$, ARRAY['adjust'],
                 'only the adjustment keeps its details, in any of the user''s wallets');
SELECT is_empty($$SELECT * FROM purse.orders WHERE details IS NOT NULL$$, 'orders lose theirs too');
SELECT is_empty($$SELECT * FROM purse.journal WHERE details = '"private"'$$,
                'the recipients'' entries of the user''s transfers lose their copies');
SELECT same_rows($$SELECT idem_key FROM purse.journal WHERE details = '"kept"' ORDER BY 1$$, ARRAY['bob', 'thanks'],
                 'other users keep what they wrote');
SELECT set_eq(format('SELECT %s FROM purse.journal', :'others'), 'TABLE before_redaction',
              'every other column stays');
SELECT is(status(place_order('ann', 10, 'order', 'h', details => '"private"')), 'ok replayed', 'keys still replay');
SELECT lives_ok($$SELECT purse.redact('ann'), purse.redact(42)$$, 'it is safe to repeat, and for an unknown user');

\ir ../lib/finish.sql
