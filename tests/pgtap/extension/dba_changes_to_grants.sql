-- Booking an expiry honours what a DBA adds to purse.credit_record.
\ir ../lib/begin.sql

CALL given($$SELECT purse.start_sandbox();
             SELECT credit_wallet(who, 5, who, expires_at => purse.now() + '1 day') FROM unnest('{ann,bob}'::text[]) who;
             SELECT purse.advance_clock('2 days')$$);

CREATE INDEX by_expired ON purse.credit_record (expired);
CALL given($$SELECT credit_wallet('ann', 1, 'books it')$$);
SET LOCAL enable_seqscan = off;
SELECT set_eq('SELECT user_id FROM purse.credit_record WHERE expired = 5', ARRAY['ann'], 'an index is kept');
RESET enable_seqscan;

ALTER TABLE purse.credit_record ADD CONSTRAINT kept CHECK (expired = 0) NOT VALID;
SELECT throws_ok($$SELECT credit_wallet('bob', 1, 'k')$$, '23514', NULL, 'a CHECK holds');
ALTER TABLE purse.credit_record DROP CONSTRAINT kept;

ALTER TABLE purse.credit_record ADD COLUMN note text DEFAULT 'kept';
CALL given($$SELECT credit_wallet('bob', 1, 'k')$$);
SELECT is((SELECT (expired, note)::text FROM purse.credit_record WHERE user_id = 'bob'), '(5,kept)', 'a column keeps its value');

\ir ../lib/finish.sql
