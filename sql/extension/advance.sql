-- The one function of time, which is extension/core/due.cpp. sql/api/due.sql says which rows it needs.

CREATE OR REPLACE FUNCTION purse.advance(
  wallet purse.wallet, free purse.later_credit[], grants purse.credit_record[], holds purse.order_state[],
  debts purse.debt[], allowances purse.allowance[], until timestamptz,
  OUT balance bigint, OUT held bigint, OUT entries purse.entry[], OUT moved purse.later_credit[],
  OUT changed_grants purse.credit_record[], OUT changed_allowances purse.allowance[])
AS 'MODULE_PATHNAME', 'purse_advance' LANGUAGE c IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION purse.advance IS 'Internal: what booking would do to these rows of a wallet. It reads no table.';

CREATE OR REPLACE FUNCTION purse.period_start(anchor timestamptz, every interval, time_zone text, n bigint)
RETURNS timestamptz AS 'MODULE_PATHNAME', 'purse_period_start' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION purse.period_start IS 'Internal: when an allowance''s period or a limit''s window of that number starts.';

CREATE OR REPLACE FUNCTION purse.period_at(anchor timestamptz, every interval, time_zone text, moment timestamptz)
RETURNS bigint AS 'MODULE_PATHNAME', 'purse_period_at' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION purse.period_at IS 'Internal: the number of the period or window that has this moment.';
