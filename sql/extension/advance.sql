-- The one function of time, which is extension/core/due.cpp. sql/api/due.sql says which rows it needs.

CREATE OR REPLACE FUNCTION purse.advance(
  wallet purse.wallet, free purse.later_credit[], grants purse.credit_record[], holds purse.order_state[],
  until timestamptz,
  OUT balance bigint, OUT held bigint, OUT entries purse.entry[], OUT moved purse.later_credit[],
  OUT changed_grants purse.credit_record[])
AS 'MODULE_PATHNAME', 'purse_advance' LANGUAGE c IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION purse.advance IS 'Internal: what booking would do to these rows of a wallet. It reads no table.';
