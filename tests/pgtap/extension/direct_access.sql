-- On the tables as they are shipped, no row beside a wallet is written through the executor.
\ir ../lib/begin.sql

CALL given($$SELECT grant_credit('ann', 5, 'first'), grant_credit('ann', 5, 'second'), grant_credit('ann', 5, 'third');
             SELECT place_order('ann', 12, 'order', 'h', order_ref => 'A-1');
             SELECT hold_order('ann', 1, 'hold', 'h')$$);

CREATE TEMP VIEW prepared_write AS
SELECT ident FROM pg_backend_memory_contexts
WHERE name = 'CachedPlanSource' AND ident ~ '^(INSERT INTO|UPDATE|DELETE FROM) purse[.]';
SELECT is_empty('TABLE prepared_write', 'grants, refs and holds are written directly');

ALTER TABLE purse.later_credit ADD COLUMN note text;
CALL given($$SELECT grant_credit('ann', 5, 'fourth')$$);
SELECT isnt_empty('TABLE prepared_write', 'but through SQL once their table has a DBA''s column');

\ir ../lib/finish.sql
