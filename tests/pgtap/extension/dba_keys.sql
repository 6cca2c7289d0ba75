-- A key, a constraint or a rule of a DBA's is honoured or raises. No call gives a wrong answer because of it.
\ir ../lib/begin.sql

CALL given($$SELECT credit_wallet('Ann', 100, 'ann'), credit_wallet('bob', 100, 'bob', asset => 'miles')$$);

-- Opens a wallet, spends from an old one, replays, and asks for one that is missing.
CREATE FUNCTION pg_temp.tour() RETURNS text[] LANGUAGE sql AS $$
  SELECT ARRAY[said(credit_wallet('cy', 5, 'open')), said(place_order('Ann', 30, 'spend', 'h')),
               said(place_order('Ann', 30, 'spend', 'h')), status(place_order('bob', 1, 'missing', 'h'))]
$$;

-- The tour's answers after a change to the tables, or its SQLSTATE. Both are undone.
CREATE FUNCTION pg_temp.tour_after(change text) RETURNS text[] LANGUAGE plpgsql AS $$
DECLARE
  answers text[];
BEGIN
  EXECUTE change;
  answers := pg_temp.tour();
  SET CONSTRAINTS ALL IMMEDIATE;
  RAISE SQLSTATE 'TEST0';
EXCEPTION
  WHEN SQLSTATE 'TEST0' THEN RETURN answers;
  WHEN OTHERS THEN RETURN ARRAY[SQLSTATE];
END $$;

CREATE TEMP TABLE seen (id bigint);
SELECT is(pg_temp.tour_after(change),
          ARRAY['ok 5 balance=5 available=5 v1', 'ok 30 balance=70 available=70 v2',
                'ok 30 balance=70 available=70 v2 replayed', 'unknown_wallet'], 'verbs work with ' || what)
FROM (VALUES
  ('the primary key turned round',
   'ALTER TABLE purse.wallet DROP CONSTRAINT wallet_pkey, ADD PRIMARY KEY (asset, user_id)'),
  ('a primary key that includes a column',
   'ALTER TABLE purse.wallet DROP CONSTRAINT wallet_pkey, ADD PRIMARY KEY (user_id, asset) INCLUDE (balance)'),
  ('a serial primary key beside a unique one', 'ALTER TABLE purse.wallet DROP CONSTRAINT wallet_pkey,
    ADD COLUMN id bigserial PRIMARY KEY, ADD UNIQUE (user_id, asset)'),
  ('another primary key on the journal', 'ALTER TABLE purse.entry DROP CONSTRAINT entry_pkey, ADD PRIMARY KEY (id)'),
  ('a deferred constraint on wallets', 'ALTER TABLE purse.wallet ADD UNIQUE (user_id) DEFERRABLE INITIALLY DEFERRED'),
  ('a deferrable twin of the wallet''s key', 'ALTER TABLE purse.wallet ADD UNIQUE (user_id, asset) DEFERRABLE'),
  ('a deferrable twin of the journal''s key', 'ALTER TABLE purse.entry ADD UNIQUE (idem_key) DEFERRABLE'),
  ('an exclusion constraint', 'ALTER TABLE purse.wallet ADD EXCLUDE (user_id WITH =, asset WITH =)'),
  ('a foreign key in the journal',
   'ALTER TABLE purse.entry ADD FOREIGN KEY (user_id, asset, version) REFERENCES purse.entry (user_id, asset, version)'),
  ('a rule on the journal', 'CREATE RULE copy AS ON INSERT TO purse.entry DO ALSO INSERT INTO seen VALUES (NEW.id)'),
  ('a rule on wallets', 'CREATE RULE copy AS ON INSERT TO purse.wallet DO ALSO INSERT INTO seen VALUES (1)'),
  ('a dropped column', 'ALTER TABLE purse.entry ADD COLUMN x bigint; ALTER TABLE purse.entry DROP COLUMN x;
    ALTER TABLE purse.wallet ADD COLUMN x bigint; ALTER TABLE purse.wallet DROP COLUMN x'),
  ('a column that has moved', 'ALTER TABLE purse.entry DROP COLUMN purse_claw_back, ADD COLUMN purse_claw_back boolean')
) AS changes (what, change);

SELECT is(pg_temp.tour_after(change), ARRAY[code], 'verbs raise with ' || what)
FROM (VALUES
  ('55000', 'a primary key that lets a wallet be there twice',
   'ALTER TABLE purse.wallet DROP CONSTRAINT wallet_pkey, ADD PRIMARY KEY (version, user_id, asset)'),
  ('55000', 'no unique index on keys', 'ALTER TABLE purse.entry DROP CONSTRAINT entry_key'),
  ('55000', 'a renamed column', 'ALTER TABLE purse.wallet RENAME COLUMN held TO reserved'),
  ('55000', 'a published table that has no replica identity', 'SET LOCAL client_min_messages = error;
    CREATE PUBLICATION books FOR TABLE purse.wallet; ALTER TABLE purse.wallet REPLICA IDENTITY NOTHING')
) AS changes (code, what, change);

CREATE UNIQUE INDEX one_spelling ON purse.wallet (lower(user_id), asset);
SELECT throws_ok($$SELECT credit_wallet('ann', 5, 'lower')$$, '23505', NULL, 'a DBA''s unique index on wallets raises');
DROP INDEX purse.one_spelling;
SELECT is(status(credit_wallet('ann', 5, 'lower')), 'ok', 'and the key is still free');

CREATE RULE copy AS ON INSERT TO purse.entry DO ALSO INSERT INTO seen VALUES (NEW.id);
CALL given($$SELECT place_order('Ann', 1, 'ruled', 'h')$$);
SELECT same_rows('TABLE seen', ARRAY[id_of('ruled')], 'a rule on the journal is applied, once');

CREATE RULE swallow AS ON INSERT TO purse.entry DO INSTEAD NOTHING;
SELECT throws_like($$SELECT place_order('Ann', 1, 'lost', 'h')$$, '%has dropped an entry', 'a rule that drops entries raises');

\ir ../lib/finish.sql
