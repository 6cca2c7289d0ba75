-- purse.admin_log says who changed what, and why.
\ir ../lib/begin.sql

CREATE FUNCTION test.logged(who text) RETURNS text[] LANGUAGE plpgsql AS $$
BEGIN
  RETURN ARRAY(SELECT concat_ws(' ', action, asset, before, '>', after, reason) FROM purse.admin_log
               WHERE user_id = who ORDER BY created_at, id);
END $$;

CALL given($$SELECT credit_wallet('ann', 100, 'ann'), credit_wallet('bob', 100, 'bob', details => '{"name": "Bob"}'),
                    credit_wallet('cy', 100, 'cy')$$);

SELECT count(*) AS calls FROM purse.freeze_wallet('ann'), purse.freeze_wallet('ann') again \gset
SET LOCAL purse.reason = 'ticket 7';
SELECT count(*) AS calls FROM purse.unfreeze_wallet('ann') \gset
RESET purse.reason;
SELECT count(*) AS calls FROM purse.allow_overdraft('ann', 50), purse.allow_overdraft('ann', 50) again, lock_wallet('ann') \gset
SELECT is(logged('ann'), ARRAY['freeze_wallet points {"frozen": false} > {"frozen": true}',
                               'unfreeze_wallet points {"frozen": true} > {"frozen": false} ticket 7',
                               'allow_overdraft points {"overdraft": 0} > {"overdraft": 50}'],
          'each change of a setting is logged once, with the reason if one was set');
SELECT same_rows($$SELECT DISTINCT role FROM purse.admin_log$$, 'SELECT current_user::text', 'and with the caller''s role');

SELECT purse.redact('bob') AS first \gset
SELECT purse.redact('bob') AS second \gset
SELECT is(logged('bob'), ARRAY['redact > {"entries": 1}'], 'a redaction logs only a count, and only if it changed something');

SELECT count(*) AS calls FROM purse.set_limit('cy', 'member', 10, tag => 'email', value => 'dee@example.com') \gset
SELECT count(*) AS calls FROM purse.set_limit('cy', 'member', 10, tag => 'email', value => 'dee@example.com') \gset
SELECT count(*) AS calls FROM purse.set_limit('cy', 'member', 20, tag => 'email', value => 'dee@example.com') \gset
SELECT count(*) AS calls FROM purse.set_limit('cy', 'member', 20, tag => 'email', value => 'eve@example.com') \gset
SELECT purse.remove_limit('cy', 'member') AS first \gset
SELECT purse.remove_limit('cy', 'member') AS second \gset
SELECT same_rows($$SELECT concat_ws(' ', action, before ->> 'amount', '>', after ->> 'amount') FROM purse.admin_log
                   WHERE user_id = 'cy' ORDER BY created_at, id$$,
                 ARRAY['set_limit > 10', 'set_limit 10 > 20', 'set_limit 20 > 20', 'remove_limit 20 >'],
                 'each change of a limit is logged');
SELECT unalike(logged('cy')::text, '%example.com%', 'without its value');

SELECT count(*) AS calls FROM purse.freeze_wallet('nobody') \gset
SELECT is(logged('nobody'), '{}', 'a call that found no wallet is not logged');

\ir ../lib/finish.sql
