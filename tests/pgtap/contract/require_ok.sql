-- purse.require_ok turns each decline into its own SQLSTATE.
\ir ../lib/begin.sql

SELECT throws_ok(format('SELECT purse.require_ok(ROW(%L, NULL, 1, NULL, NULL, NULL, false, NULL))', status),
                 code, NULL, format('%s raises %s', status, code))
FROM (VALUES ('insufficient_funds', 'PU001'::char(5)), ('unknown_wallet', 'PU002'), ('wallet_frozen', 'PU003'),
             ('duplicate_order', 'PU004'), ('unknown_order', 'PU005'), ('exceeds_order', 'PU006'),
             ('wrong_order_state', 'PU007'), ('unknown_recipient', 'PU008'), ('key_conflict', 'PU009'),
             ('stale_version', 'PU010'), ('busy', 'PU011'), ('batch_aborted', 'PU012'),
             ('unknown_credit', 'PU014'), ('over_limit', 'PU015')) AS decline (status, code);

SELECT is(said(purse.require_ok(credit_wallet('ann', 10, 'fund'))), 'ok 10 balance=10 available=10 v1',
          'an ok receipt passes through, and its verb runs once');
SELECT is(status(purse.require_ok(credit_wallet('ann', 10, 'fund'))), 'ok replayed', 'a replayed ok passes through');

SELECT throws_ok($$SELECT purse.require_ok(place_order('ann', 11, 'dear', 'h'))$$, 'PU001', NULL,
                 'a real decline raises');
CALL given($$SELECT credit_wallet('ann', 1, 'more')$$);
SELECT is(status(place_order('ann', 11, 'dear', 'h')), 'ok', 'the error rolled the decline back and freed its key');

SELECT refuses('purse.require_ok(NULL)', 'receipt', 'a NULL receipt is not taken for ok');
SELECT refuses('purse.require_ok(ROW(NULL, 1, 1, 1, 1, 1, false, NULL))', 'receipt',
               'a receipt without a status is not taken for ok');

\ir ../lib/finish.sql
