-- The verbs, and the other functions that go through extension/pipeline/execute.cpp or lock a wallet.
-- None is STRICT: a NULL must be refused by name or mean the default, never skip the call.

-- Alone without a SET clause, which on PostgreSQL 15 makes the server walk all its settings three times for an order
-- that waits. The C code sets search_path itself before it runs any SQL or expression; see extension/server/sql.h.
CREATE OR REPLACE FUNCTION @extschema@.place_order(
  user_id anycompatible, amount bigint, idem_key text, body_hash text, asset text DEFAULT 'points',
  details jsonb DEFAULT NULL, order_ref text DEFAULT NULL, expected_version bigint DEFAULT NULL)
RETURNS purse.receipt AS 'MODULE_PATHNAME', 'purse_place_order'
LANGUAGE c SECURITY DEFINER;
COMMENT ON FUNCTION @extschema@.place_order(anycompatible, bigint, text, text, text, jsonb, text, bigint) IS
  'Spends from a wallet if it has enough, once per idem_key.';

CREATE OR REPLACE FUNCTION @extschema@.place_orders(
  user_ids anycompatiblearray, amounts bigint[], idem_keys text[], body_hashes text[], assets text[] DEFAULT NULL,
  details jsonb[] DEFAULT NULL, order_refs text[] DEFAULT NULL, all_or_nothing boolean DEFAULT false)
RETURNS SETOF purse.receipt AS 'MODULE_PATHNAME', 'purse_place_orders'
LANGUAGE c SECURITY DEFINER SET search_path = pg_catalog, pg_temp;
COMMENT ON FUNCTION @extschema@.place_orders(anycompatiblearray, bigint[], text[], text[], text[], jsonb[], text[], boolean) IS
  'Places up to 10,000 orders and answers in their order.';

CREATE OR REPLACE FUNCTION @extschema@.credit_wallet(
  user_id anycompatible, amount bigint, idem_key text, asset text DEFAULT 'points', details jsonb DEFAULT NULL,
  expires_at timestamptz DEFAULT NULL)
RETURNS purse.receipt AS 'MODULE_PATHNAME', 'purse_credit_wallet'
LANGUAGE c SECURITY DEFINER SET search_path = pg_catalog, pg_temp;
COMMENT ON FUNCTION @extschema@.credit_wallet(anycompatible, bigint, text, text, jsonb, timestamptz) IS
  'Adds to a wallet, once per idem_key, and opens it if it is new.';

CREATE OR REPLACE FUNCTION @extschema@.refund_order(
  user_id anycompatible, order_id bigint, idem_key text, amount bigint DEFAULT NULL, details jsonb DEFAULT NULL)
RETURNS purse.receipt AS 'MODULE_PATHNAME', 'purse_refund_order'
LANGUAGE c SECURITY DEFINER SET search_path = pg_catalog, pg_temp;
COMMENT ON FUNCTION @extschema@.refund_order(anycompatible, bigint, text, bigint, jsonb) IS
  'Gives back part of a paid order; by default all that is left.';

CREATE OR REPLACE FUNCTION @extschema@.hold_order(
  user_id anycompatible, amount bigint, idem_key text, body_hash text, ttl interval DEFAULT '15 minutes',
  asset text DEFAULT 'points', details jsonb DEFAULT NULL, order_ref text DEFAULT NULL)
RETURNS purse.receipt AS 'MODULE_PATHNAME', 'purse_hold_order'
LANGUAGE c SECURITY DEFINER SET search_path = pg_catalog, pg_temp;
COMMENT ON FUNCTION @extschema@.hold_order(anycompatible, bigint, text, text, interval, text, jsonb, text) IS
  'Sets an amount aside until it is captured or voided, or ttl passes.';

CREATE OR REPLACE FUNCTION @extschema@.capture_order(
  user_id anycompatible, order_id bigint, idem_key text, amount bigint DEFAULT NULL)
RETURNS purse.receipt AS 'MODULE_PATHNAME', 'purse_capture_order'
LANGUAGE c SECURITY DEFINER SET search_path = pg_catalog, pg_temp;
COMMENT ON FUNCTION @extschema@.capture_order(anycompatible, bigint, text, bigint) IS
  'Spends a hold, by default all of it, and releases the rest.';

CREATE OR REPLACE FUNCTION @extschema@.void_order(user_id anycompatible, order_id bigint, idem_key text)
RETURNS purse.receipt AS 'MODULE_PATHNAME', 'purse_void_order'
LANGUAGE c SECURITY DEFINER SET search_path = pg_catalog, pg_temp;
COMMENT ON FUNCTION @extschema@.void_order(anycompatible, bigint, text) IS
  'Releases a hold.';

CREATE OR REPLACE FUNCTION @extschema@.transfer_funds(
  user_id anycompatible, to_user_id anycompatible, amount bigint, idem_key text, asset text DEFAULT 'points',
  details jsonb DEFAULT NULL)
RETURNS purse.receipt AS 'MODULE_PATHNAME', 'purse_transfer_funds'
LANGUAGE c SECURITY DEFINER SET search_path = pg_catalog, pg_temp;
COMMENT ON FUNCTION @extschema@.transfer_funds(anycompatible, anycompatible, bigint, text, text, jsonb) IS
  'Moves an amount to another user. Returns the sender''s receipt.';

CREATE OR REPLACE FUNCTION @extschema@.grant_credit(
  user_id anycompatible, amount bigint, idem_key text, asset text DEFAULT 'points', details jsonb DEFAULT NULL,
  category text DEFAULT NULL, priority integer DEFAULT 50, starts_at timestamptz DEFAULT NULL,
  expires_at timestamptz DEFAULT NULL)
RETURNS purse.receipt AS 'MODULE_PATHNAME', 'purse_grant_credit'
LANGUAGE c SECURITY DEFINER SET search_path = pg_catalog, pg_temp;
COMMENT ON FUNCTION @extschema@.grant_credit(anycompatible, bigint, text, text, jsonb, text, integer, timestamptz, timestamptz) IS
  'Adds points with terms, and opens the wallet if it is new. The receipt''s id names the grant.';

CREATE OR REPLACE FUNCTION @extschema@.revoke_credit(
  user_id anycompatible, credit_id bigint, amount bigint, idem_key text, claw_back boolean DEFAULT false,
  details jsonb DEFAULT NULL)
RETURNS purse.receipt AS 'MODULE_PATHNAME', 'purse_revoke_credit'
LANGUAGE c SECURITY DEFINER SET search_path = pg_catalog, pg_temp;
COMMENT ON FUNCTION @extschema@.revoke_credit(anycompatible, bigint, bigint, text, boolean, jsonb) IS
  'Takes back what is left of a credit; with claw_back, what was spent of it too.';

CREATE OR REPLACE FUNCTION @extschema@.finish_order(
  user_id anycompatible, order_id bigint, amount bigint, idem_key text, details jsonb DEFAULT NULL)
RETURNS purse.receipt AS 'MODULE_PATHNAME', 'purse_finish_order'
LANGUAGE c SECURITY DEFINER SET search_path = pg_catalog, pg_temp;
COMMENT ON FUNCTION @extschema@.finish_order(anycompatible, bigint, bigint, text, jsonb) IS
  'Ends a hold, lapsed or not, at its real cost. What the wallet lacks becomes debt.';

CREATE OR REPLACE FUNCTION @extschema@.pay_order(
  user_id anycompatible, to_user_ids anycompatiblearray, amounts bigint[], idem_key text, body_hash text,
  asset text DEFAULT 'points', details jsonb DEFAULT NULL, order_ref text DEFAULT NULL)
RETURNS purse.receipt AS 'MODULE_PATHNAME', 'purse_pay_order'
LANGUAGE c SECURITY DEFINER SET search_path = pg_catalog, pg_temp;
COMMENT ON FUNCTION @extschema@.pay_order(anycompatible, anycompatiblearray, bigint[], text, text, text, jsonb, text) IS
  'One order whose parts go to 1 to 100 payees. Returns the payer''s receipt.';

CREATE OR REPLACE FUNCTION @extschema@.refund_payment(
  user_id anycompatible, order_id bigint, to_user_ids anycompatiblearray, amounts bigint[], idem_key text,
  details jsonb DEFAULT NULL)
RETURNS purse.receipt AS 'MODULE_PATHNAME', 'purse_refund_payment'
LANGUAGE c SECURITY DEFINER SET search_path = pg_catalog, pg_temp;
COMMENT ON FUNCTION @extschema@.refund_payment(anycompatible, bigint, anycompatiblearray, bigint[], text, jsonb) IS
  'Takes parts of a payment back from its payees, and returns them to the payer.';

CREATE OR REPLACE FUNCTION purse.adjust_wallet(
  user_id anycompatible, delta bigint, idem_key text, reason text, asset text DEFAULT 'points',
  credit_id bigint DEFAULT NULL)
RETURNS purse.receipt AS 'MODULE_PATHNAME', 'purse_adjust_wallet'
LANGUAGE c SECURITY DEFINER SET search_path = pg_catalog, pg_temp;
COMMENT ON FUNCTION purse.adjust_wallet IS
  'Corrects a balance, frozen or not, and records the reason and the role. It takes no more than is available.';

CREATE OR REPLACE FUNCTION purse.book_expiries(user_id text, asset text) RETURNS boolean
AS 'MODULE_PATHNAME', 'purse_book_expiries'
LANGUAGE c SECURITY DEFINER SET search_path = pg_catalog, pg_temp;
COMMENT ON FUNCTION purse.book_expiries IS
  'Internal: books what is due on one wallet, as far as one call may. False if it is busy, NULL if more is due.';

CREATE OR REPLACE FUNCTION @extschema@.get_wallet(user_id anycompatible, asset text DEFAULT 'points')
RETURNS SETOF purse.wallets AS 'MODULE_PATHNAME', 'purse_get_wallet'
LANGUAGE c ROWS 1 SECURITY DEFINER SET search_path = pg_catalog, pg_temp;
COMMENT ON FUNCTION @extschema@.get_wallet(anycompatible, text) IS
  'A wallet''s row, or none. What it shows is durable.';

CREATE OR REPLACE FUNCTION @extschema@.lock_wallet(user_id anycompatible, asset text DEFAULT 'points')
RETURNS SETOF purse.wallets AS 'MODULE_PATHNAME', 'purse_lock_wallet'
LANGUAGE c ROWS 1 SECURITY DEFINER SET search_path = pg_catalog, pg_temp;
COMMENT ON FUNCTION @extschema@.lock_wallet(anycompatible, text) IS
  'A wallet''s row, or none, held until the transaction ends. Raises PU011 if it is busy.';

CREATE OR REPLACE FUNCTION purse.open_wallet(user_id anycompatible, asset text DEFAULT 'points')
RETURNS SETOF purse.wallets AS 'MODULE_PATHNAME', 'purse_open_wallet'
LANGUAGE c ROWS 1 SECURITY DEFINER SET search_path = pg_catalog, pg_temp;
COMMENT ON FUNCTION purse.open_wallet IS 'Opens an empty wallet unless there is one, and returns its row.';

CREATE OR REPLACE FUNCTION purse.freeze_wallet(user_id anycompatible, asset text DEFAULT 'points')
RETURNS SETOF purse.wallets AS 'MODULE_PATHNAME', 'purse_freeze_wallet'
LANGUAGE c ROWS 1 SECURITY DEFINER SET search_path = pg_catalog, pg_temp;
COMMENT ON FUNCTION purse.freeze_wallet IS
  'Stops orders, holds, captures and outgoing transfers. Returns the wallet''s row, or none.';

CREATE OR REPLACE FUNCTION purse.unfreeze_wallet(user_id anycompatible, asset text DEFAULT 'points')
RETURNS SETOF purse.wallets AS 'MODULE_PATHNAME', 'purse_unfreeze_wallet'
LANGUAGE c ROWS 1 SECURITY DEFINER SET search_path = pg_catalog, pg_temp;
COMMENT ON FUNCTION purse.unfreeze_wallet IS 'Undoes purse.freeze_wallet. Returns the wallet''s row, or none.';

CREATE OR REPLACE FUNCTION purse.allow_overdraft(user_id anycompatible, amount bigint, asset text DEFAULT 'points')
RETURNS SETOF purse.wallets AS 'MODULE_PATHNAME', 'purse_allow_overdraft'
LANGUAGE c ROWS 1 SECURITY DEFINER SET search_path = pg_catalog, pg_temp;
COMMENT ON FUNCTION purse.allow_overdraft IS 'Sets how far a wallet may spend below zero. Returns its row, or none.';
