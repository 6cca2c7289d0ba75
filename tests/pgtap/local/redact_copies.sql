-- purse.redact finds the recipient's copy of a transfer's details, cheaply and whatever was redacted before.
\ir ../lib/begin.sql

CALL given($$SELECT count(credit_wallet(i, 9, 'small-' || i)) FROM generate_series(1, 300) i$$);
ANALYZE purse.entry;
CALL given($$SELECT count(credit_wallet('merchant', 1, 'before-' || i)) FROM generate_series(1, 300) i;
             SELECT transfer_funds(7::text, 'merchant', 1, 'gift-' || i, details => '"private"') FROM generate_series(1, 9) i;
             SELECT count(credit_wallet('merchant', 1, 'after-' || i)) FROM generate_series(1, 300) i$$);
-- As purse.redact of 0.1.0 left it.
UPDATE purse.entry SET details = NULL WHERE user_id = '7' AND details IS NOT NULL;

CREATE TEMP VIEW rows_read AS
SELECT sum(pg_stat_get_xact_tuples_returned(indexrelid)) + pg_stat_get_xact_tuples_returned('purse.entry'::regclass) AS n
FROM pg_index WHERE indrelid = 'purse.entry'::regclass;
SELECT n AS before FROM rows_read \gset
SELECT is(purse.redact(7), 9::bigint, 'copies that an earlier redaction left are blanked');
SELECT cmp_ok(n - :before, '<', 100::numeric, 'without reading the recipient''s history') FROM rows_read;

\ir ../lib/finish.sql
