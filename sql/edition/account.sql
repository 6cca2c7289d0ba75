-- What a call keeps in memory. The files from here to batch.sql in edition.list are extension/core, pipeline and storage
-- over again, and store the same rows; tests/editions/editions_agree.sh holds them to it. Start reading at execute.sql.
--
-- In all of them `a` is an account, `o` an order, `e` an entry, and `r` a request: a purse.entry with only what the
-- caller passed. Only the entry points have SET clauses. All else runs under theirs, and no role is granted it.

DO $$ BEGIN
  IF to_regtype('purse.account') IS NOT NULL THEN
    DROP TYPE purse.account, purse.share CASCADE;
  END IF;
END $$;

CREATE TYPE purse.share AS (priority bigint, expires_at timestamptz, serial bigint, id bigint, amount bigint);
COMMENT ON TYPE purse.share IS 'Internal: some points of one grant. Its first four fields sort in spending order.';

CREATE TYPE purse.account AS (
  user_id text COLLATE "C", asset text COLLATE "C",
  balance bigint,            -- NULL if there is no such wallet, or it could not be locked
  held bigint, overdraft bigint,
  pending numeric,           -- so that purse.post can refuse too much
  frozen boolean, version bigint, last_position bigint, last_serial bigint,
  -- The free points of grants before `moved`: their sum, the share on the wallet's row, and the soonest date.
  granted bigint, first purse.share, next_expiry timestamptz,
  next_start timestamptz, next_hold_expiry timestamptz,  -- nothing starts or lapses sooner; NULL for never
  now timestamptz,           -- the clock once the call had locked its wallets
  opened boolean,            -- by this call
  retry_after_ms integer,    -- set if the wallet is busy
  -- What a rule or time has decided, and purse.save has yet to write.
  entry purse.entry,         -- the verb's movement or decline
  entries purse.entry[],     -- those that follow it, or that time has made
  moved purse.share[],       -- changes to the free points of grants, each with its sign
  grants purse.credit_record[], changed_order purse.order_state,
  lapsed bigint[],           -- holds
  taken_ref text COLLATE "C", freed_ref text COLLATE "C"
);
COMMENT ON TYPE purse.account IS 'Internal: a locked wallet in memory.';

CREATE OR REPLACE FUNCTION purse.account_of(w purse.wallet, now timestamptz DEFAULT NULL) RETURNS purse.account
LANGUAGE sql IMMUTABLE RETURN ROW(
  w.user_id, w.asset, w.balance, w.held, coalesce(w.purse_overdraft, 0), coalesce(w.purse_pending, 0), w.frozen,
  w.version, w.last_position, coalesce(w.purse_grants, 0), w.expiring,
  CASE WHEN w.credit_expires_at IS NOT NULL THEN
    ROW(coalesce(w.purse_credit_priority, 50), w.credit_expires_at, coalesce(w.purse_credit_serial, 0), w.credit_id,
        w.credit_remaining)::purse.share
  END,
  coalesce(w.purse_next_expiry, w.credit_expires_at), w.purse_next_start, w.next_hold_expiry,
  now, false, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL)::purse.account;
COMMENT ON FUNCTION purse.account_of IS 'Internal: a wallet''s row as an account.';

CREATE OR REPLACE FUNCTION purse.available(a purse.account) RETURNS bigint
LANGUAGE sql IMMUTABLE RETURN a.balance - a.held + a.overdraft;
COMMENT ON FUNCTION purse.available IS 'Internal: what the account can spend.';

CREATE OR REPLACE FUNCTION purse.can_pay(a purse.account, amount bigint) RETURNS boolean
LANGUAGE sql IMMUTABLE RETURN amount <= 0 OR amount <= purse.available(a);
COMMENT ON FUNCTION purse.can_pay IS 'Internal: whether the account has that much available, or needs none.';

CREATE OR REPLACE FUNCTION purse.free_plain_points(a purse.account) RETURNS numeric
LANGUAGE sql IMMUTABLE RETURN a.balance::numeric - a.held - a.granted;
COMMENT ON FUNCTION purse.free_plain_points IS 'Internal: below zero in debt, and while a hold rests on the overdraft.';

CREATE OR REPLACE FUNCTION purse.has_anything_due(a purse.account) RETURNS boolean
LANGUAGE sql IMMUTABLE RETURN (least(a.next_expiry, a.next_start, a.next_hold_expiry) <= a.now) IS TRUE;
COMMENT ON FUNCTION purse.has_anything_due IS 'Internal: whether time may have done something that is not yet booked.';
