-- What a call keeps in memory. Files 20 to 49 are extension/core, pipeline and storage over again, and store the
-- same rows; tests/editions/editions_agree.sh holds them to it. Start reading at execute.sql.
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
COMMENT ON COLUMN purse.portion.priority IS 'The grant''s priority.';
COMMENT ON COLUMN purse.portion.expires_at IS 'When it expires; infinity if never.';
COMMENT ON COLUMN purse.portion.serial IS 'Its number within its wallet.';
COMMENT ON COLUMN purse.portion.id IS 'The entry that brought it.';
COMMENT ON COLUMN purse.portion.amount IS 'How many points.';

CREATE TYPE purse.account AS (
  user_id text COLLATE "C", asset text COLLATE "C",
  balance bigint, held bigint, overdraft bigint, pending numeric, frozen boolean,
  version bigint, last_position bigint, last_serial bigint,
  granted bigint, first purse.portion, next_expiry timestamptz, next_start timestamptz, next_hold_expiry timestamptz,
  now timestamptz, opened boolean, retry_after_ms integer,
  entry purse.entry, moved purse.portion[], undone purse.portion[], records purse.credit_record[],
  changed_order purse.order_state, taken_ref text COLLATE "C", freed_ref text COLLATE "C"
);
COMMENT ON TYPE purse.account IS
  'Internal: a locked wallet in memory. The fields from entry on are what a rule has decided and purse.save has yet to write.';
COMMENT ON COLUMN purse.account.user_id IS 'The owner.';
COMMENT ON COLUMN purse.account.asset IS 'The asset.';
COMMENT ON COLUMN purse.account.balance IS 'NULL if there is no such wallet, or it could not be locked.';
COMMENT ON COLUMN purse.account.held IS 'What is on hold.';
COMMENT ON COLUMN purse.account.overdraft IS 'How far it may spend below zero.';
COMMENT ON COLUMN purse.account.pending IS 'What has not started. Numeric, so that purse.post can refuse too much.';
COMMENT ON COLUMN purse.account.frozen IS 'Whether spending is blocked.';
COMMENT ON COLUMN purse.account.version IS 'The number of its entries.';
COMMENT ON COLUMN purse.account.last_position IS 'The outbox position of its last entry.';
COMMENT ON COLUMN purse.account.last_serial IS 'The serial of its last grant.';
COMMENT ON COLUMN purse.account.granted IS 'The free points of its grants, before moved.';
COMMENT ON COLUMN purse.account.first IS 'The free grant that is spent first, before moved. The others are in purse.later_credit.';
COMMENT ON COLUMN purse.account.next_expiry IS 'When the first free grant expires, before moved. NULL without any.';
COMMENT ON COLUMN purse.account.next_start IS 'No pending grant starts before this. NULL for never.';
COMMENT ON COLUMN purse.account.next_hold_expiry IS 'No hold lapses before this. NULL for never.';
COMMENT ON COLUMN purse.account.now IS 'The clock once the call had locked its wallets.';
COMMENT ON COLUMN purse.account.opened IS 'Whether this call has made the wallet.';
COMMENT ON COLUMN purse.account.retry_after_ms IS 'Set if the wallet is busy.';
COMMENT ON COLUMN purse.account.entry IS 'The movement or the decline.';
COMMENT ON COLUMN purse.account.moved IS 'The changes to the free points of grants, each with its sign.';
COMMENT ON COLUMN purse.account.undone IS 'Points that came back to a grant and undid its claw-back.';
COMMENT ON COLUMN purse.account.records IS 'New and changed rows of purse.credit_record.';
COMMENT ON COLUMN purse.account.changed_order IS 'A new or changed row of purse.order_state.';
COMMENT ON COLUMN purse.account.taken_ref IS 'The ref that the entry''s order takes.';
COMMENT ON COLUMN purse.account.freed_ref IS 'The ref that it gives up.';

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
