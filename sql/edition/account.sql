-- What a call keeps in memory. The files from here to batch.sql in edition.list are extension/core, pipeline and storage
-- over again, and store the same rows; tests/editions/editions_agree.sh holds them to it. Start reading at execute.sql.
--
-- In all of them `a` is an account, `o` an order, `e` an entry, and `r` a request: a purse.entry with only what the
-- caller passed. Only the entry points have SET clauses. All else runs under theirs, and no role is granted it.
-- A table's row in an array is changed through a variable: `rows[i].field := x` fails once the table gains a column.

DROP TYPE IF EXISTS purse.account, purse.awaited, purse.owing, purse.share CASCADE;

CREATE TYPE purse.share AS (priority bigint, expires_at timestamptz, serial bigint, id bigint, amount bigint);
COMMENT ON TYPE purse.share IS 'Internal: some points of one grant, or plain ones with an id of 0. Its first four fields sort in spending order.';

CREATE TYPE purse.owing AS (version bigint, owner_serial bigint, owner_id bigint, owner text, owed bigint, cover purse.share[]);
COMMENT ON TYPE purse.owing IS 'Internal: a row of purse.debt in memory. Its first two fields sort by age.';

CREATE TYPE purse.awaited AS (locked purse.wallet, opened boolean, retry_after_ms integer);
COMMENT ON TYPE purse.awaited IS 'Internal: how a wait for a wallet ended. NULL if there is no such wallet.';

CREATE TYPE purse.account AS (
  user_id text COLLATE "C", asset text COLLATE "C",
  balance bigint,            -- NULL if there is no such wallet, or it could not be locked
  held bigint, undrawn bigint, overdraft bigint,
  pending numeric, debt numeric,  -- so that purse.post can refuse too much. The debt is NULL until there has been any.
  frozen boolean, version bigint, last_position bigint, last_serial bigint, last_claw_back bigint, limit_count bigint,
  -- The free points of grants before `moved`: their sum, the share on the wallet's row, and the soonest date.
  granted bigint, first purse.share, next_expiry timestamptz,
  -- Nothing that is not booked happens sooner. NULL for never.
  next_start timestamptz, next_period timestamptz, next_hold_expiry timestamptz,
  now timestamptz,           -- the clock once the call had locked its wallets
  found_version bigint,      -- before this call booked anything
  opened boolean,            -- by this call
  retry_after_ms integer,    -- set if the wallet is busy
  is_behind boolean,         -- more is due than `entries`
  -- What a rule or time has decided, and purse.save has yet to write. Of two forms of one row, the later counts.
  entry purse.entry,         -- the verb's movement or decline
  entries purse.entry[],     -- those that follow it, or that time has made
  moved purse.share[],       -- changes to the free points of grants, each with its sign
  repaid purse.share[],      -- what has repaid the debt of 0.2.0, for the next entry to list
  grants purse.credit_record[], orders purse.order_state[], debts purse.owing[],
  allowances purse.allowance[], limits purse.spending_limit[],
  lapsed bigint[],           -- holds
  taken_ref text COLLATE "C", freed_ref text COLLATE "C"
);
COMMENT ON TYPE purse.account IS 'Internal: a locked wallet in memory.';

CREATE OR REPLACE FUNCTION purse.account_of(w purse.wallet, now timestamptz DEFAULT NULL) RETURNS purse.account
LANGUAGE sql IMMUTABLE RETURN ROW(
  w.user_id, w.asset, w.balance, w.held, coalesce(w.purse_undrawn, 0), coalesce(w.purse_overdraft, 0),
  coalesce(w.purse_pending, 0), w.purse_debt,
  w.frozen, w.version, w.last_position, coalesce(w.purse_grants, 0), w.purse_last_claw_back, w.purse_limits, w.expiring,
  CASE WHEN w.credit_expires_at IS NOT NULL THEN
    ROW(coalesce(w.purse_credit_priority, 50), w.credit_expires_at, coalesce(w.purse_credit_serial, 0), w.credit_id,
        w.credit_remaining)::purse.share
  END,
  coalesce(w.purse_next_expiry, w.credit_expires_at), w.purse_next_start, w.purse_next_period, w.next_hold_expiry,
  now, w.version, false, NULL, false, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL)::purse.account;
COMMENT ON FUNCTION purse.account_of IS 'Internal: a wallet''s row as an account.';

CREATE OR REPLACE FUNCTION purse.total(shares purse.share[]) RETURNS numeric
LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
  part purse.share;
  total numeric := 0;
BEGIN
  FOREACH part IN ARRAY coalesce(shares, '{}') LOOP
    total := total + part.amount;
  END LOOP;
  RETURN total;
END $$;
COMMENT ON FUNCTION purse.total IS 'Internal: the sum of these shares.';

CREATE OR REPLACE FUNCTION purse.available(a purse.account) RETURNS bigint
LANGUAGE sql IMMUTABLE RETURN a.balance - a.held + a.overdraft;
COMMENT ON FUNCTION purse.available IS 'Internal: what the account can spend.';

CREATE OR REPLACE FUNCTION purse.can_pay(a purse.account, amount bigint) RETURNS boolean
LANGUAGE sql IMMUTABLE RETURN amount <= 0 OR amount <= purse.available(a);
COMMENT ON FUNCTION purse.can_pay IS 'Internal: whether the account has that much available, or needs none.';

CREATE OR REPLACE FUNCTION purse.free_plain_points(a purse.account) RETURNS numeric
LANGUAGE sql IMMUTABLE RETURN coalesce(a.debt, 0) + a.balance - (a.held - a.undrawn) - a.granted - purse.total(a.moved);
COMMENT ON FUNCTION purse.free_plain_points IS 'Internal: never below zero between calls, unless purse.has_earlier_debt.';

CREATE OR REPLACE FUNCTION purse.has_earlier_debt(a purse.account) RETURNS boolean
LANGUAGE sql IMMUTABLE RETURN (a.debt IS NULL AND a.undrawn = 0 AND a.balance - a.held < a.granted) IS TRUE;
COMMENT ON FUNCTION purse.has_earlier_debt IS 'Internal: whether 0.2.0 left the wallet in debt, or with a hold on the overdraft.';

CREATE OR REPLACE FUNCTION purse.has_anything_due(a purse.account) RETURNS boolean
LANGUAGE sql IMMUTABLE RETURN (least(a.next_expiry, a.next_start, a.next_period, a.next_hold_expiry) <= a.now) IS TRUE;
COMMENT ON FUNCTION purse.has_anything_due IS 'Internal: whether time may have done something that is not yet booked.';
