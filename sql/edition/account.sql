-- What a call keeps in memory. The files from here to wallets.sql in sql/lists/edition.list are extension/core,
-- pipeline and storage over again, and store the same rows;
-- tests/editions/editions_agree.sh holds them to it. Start reading at execute.sql.
--
-- In all of them `a` is an account, `o` an order, `e` an entry, and `r` a request: a purse.entry with only what the
-- caller passed. Only the entry points have SET clauses. All else runs under theirs, and no role is granted it.

DO $$ BEGIN
  IF to_regtype('purse.account') IS NOT NULL THEN
    DROP TYPE purse.account, purse.portion CASCADE;
  END IF;
END $$;

CREATE TYPE purse.portion AS (priority bigint, expires_at timestamptz, serial bigint, id bigint, amount bigint);
COMMENT ON TYPE purse.portion IS 'Internal: some points of one grant. Its first four fields sort in spending order.';

CREATE TYPE purse.account AS (
  user_id text COLLATE "C", asset text COLLATE "C",
  balance bigint,  -- NULL if there is no such wallet, or it could not be locked
  held bigint, overdraft bigint,
  pending numeric,  -- so that purse.post can refuse too much
  frozen boolean, version bigint, last_position bigint, last_serial bigint,
  granted bigint, first purse.portion, next_expiry timestamptz,  -- of the free points of grants, before moved
  next_start timestamptz, next_hold_expiry timestamptz,
  now timestamptz, opened boolean, retry_after_ms integer,
  entry purse.entry,
  moved purse.portion[],  -- the changes to the free points of grants, each with its sign
  undone purse.portion[],  -- points that came back to a grant and undid its claw-back
  records purse.credit_record[], changed_order purse.order_state, taken_ref text COLLATE "C", freed_ref text COLLATE "C"
);
COMMENT ON TYPE purse.account IS
  'Internal: a locked wallet in memory. The fields from entry on are what a rule has decided and purse.save has yet to write.';

CREATE OR REPLACE FUNCTION purse.account_of(w purse.wallet, now timestamptz DEFAULT NULL) RETURNS purse.account
LANGUAGE sql IMMUTABLE RETURN ROW(
  w.user_id, w.asset, w.balance, w.held, coalesce(w.purse_overdraft, 0), coalesce(w.purse_pending, 0), w.frozen,
  w.version, w.last_position, coalesce(w.purse_grants, 0), w.expiring,
  CASE WHEN w.credit_expires_at IS NOT NULL THEN
    ROW(coalesce(w.purse_credit_priority, 50), w.credit_expires_at, coalesce(w.purse_credit_serial, 0), w.credit_id,
        w.credit_remaining)::purse.portion
  END,
  coalesce(w.purse_next_expiry, w.credit_expires_at), w.purse_next_start, w.next_hold_expiry,
  now, false, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL)::purse.account;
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
