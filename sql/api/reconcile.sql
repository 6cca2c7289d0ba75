-- purse.reconcile. Its checks, in the check_ files, are STABLE, so all read the caller's one snapshot, in which
-- every call has either happened or not. They compare what is booked with what is booked, so the clock plays no part.
--
-- None sorts purse.entry. Each first picks out the rows that are wrong, joining on user_id so that this can run shard
-- by shard, and only then spells out what is wrong with them. With statistics from when the books were small, the
-- planner would compare each row of one table with all of another.
--
-- Each takes a wallet as `who` and `what`, or NULLs for all wallets. It is planned anew for these values, so that
-- "who IS NULL OR ..." is either dropped or leads to an index.
--
-- The problems, each with what `expected` is, and then `actual`:
--
--   balance
--       the sum of the journal's deltas; the stored balance, or NULL if the wallet's row is gone
--   version
--       the journal's last version; the wallet's version. If that is higher, entries are missing.
--   version_gap
--       the journal's last version; the number of entries
--   running_balance
--       0; how far the entries' balance values are off, in total
--   unknown_kind
--       0; the entries of a kind that no report knows
--   held, undrawn, expiring, pending, debt, limits
--       the sum over its holds, grants, debts or limits; the wallet's total
--   next_hold_expiry, next_expiry, next_start, next_period
--       when the first falls due, in Unix time; when the wallet will look for it
--   last_serial, last_claw_back
--       the number of its newest grant, or the version of its newest claw-back; what the wallet says
--   spending_order
--       0; how many grants should be spent before the one that is next
--   shortfall, credits_exceed_balance, plain_points, free_beside_debt
--       what the balance allows; the recorded debt, or the free points
--   frozen, overdraft
--       what the log says, with 1 for frozen; what the wallet says
--   ..._row: ..., order_ref: ...
--       0; the rows of that grant, order, debt, allowance or limit that differ from the journal or the log. These
--       show only for a wallet whose figures add up.
--   ...: order N, ...: credit N, ...: limit N
--       what the journal says of that figure; what the order, credit or limit says
--   ...: entry N
--       what left the named wallet in a transfer or payment; what reached the others

CREATE OR REPLACE FUNCTION purse.check_sums(who text, what text)
RETURNS TABLE (user_id text, asset text, problem text, expected numeric, actual numeric)
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  suspects text[];
BEGIN
  RETURN QUERY SELECT * FROM purse.check_journal(who, what);
  RETURN QUERY SELECT * FROM purse.check_holds(who, what);
  RETURN QUERY SELECT * FROM purse.check_credits(who, what);
  RETURN QUERY SELECT * FROM purse.check_pending(who, what);
  RETURN QUERY SELECT * FROM purse.check_debt(who, what);
  RETURN QUERY SELECT * FROM purse.check_debt_owners(who, what);
  RETURN QUERY SELECT * FROM purse.check_allowances(who, what);
  RETURN QUERY SELECT * FROM purse.check_limits(who, what);
  RETURN QUERY SELECT * FROM purse.check_grants(who, what);
  RETURN QUERY SELECT * FROM purse.check_revocations(who, what);
  RETURN QUERY SELECT * FROM purse.check_orders(who, what);
  RETURN QUERY SELECT * FROM purse.check_payees(who, what);

  -- Shards have no snapshot in common, so there a transfer or payment can be caught between its commits. Report
  -- only those that are still lopsided at a second look.
  suspects := ARRAY(SELECT t.problem FROM purse.check_transfers(who, what) t
                    UNION ALL SELECT p.problem FROM purse.check_payments(who, what) p);
  IF cardinality(suspects) > 0 THEN
    PERFORM pg_sleep(0.25);
    RETURN QUERY SELECT * FROM purse.check_transfers(who, what) t WHERE t.problem IN (SELECT unnest(suspects));
    RETURN QUERY SELECT * FROM purse.check_payments(who, what) p WHERE p.problem IN (SELECT unnest(suspects));
  END IF;
END $$;
COMMENT ON FUNCTION purse.check_sums IS 'Internal: the figures that do not add up.';

-- A figure that does not add up is in a row that is wrong too, which need not be said again.
-- Only a hash join is sure to match on a whole key. Another may match on the wallet, and compare all its rows in pairs.
CREATE OR REPLACE FUNCTION purse.check_books(who text, what text)
RETURNS TABLE (user_id text, asset text, problem text, expected numeric, actual numeric)
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp
SET work_mem = '64MB' SET jit = off SET enable_nestloop = off SET enable_mergejoin = off
SET plan_cache_mode = force_custom_plan AS $$
BEGIN
  RETURN QUERY
  WITH sums AS MATERIALIZED (SELECT * FROM purse.check_sums(who, what))
  SELECT * FROM sums
  UNION ALL
  SELECT * FROM purse.check_rows(who, what) r WHERE NOT EXISTS (SELECT FROM sums s WHERE s.user_id = r.user_id AND s.asset = r.asset);
END $$;
COMMENT ON FUNCTION purse.check_books IS 'Internal: the rows of purse.reconcile, for one wallet or all.';

CREATE OR REPLACE FUNCTION purse.reconcile()
RETURNS TABLE (user_id text, asset text, problem text, expected numeric, actual numeric)
LANGUAGE plpgsql STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  RETURN QUERY SELECT * FROM purse.check_books(NULL, NULL);
END $$;
COMMENT ON FUNCTION purse.reconcile IS
  'One row per broken invariant; none if the books are sound. It reads every entry and blocks no verb.';

COMMENT ON TYPE purse.problem IS 'A row of purse.reconcile.';
COMMENT ON COLUMN purse.problem.user_id IS 'The wallet''s owner.';
COMMENT ON COLUMN purse.problem.asset IS 'The wallet''s asset.';
COMMENT ON COLUMN purse.problem.problem IS 'What is wrong, and with which order, credit or entry.';
COMMENT ON COLUMN purse.problem.expected IS 'What the figure should be.';
COMMENT ON COLUMN purse.problem.actual IS 'What it is.';

CREATE OR REPLACE FUNCTION purse.reconcile_wallet(user_id anycompatible, asset text DEFAULT 'points')
RETURNS SETOF purse.problem
LANGUAGE plpgsql STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp
SET enable_seqscan = off AS $$
DECLARE
  who constant text := purse.user_text(user_id);
  what constant text := purse.checked_name(coalesce(asset, 'points'), 'asset');
  suspects constant text[] := ARRAY(SELECT p.problem FROM purse.check_books(who, what) p);
BEGIN
  -- On Citus an order can be placed between purse.order_ids and a check, so a row must be there at a second look.
  IF cardinality(suspects) > 0 THEN
    RETURN QUERY SELECT * FROM purse.check_books(who, what) p WHERE p.problem = ANY (suspects);
  END IF;
END $$;
COMMENT ON FUNCTION purse.reconcile_wallet IS 'The rows of purse.reconcile for one wallet. It reads only that wallet''s history.';
