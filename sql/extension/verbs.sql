-- The verbs, and the other functions that go through extension/pipeline/execute.cpp or lock a wallet.
-- None is STRICT: a NULL must be refused by name or mean the default, never skip the call.
-- Their comments are in sql/api/verb_comments.sql.
--
-- The default amount of a refund or capture stands for all; see read_amount_or_all in extension/api/arguments.h.
--
-- The verbs that run most often have no SET clause, for which PostgreSQL 15 walks all its settings several times a
-- call. The C code sets search_path itself before it runs any SQL or expression; see extension/server/sql.h.

CREATE OR REPLACE FUNCTION @extschema@.place_order(
  user_id anycompatible, amount bigint, idem_key text, body_hash text, asset text DEFAULT 'points',
  details jsonb DEFAULT NULL, order_ref text DEFAULT NULL, expected_version bigint DEFAULT NULL)
RETURNS purse.receipt AS 'MODULE_PATHNAME', 'purse_place_order'
LANGUAGE c SECURITY DEFINER;

CREATE OR REPLACE FUNCTION @extschema@.place_orders(
  user_ids anycompatiblearray, amounts bigint[], idem_keys text[], body_hashes text[], assets text[] DEFAULT NULL,
  details jsonb[] DEFAULT NULL, order_refs text[] DEFAULT NULL, all_or_nothing boolean DEFAULT false)
RETURNS SETOF purse.receipt AS 'MODULE_PATHNAME', 'purse_place_orders'
LANGUAGE c SECURITY DEFINER SET search_path = pg_catalog, pg_temp;

CREATE OR REPLACE FUNCTION @extschema@.credit_wallet(
  user_id anycompatible, amount bigint, idem_key text, asset text DEFAULT 'points', details jsonb DEFAULT NULL,
  expires_at timestamptz DEFAULT NULL)
RETURNS purse.receipt AS 'MODULE_PATHNAME', 'purse_credit_wallet'
LANGUAGE c SECURITY DEFINER SET search_path = pg_catalog, pg_temp;

CREATE OR REPLACE FUNCTION @extschema@.refund_order(
  user_id anycompatible, order_id bigint, idem_key text, amount bigint DEFAULT 9223372036854770001,
  details jsonb DEFAULT NULL)
RETURNS purse.receipt AS 'MODULE_PATHNAME', 'purse_refund_order'
LANGUAGE c SECURITY DEFINER SET search_path = pg_catalog, pg_temp;

CREATE OR REPLACE FUNCTION @extschema@.hold_order(
  user_id anycompatible, amount bigint, idem_key text, body_hash text, ttl interval DEFAULT '15 minutes',
  asset text DEFAULT 'points', details jsonb DEFAULT NULL, order_ref text DEFAULT NULL)
RETURNS purse.receipt AS 'MODULE_PATHNAME', 'purse_hold_order'
LANGUAGE c SECURITY DEFINER;

CREATE OR REPLACE FUNCTION @extschema@.capture_order(
  user_id anycompatible, order_id bigint, idem_key text, amount bigint DEFAULT 9223372036854770001)
RETURNS purse.receipt AS 'MODULE_PATHNAME', 'purse_capture_order'
LANGUAGE c SECURITY DEFINER;

CREATE OR REPLACE FUNCTION @extschema@.void_order(user_id anycompatible, order_id bigint, idem_key text)
RETURNS purse.receipt AS 'MODULE_PATHNAME', 'purse_void_order'
LANGUAGE c SECURITY DEFINER SET search_path = pg_catalog, pg_temp;

CREATE OR REPLACE FUNCTION @extschema@.transfer_funds(
  user_id anycompatible, to_user_id anycompatible, amount bigint, idem_key text, asset text DEFAULT 'points',
  details jsonb DEFAULT NULL)
RETURNS purse.receipt AS 'MODULE_PATHNAME', 'purse_transfer_funds'
LANGUAGE c SECURITY DEFINER SET search_path = pg_catalog, pg_temp;

CREATE OR REPLACE FUNCTION @extschema@.grant_credit(
  user_id anycompatible, amount bigint, idem_key text, asset text DEFAULT 'points', details jsonb DEFAULT NULL,
  category text DEFAULT NULL, priority integer DEFAULT 50, starts_at timestamptz DEFAULT NULL,
  expires_at timestamptz DEFAULT NULL)
RETURNS purse.receipt AS 'MODULE_PATHNAME', 'purse_grant_credit'
LANGUAGE c SECURITY DEFINER SET search_path = pg_catalog, pg_temp;

CREATE OR REPLACE FUNCTION @extschema@.revoke_credit(
  user_id anycompatible, credit_id bigint, amount bigint, idem_key text, claw_back boolean DEFAULT false,
  details jsonb DEFAULT NULL)
RETURNS purse.receipt AS 'MODULE_PATHNAME', 'purse_revoke_credit'
LANGUAGE c SECURITY DEFINER SET search_path = pg_catalog, pg_temp;

CREATE OR REPLACE FUNCTION @extschema@.finish_order(
  user_id anycompatible, order_id bigint, amount bigint, idem_key text, details jsonb DEFAULT NULL)
RETURNS purse.receipt AS 'MODULE_PATHNAME', 'purse_finish_order'
LANGUAGE c SECURITY DEFINER;

CREATE OR REPLACE FUNCTION @extschema@.renew_hold(
  user_id anycompatible, order_id bigint, amount bigint, idem_key text, ttl interval DEFAULT '15 minutes',
  details jsonb DEFAULT NULL)
RETURNS purse.receipt AS 'MODULE_PATHNAME', 'purse_renew_hold'
LANGUAGE c SECURITY DEFINER;

CREATE OR REPLACE FUNCTION @extschema@.bill_usage(
  user_id anycompatible, amount bigint, idem_key text, body_hash text, asset text DEFAULT 'points',
  details jsonb DEFAULT NULL, order_ref text DEFAULT NULL)
RETURNS purse.receipt AS 'MODULE_PATHNAME', 'purse_bill_usage'
LANGUAGE c SECURITY DEFINER;

CREATE OR REPLACE FUNCTION @extschema@.redate_credit(
  user_id anycompatible, credit_id bigint, expires_at timestamptz, idem_key text, details jsonb DEFAULT NULL)
RETURNS purse.receipt AS 'MODULE_PATHNAME', 'purse_redate_credit'
LANGUAGE c SECURITY DEFINER SET search_path = pg_catalog, pg_temp;

CREATE OR REPLACE FUNCTION @extschema@.redate_category(
  user_id anycompatible, category text, expires_at timestamptz, idem_key text, asset text DEFAULT 'points',
  details jsonb DEFAULT NULL)
RETURNS purse.receipt AS 'MODULE_PATHNAME', 'purse_redate_category'
LANGUAGE c SECURITY DEFINER SET search_path = pg_catalog, pg_temp;

CREATE OR REPLACE FUNCTION @extschema@.set_allowance(
  user_id anycompatible, name text, amount bigint, idem_key text, asset text DEFAULT 'points',
  every interval DEFAULT '1 month', anchor timestamptz DEFAULT NULL, time_zone text DEFAULT 'UTC',
  rollover bigint DEFAULT 0, category text DEFAULT NULL, priority integer DEFAULT 50, ends_at timestamptz DEFAULT NULL,
  details jsonb DEFAULT NULL)
RETURNS purse.receipt AS 'MODULE_PATHNAME', 'purse_set_allowance'
LANGUAGE c SECURITY DEFINER SET search_path = pg_catalog, pg_temp;

CREATE OR REPLACE FUNCTION @extschema@.pay_order(
  user_id anycompatible, to_user_ids anycompatiblearray, amounts bigint[], idem_key text, body_hash text,
  asset text DEFAULT 'points', details jsonb DEFAULT NULL, order_ref text DEFAULT NULL)
RETURNS purse.receipt AS 'MODULE_PATHNAME', 'purse_pay_order'
LANGUAGE c SECURITY DEFINER SET search_path = pg_catalog, pg_temp;

CREATE OR REPLACE FUNCTION @extschema@.refund_payment(
  user_id anycompatible, order_id bigint, to_user_ids anycompatiblearray, amounts bigint[], idem_key text,
  details jsonb DEFAULT NULL)
RETURNS purse.receipt AS 'MODULE_PATHNAME', 'purse_refund_payment'
LANGUAGE c SECURITY DEFINER SET search_path = pg_catalog, pg_temp;

CREATE OR REPLACE FUNCTION purse.adjust_wallet(
  user_id anycompatible, delta bigint, idem_key text, reason text, asset text DEFAULT 'points',
  credit_id bigint DEFAULT NULL)
RETURNS purse.receipt AS 'MODULE_PATHNAME', 'purse_adjust_wallet'
LANGUAGE c SECURITY DEFINER SET search_path = pg_catalog, pg_temp;

CREATE OR REPLACE FUNCTION purse.book_expiries(user_id text, asset text) RETURNS boolean
AS 'MODULE_PATHNAME', 'purse_book_expiries'
LANGUAGE c SECURITY DEFINER SET search_path = pg_catalog, pg_temp;

CREATE OR REPLACE FUNCTION @extschema@.get_wallet(user_id anycompatible, asset text DEFAULT 'points')
RETURNS SETOF purse.wallets AS 'MODULE_PATHNAME', 'purse_get_wallet'
LANGUAGE c ROWS 1 SECURITY DEFINER SET search_path = pg_catalog, pg_temp;

CREATE OR REPLACE FUNCTION @extschema@.lock_wallet(user_id anycompatible, asset text DEFAULT 'points')
RETURNS SETOF purse.wallets AS 'MODULE_PATHNAME', 'purse_lock_wallet'
LANGUAGE c ROWS 1 SECURITY DEFINER SET search_path = pg_catalog, pg_temp;

CREATE OR REPLACE FUNCTION purse.open_wallet(user_id anycompatible, asset text DEFAULT 'points')
RETURNS SETOF purse.wallets AS 'MODULE_PATHNAME', 'purse_open_wallet'
LANGUAGE c ROWS 1 SECURITY DEFINER SET search_path = pg_catalog, pg_temp;

CREATE OR REPLACE FUNCTION purse.freeze_wallet(user_id anycompatible, asset text DEFAULT 'points')
RETURNS SETOF purse.wallets AS 'MODULE_PATHNAME', 'purse_freeze_wallet'
LANGUAGE c ROWS 1 SECURITY DEFINER SET search_path = pg_catalog, pg_temp;

CREATE OR REPLACE FUNCTION purse.unfreeze_wallet(user_id anycompatible, asset text DEFAULT 'points')
RETURNS SETOF purse.wallets AS 'MODULE_PATHNAME', 'purse_unfreeze_wallet'
LANGUAGE c ROWS 1 SECURITY DEFINER SET search_path = pg_catalog, pg_temp;

CREATE OR REPLACE FUNCTION purse.allow_overdraft(user_id anycompatible, amount bigint, asset text DEFAULT 'points')
RETURNS SETOF purse.wallets AS 'MODULE_PATHNAME', 'purse_allow_overdraft'
LANGUAGE c ROWS 1 SECURITY DEFINER SET search_path = pg_catalog, pg_temp;
