-- What purse.prune keeps of debts, allowances and limits. tests/citus/prune.sh runs this on shards too.
\ir ../lib/begin_pruning.sql

SET TimeZone = 'UTC';
CALL given($$
  SELECT purse.advance_clock(timestamptz '2095-01-10 12:00' - purse.now());
  SELECT purse.open_wallet(who) FROM unnest('{owes, paid, shop}'::text[]) AS who;
  SELECT bill_usage('owes', 50, 'owes-bill', 'h'); SELECT grant_credit('owes', 20, 'owes-promo', category => 'promo');
  SELECT bill_usage('paid', 50, 'paid-bill', 'h'); SELECT grant_credit('paid', 50, 'paid-promo');

  SELECT grant_credit(who, 50, who) FROM unnest('{clawed, covered}'::text[]) AS who;
  SELECT credit_wallet(who, 50, who) FROM unnest('{plain, undone, settled}'::text[]) AS who;
  SELECT hold_order('undone', 30, 'undone-hold', 'h', '1 day');
  SELECT place_order(who, 30, who || '-order', 'h') FROM unnest('{clawed, covered, plain, settled}'::text[]) AS who;
  SELECT revoke_credit(who, id_of(who), 50, who || '-claw', claw_back => true)
  FROM unnest('{clawed, covered, plain, undone, settled}'::text[]) AS who;
  SELECT grant_credit(who, 30, who || '-promo', category => 'promo') FROM unnest('{covered, undone, settled}'::text[]) AS who;

  SELECT credit_wallet('renewed', 50, 'renewed'); SELECT hold_order('renewed', 5, 'renewed-hold', 'h');
  SELECT grant_credit('renewed', 5, 'renewed-promo', category => 'promo');
  SELECT renew_hold('renewed', id_of('renewed-hold'), 10, 'renewed-grows', '90 days');

  SELECT set_allowance('daily', 'plan', 10, 'daily', every => '1 day', anchor => '2095-01-10');
  SELECT set_allowance('yearly', 'plan', 100, 'yearly', every => '1 year'); SELECT place_order('yearly', 100, 'yearly-order', 'h');
  SELECT set_allowance('yearly', 'plan', 0, 'yearly-ends');

  SELECT credit_wallet(who, 100, who) FROM unnest('{year, day}'::text[]) AS who;
  SELECT purse.set_limit('year', 'cap', 50, every => '1 year'), purse.set_limit('day', 'cap', 50, every => '1 day');
  SELECT place_order(who, 7, who || '-order', 'h'), transfer_funds(who, 'shop', 2, who || '-gift')
  FROM unnest('{year, day}'::text[]) AS who;
  SELECT capture_order('undone', id_of('undone-hold'), 'too-early', 31)$$);
-- An order that is older than the claw-back, and that a prune keeps.
CALL given($$
  SELECT renew_hold('undone', id_of('undone-hold'), 30, 'undone-renew', '90 days');
  SELECT purse.advance_clock('30 days')$$);
CALL purse.maintain();
SELECT purse.now() AS cut \gset
CALL given($$
  SELECT purse.advance_clock('1 day');
  SELECT capture_order(who, id_of(who || '-hold'), who || '-capture') FROM unnest('{undone, renewed}'::text[]) AS who;
  SELECT purse.advance_clock('100 days')$$);
CALL purse.maintain();

\set terms 'rows_of($$SELECT * FROM purse.allowances ORDER BY 1$$) || rows_of($$SELECT * FROM purse.limits ORDER BY 1$$)'
SELECT figures(:'cut') || :terms AS figures \gset
CALL purse.prune(:'cut');
BEGIN;

SELECT is(figures(:'cut') || :terms, :'figures', 'no figure changes');
SELECT is_empty('SELECT * FROM purse.reconcile()', 'and the books reconcile');
SELECT is(keys_of(who), kept, promise) FROM (VALUES
  ('owes', 'owes-bill owes-promo', 'an order that still owes is kept, with the grant that covered some of it'),
  ('paid', '', 'one that is covered goes, with that grant'),
  ('clawed', 'clawed clawed-claw', 'a claw-back that is owed is kept, with its grant'),
  ('covered', 'covered-promo', 'one that is covered goes, and what covered it waits for the next prune'),
  ('plain', 'plain-claw', 'a plain credit''s is kept while it is owed'),
  ('undone', 'undone-capture undone-claw undone-hold undone-promo undone-renew', 'or while an older order could undo it'),
  ('settled', 'settled-promo', 'and goes otherwise'),
  ('renewed', 'renewed-capture renewed-grows renewed-hold renewed-promo', 'a kept hold keeps its renewals, and what they drew on'),
  ('daily', 'daily', 'an allowance that renews keeps its id'),
  ('year', 'year-gift year-order', 'what a limit''s window counts is kept'),
  ('day', '', 'and what an earlier window did is not')) AS cases (who, kept, promise);
SELECT same_rows('SELECT DISTINCT user_id FROM purse.debt ORDER BY 1', '{clawed,owes,plain,undone}'::text[], 'no other debt is left');
SELECT same_rows(format($$SELECT starts_at::date FROM purse.grants WHERE user_id = 'daily' AND starts_at < %L ORDER BY 1$$, :'cut'),
                 '{2095-01-10,2095-02-09}'::date[], 'an allowance''s old grants go, but for those that a kept entry names');

CALL given($$SELECT refund_order('owes', id_of('owes-bill'), 'owes-refund');
             SELECT refund_order(who, id_of(who || '-hold'), who || '-refund') FROM unnest('{undone, renewed}'::text[]) AS who$$);
SELECT same_rows($$SELECT user_id || ' ' || remaining FROM purse.grants WHERE category = 'promo' AND remaining > 0 ORDER BY 1$$,
                 '{"owes 20","renewed 5","undone 30"}'::text[], 'refunds still return each point to its grant');
SELECT is((set_allowance('yearly', 'plan', 100, 'yearly-again', every => '1 year')).amount, 0::bigint,
          'an allowance that is set again within its period grants nothing twice');
SELECT is((revoke_credit('daily', id_of('daily'), 3, 'daily-revoke')).amount, 3::bigint, 'a live one can be revoked from');
SELECT is((SELECT used FROM purse.set_limit('year', 'cap', 60, every => '1 year')), 9::bigint, 'a limit that is changed counts as before');

\ir ../lib/finish.sql
