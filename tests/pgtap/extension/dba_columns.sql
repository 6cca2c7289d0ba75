-- A DBA's columns with defaults. PostgreSQL refuses those in the SQL edition, whose functions use the tables' row types.
\ir ../lib/begin.sql

CALL given($$SELECT credit_wallet('ann', 100, 'ann'), credit_wallet('bob', 100, 'bob')$$);
ALTER TABLE purse.wallet ALTER frozen SET DEFAULT true;
SELECT ok((SELECT frozen FROM purse.open_wallet('cy')), 'a new wallet gets a default that a DBA has changed');
ALTER TABLE purse.wallet ALTER frozen SET DEFAULT false;
SELECT is(purse.slow_path(), NULL, 'and the shipped default brings direct access back');

ALTER TABLE purse.wallet ADD COLUMN note text DEFAULT 'new';
ALTER TABLE purse.entry ADD COLUMN region text NOT NULL DEFAULT 'north';
UPDATE purse.wallet SET note = 'kept' WHERE user_id = 'ann';
CALL given($$SELECT transfer_funds('ann', 'bob', 1, 'wider'), credit_wallet('dee', 1, 'dee')$$);
SELECT same_rows($$SELECT note FROM purse.wallet WHERE user_id IN ('ann', 'dee') ORDER BY user_id$$, ARRAY['kept', 'new'],
                 'a DBA''s column on wallets keeps its value and gets its default');
SELECT is((SELECT region FROM purse.entry WHERE idem_key = 'wider'), 'north', 'as does one on the journal');

\ir ../lib/finish.sql
